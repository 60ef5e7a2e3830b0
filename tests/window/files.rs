use crate::{
    desktop::{Desktop, at, count, ink, red},
    figure::{Figure, Posture},
    gltf::{Gltf, Shape},
    mmd::{Mmd, Vmd},
};
use std::fs;

#[test]
fn a_style_edited_on_disk_appears_and_keeps_its_comments() {
    let desktop = Desktop::new();
    let style = |color: &str| format!("base = 'xps'\n# my line\n[outline]\ncolor = '{color}' # loud\n");
    desktop.home.write("look.toml", style("#000000"));
    let mut app = desktop.open("ball.glb --style look.toml");
    app.drag([220, at::THICKNESS], [at::RIGHT + 30, at::THICKNESS]);
    let black = app.picture();

    // As editors save: by renaming. The slider's unsaved value stays.
    desktop.home.write("draft", style("#ff0000"));
    fs::rename(desktop.home.path("draft"), desktop.home.path("look.toml")).unwrap();
    app.hear("Reloaded the style");
    let changed = app.picture();
    assert!(ink(&black) > 1000 && red(&changed) == ink(&black));

    desktop.home.write("look.toml", style("#ff0000").replace("color", "colr"));
    app.hear("look.toml:4: there is no setting `outline.colr`");
    assert!(app.picture() == changed);
    desktop.home.write("look.toml", style("#ff0000"));
    app.hear("Reloaded the style");

    app.send("key ctrl+s");
    app.hear("Saved look.toml");
    assert!(
        desktop.home.read("look.toml").ends_with("# my line\n[outline]\ncolor = '#ff0000' # loud\nthickness = 2.0\n")
    );

    // The style at the start is now in no file.
    app.act("key ctrl+z ctrl+z ctrl+z ctrl+z");
    assert!(app.title().contains('*'));
    app.act("key ctrl+y ctrl+y ctrl+y ctrl+y");

    // A typo in the file does not keep the style from being saved elsewhere.
    desktop.home.write("look.toml", "[outline");
    app.hear("look.toml:1");
    app.act("key ctrl+shift+s");
    app.choose("other");
    app.hear("Saved other.toml");
    assert!(desktop.home.read("other.toml").contains("thickness = 2.0"));
    app.quit();
}

#[test]
fn a_broken_model_leaves_the_scene_and_a_changed_one_appears() {
    let desktop = Desktop::new();
    let ball_bytes = fs::read(desktop.home.path("ball.glb")).unwrap();
    desktop.home.write("bad.glb", &ball_bytes[..200]);
    let mut app = desktop.open("ball.glb");
    // With a row for an upload, the timings reach into the picture.
    app.send("key t");
    let ball = app.picture();
    app.act("key ctrl+o");
    app.choose("bad.glb");
    app.hear("bad.glb");
    assert!(app.picture() == ball && app.title().starts_with("ball"));

    app.act("key ctrl+o");
    app.choose("cube.glb");
    app.hear("Opened cube");
    let cube = app.picture();
    assert!(cube != ball && app.title().starts_with("cube"));
    desktop.home.write("cube.glb", ball_bytes);
    app.hear("Reloaded the model");
    app.send("key f");
    assert!(app.picture() == ball);
    app.quit();
    assert!(desktop.home.read("config/inkhull/app.json").contains("cube.glb"));
}

#[test]
fn changed_glsl_is_compiled_and_an_error_keeps_the_last_good_pipeline() {
    let desktop = Desktop::new();
    let shaders = concat!(env!("CARGO_MANIFEST_DIR"), "/shaders");
    assert!(desktop.command("cp").args(["-R", shaders, "glsl"]).status().unwrap().success());
    let mut app = desktop.open("ball.glb --shaders glsl --pipeline compute");
    app.hear("Compiled");
    assert_eq!(red(&app.picture()), 0);

    let original = desktop.home.read("glsl/toon.frag");
    let renamed = original.replacen('\n', "\n#define main draw\n", 1);
    let ending_with = |statement| format!("{renamed}#undef main\nvoid main() {{ draw(); {statement} }}\n");
    desktop.home.write("glsl/toon.frag", ending_with("color_and_guide.rgb = vec3(1, 0, 0);"));
    app.hear("Compiled");
    let painted = app.picture();
    assert!(red(&painted) > 10_000);

    desktop.home.write("glsl/toon.frag", ending_with("oops;"));
    app.hear(&format!("toon.frag:{}", renamed.lines().count() + 2));
    assert!(app.picture() == painted);

    let unbound = ending_with("color_and_guide.r = extra;")
        .replace("#undef main", "#undef main\nreadonly buffer Extra { float extra; };");
    desktop.home.write("glsl/toon.frag", unbound);
    app.hear("uses `extra`");
    assert!(app.picture() == painted);

    // A file that is only included is watched too.
    desktop.home.write("glsl/toon.frag", &original);
    app.hear("Compiled");
    desktop.home.write("glsl/lib/common.glsl", "#error broken\n");
    app.hear("common.glsl:1");
    app.quit();
}

