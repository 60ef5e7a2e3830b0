//! `render`, `export`, `inspect`, `style`, `devices` and `completions`.

use crate::Desk;
use glam::Vec3;
use inkhull::model::Bounds;
use serde_json::Value;

fn exported(desk: &Desk, flags: &str) -> (Bounds, usize) {
    desk.draw(&format!("export {flags} -o posed.obj"));
    (desk.points("posed.obj").into_iter().collect(), desk.text("posed.obj").matches("\nf ").count())
}

#[test]
fn export_skins_as_the_style_says() {
    let desk = Desk::new();
    desk.write("round.toml", "[skinning]\nmethod = \"dual-quaternion\"\n");
    let mesh = |flags: &str| desk.draw(&format!("export --clip wave --time 0.7 {flags} -o -"));
    let linear = mesh("");
    assert!(mesh("--style round.toml") != linear);
    assert!(mesh("--style round.toml --set skinning.method=linear") == linear);
}

#[test]
fn export_writes_the_posed_crowd() {
    let desk = Desk::new().with_cube("cube.glb");
    let around = |center: Vec3| Bounds { min: center - 1.0, max: center + 1.0 };
    assert_eq!(exported(&desk, "cube.glb --time 0.5"), (around(Vec3::Y * 0.5), 12));
    assert_eq!(exported(&desk, "cube.glb --time 2.5").0, around(Vec3::Y * 0.5));
    assert_eq!(exported(&desk, "cube.glb --time -0.5").0, around(Vec3::Y * 1.5));
    assert_eq!(exported(&desk, "cube.glb --time 0.5 --clip none").0, around(Vec3::ZERO));

    // The second stands to the right, 0.618 of the clip ahead, and the third in the next row.
    let (bounds, triangles) = exported(&desk, "cube.glb --count 3 --spacing 10 --scale 2");
    assert!(
        bounds.min == Vec3::new(-7.0, -2.0, -7.0)
            && bounds.max.abs_diff_eq(Vec3::new(7.0, 2.0 + 4.0 * 0.618034, 7.0), 1e-4)
    );
    assert_eq!(triangles, 36);
}

#[test]
fn several_files_are_mixed_in_the_crowd() {
    let desk = Desk::new().with_cube("cube.glb");
    desk.write("mascot.glb", inkhull::import::mascot_glb());
    let mascot = exported(&desk, "mascot.glb").1;
    assert_eq!(exported(&desk, "cube.glb mascot.glb --count 3 --clip walk").1, 24 + mascot);
    assert_eq!(exported(&desk, "cube.glb mascot.glb").1, 12 + mascot);
}

#[test]
fn an_actor_takes_its_own_flags_over_those_for_all() {
    let desk = Desk::new().with_cube("cube.glb");
    let heights = |flags: &str| {
        let bounds = exported(&desk, &format!("cube.glb cube.glb --time 0.5 {flags}")).0;
        [bounds.min.y + 1.0, bounds.max.y - 1.0].map(|height| (height * 100.0).round())
    };
    assert_eq!(heights("--actor 1:clip=0 --clip none"), [0.0, 50.0]);
    assert_eq!(heights("--actor 1:clip=none"), [0.0, 174.0]);
}

#[test]
fn a_model_that_lacks_the_named_clip_says_so() {
    let desk = Desk::new().with_cube("cube.glb");
    desk.write("mascot.glb", inkhull::import::mascot_glb());
    desk.write("statue.glb", crate::builder::Gltf::of(&crate::builder::Shape::cube()).glb());
    let ran = desk.run("export cube.glb mascot.glb statue.glb --clip walk -o a.obj --validate");
    let lines: Vec<_> = ran.err.lines().collect();
    assert!(ran.status == Some(0) && lines.len() == 2, "{}", ran.err);
    assert!(lines[0].starts_with("warning: cube: it has no clip \"walk\", and plays \""), "{}", ran.err);
    assert_eq!(lines[1], "warning: statue: it has no clip \"walk\", and stands still");
}