#[test]
fn a_benchmark_is_recorded_and_the_largest_crowd_found() {
    let desktop = Desktop::new();
    let mut app = desktop.open("ball.glb --count 3 --pipeline compute");
    // The section scrolls until its last buttons are at the bottom.
    app.click(at::PERFORMANCE);
    app.send("mousemove --window WINDOW 80 698 click 1");
    app.hear("inkhull-bench-001.json");
    let report: serde_json::Value = serde_json::from_str(&desktop.home.read("inkhull-bench-001.json")).unwrap();
    assert!(report["frame_ms"]["mean"].as_f64() > Some(0.0));
    assert_eq!(report["workload"]["count"], 3);

    app.send("mousemove --window WINDOW 80 668 click 1");
    app.hear("60 frames a second");
    assert!(count(&app.picture(), |color| color != [0xDF, 0xE6, 0xEE]) > 1000);
    app.quit();
}

#[test]
fn a_ramp_is_not_saved_over_a_texture_of_the_model() {
    let desktop = Desktop::new();
    let mut file = Gltf::of(&Shape::sphere(24));
    file.json["images"] = serde_json::json!([{ "uri": "skin.png" }]);
    desktop.home.write("ball.glb", file.glb());
    desktop.home.write("skin.png", "mine");
    let mut app = desktop.open("ball.glb --style xps");
    app.click(at::RAMP_EDITOR);
    app.drag([186, 420], [288, 420]);
    app.act("key ctrl+q");
    app.act("key Return");
    app.choose("skin");
    app.rest();
    // Replace it? Yes.
    app.send("key Return");
    app.hear("not written over");
    assert_eq!(desktop.home.read("skin.png"), "mine");
}

#[test]
fn a_humanoid_idles_and_plays_the_motions_that_are_opened() {
    let desktop = Desktop::new();
    let performer = Figure { unit: 2.0, ..Figure::new() };
    desktop.home.write("hero.glb", Figure::new().character().glb());
    desktop.home.write("reach.bvh", performer.bvh(0.0, |_| Posture::arms_lowered(-60.0)));
    desktop.home.write("droop.glb", performer.gltf_motion(0.0, |_| Posture::arms_lowered(60.0)).glb());
    let mut app = desktop.open_moving("hero.glb --size 900x720");
    app.send("key space");
    app.rest();
    app.send("key ctrl+shift+c");
    app.hear("--clip=idle");
    let mut pictures = Vec::new();
    for name in ["reach.bvh", "droop.glb"] {
        app.act("key ctrl+o");
        app.choose(name);
        app.hear(&format!("Opened {name}"));
        app.send("key space");
        pictures.push(app.picture());
        app.send("key ctrl+shift+c");
        assert!(app.hear("--animation=").contains(name));
    }
    assert!(pictures[0] != pictures[1] && app.title().starts_with("hero"));
    app.quit();
}

#[test]
fn a_file_for_the_face_joins_the_dance_in_either_order() {
    let desktop = Desktop::new();
    desktop.home.write("a.pmx", Mmd::dancer().pmx());
    for name in ["steps.vmd", "other.vmd"] {
        desktop.home.write(name, Vmd::default().shift("センター", 0, glam::Vec3::X).bytes());
    }
    for (name, morph) in [("lips.vmd", "あ"), ("eyes.vmd", "まばたき")] {
        desktop.home.write(name, Vmd { morphs: vec![(morph, 0, 1.0)], ..Vmd::default() }.bytes());
    }
    let mut app = desktop.open_moving("a.pmx --size 900x720");
    let steps = [("lips", "idle lips"), ("steps", "steps lips"), ("eyes", "steps lips eyes"), ("other", "other")];
    for (name, playing) in steps {
        app.send("key space");
        app.act("key ctrl+o");
        app.choose(&format!("{name}.vmd"));
        app.hear(&format!("Opened {name}"));
        app.send("key ctrl+shift+c");
        let line = app.hear("--animation=");
        let words = line.split(['=', '/', '.', ' ', '\'']);
        let mut named = Vec::from_iter(words.filter(|word| ["idle", "steps", "lips", "eyes", "other"].contains(word)));
        named.dedup();
        assert_eq!(named.join(" "), playing, "{line}");
    }
    app.quit();
}