#[test]
fn a_printed_style_finds_its_pictures_wherever_it_is_put() {
    let desk = Desk::new();
    ["sub", "other"].iter().for_each(|folder| std::fs::create_dir(desk.path(folder)).unwrap());
    for (name, red) in [("ramp", 1), ("hair", 2), ("map", 3)] {
        desk.write(&format!("sub/{name}.png"), crate::builder::png(1, &[[red, 0, 0, 255]]));
    }
    let text = "ramp.image = 'ramp.png'\ncontour.curvature_map = 'map.png'\nmaterials.hair.ramp.image = 'hair.png'";
    desk.write("sub/m.toml", text);
    let reds = |name: &str| {
        let style = inkhull::Style::open(&desk.path(name)).unwrap();
        let (all, hair) = (style.settings(), style.for_material("hair", Default::default()));
        [&all.ramp.image, &hair.ramp.image, &all.contour.curvature_map].map(|name| style.picture(name).unwrap().rgba[0])
    };
    for name in ["sub/full.toml", "other/full.toml", "full.toml"] {
        desk.write(name, desk.ok("style sub/m.toml"));
        assert_eq!(reds(name), [1, 2, 3], "piped to {name}");
        desk.command("style sub/m.toml").stdout(std::fs::File::create(desk.path(name)).unwrap()).status().unwrap();
        assert_eq!(reds(name), [1, 2, 3], "redirected to {name}");
    }
    if cfg!(target_os = "linux") {
        std::fs::rename(desk.path("sub"), desk.path("moved")).unwrap();
        assert_eq!(reds("moved/full.toml"), [1, 2, 3]);
    }
}

#[test]
fn render_draws_the_mascot_with_the_given_picture_flags() {
    let desk = Desk::new();
    desk.draw("render -o a.png --size 90x60 --background #102030");
    let picture = desk.picture("a.png");
    assert_eq!((picture.dimensions(), picture.get_pixel(0, 0).0), ((90, 60), [16, 32, 48, 255]));
    assert!(picture.pixels().filter(|pixel| pixel.0 != [16, 32, 48, 255]).count() > 600);

    desk.draw("render -o b.png --size 90x60 --background transparent --eye -3,1,-3 --target 0,1,0 --supersample 2");
    let picture = desk.picture("b.png");
    assert_eq!([picture.get_pixel(0, 0)[3], picture.get_pixel(45, 25)[3]], [0, 255]);
}

#[test]
fn a_printed_style_draws_as_the_built_in_one() {
    let desk = Desk::new();
    desk.write("mine.toml", desk.ok("style anime"));
    for (name, style) in [("a", "anime"), ("b", "mine.toml"), ("c", "xps")] {
        desk.draw(&format!("render -o {name}.png --size 64x64 --style {style}"));
    }
    assert!(desk.picture("a.png") == desk.picture("b.png") && desk.picture("a.png") != desk.picture("c.png"));
}

#[test]
fn inspect_needs_no_gpu() {
    let desk = Desk::new();
    let ran =
        crate::Ran::of(desk.command("inspect --json").env("VK_ICD_FILENAMES", "none").env("VK_DRIVER_FILES", "none"));
    let facts: Value = serde_json::from_str(&ran.out).unwrap();
    let clips: Vec<_> = facts["clips"].as_array().unwrap().iter().map(|clip| clip["name"].as_str().unwrap()).collect();
    assert_eq!(clips[..3], ["idle", "walk", "wave"]);
    assert!(
        facts["triangles"].as_u64() > Some(10_000)
            && facts["joints"].as_u64() > Some(10)
            && facts["warnings"] == serde_json::json!([])
    );
    assert!(desk.ok("inspect").contains("1: walk"));
}

#[test]
fn the_program_describes_itself_and_the_machine() {
    let desk = Desk::new();
    assert!(desk.ok("devices").starts_with("0: "));
    assert!(desk.ok("--version").contains(env!("CARGO_PKG_VERSION")));
    assert!(desk.ok("--help").contains("Examples:"));
    assert!(desk.ok("completions bash").contains("--pipeline"));
}

#[test]
fn the_manual_has_every_flag() {
    let manual = [include_str!("../../docs/cli.md"), include_str!("../../docs/benchmarking.md")].concat();
    for command in ["", "render", "bench", "export", "inspect"] {
        let help = Desk::new().ok(&format!("{command} -h"));
        let flags = help.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| word.starts_with("--"));
        let missing: Vec<_> = flags.filter(|flag| !manual.contains(flag)).collect();
        assert!(missing.is_empty(), "{missing:?}");
    }
}
