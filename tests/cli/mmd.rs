//! MikuMikuDance's files, through the flags.

use crate::{Desk, mmd_writer::*};
use glam::{Quat, Vec3, vec3};
use std::f32::consts::{FRAC_PI_2, PI};

#[test]
fn a_camera_file_turns_rolls_zooms_and_cuts() {
    let desk = Desk::new();
    let target = vec3(0.0, 10.0, 0.0);
    let camera = vec![
        (0, -40.0, target, Vec3::ZERO, 30),
        (30, -20.0, target, vec3(0.0, 3.0 * PI, 0.0), 50),
        (31, -40.0, Vec3::ZERO, vec3(0.0, 0.0, FRAC_PI_2), 30),
    ];
    desk.write("camera.vmd", Vmd { camera, ..Vmd::default() }.bytes());
    assert!(desk.ok("inspect camera.vmd").contains("1.03 s"));
    let cases = [
        (0.5, [-2.4, 0.8, 0.0], Vec3::X, Vec3::Y, 40.0),
        (1.02, [0.0, 0.8, -1.6], Vec3::Z, Vec3::Y, 50.0),
        (9.0, [0.0, 0.0, 3.2], Vec3::NEG_Z, Vec3::X, 30.0),
    ];
    for (time, eye, forward, up, fov) in cases {
        desk.draw(&format!("export --camera camera.vmd --time {time} --joints joints.json"));
        let camera = &desk.json("joints.json")["camera"];
        for (key, wanted) in [("eye", eye.into()), ("forward", forward), ("up", up)] {
            let found: Vec3 = serde_json::from_value(camera[key].clone()).unwrap();
            assert!(found.abs_diff_eq(wanted, 0.005), "{key} at {time}: {found}");
        }
        assert!((camera["fov"].as_f64().unwrap() - fov).abs() < 0.01);
    }
    // What is at +X is now at the top.
    let mut file = Mmd::default();
    file.square(Vertex { at: vec3(2.0, -3.0, 0.0), ..Vertex::default() }, 6.0);
    desk.write("a.pmx", file.pmx());
    desk.draw("render a.pmx --camera camera.vmd --time 2 --size 32x32 --background transparent -o a.png");
    assert_eq!([(16, 8), (24, 16)].map(|(x, y)| desk.picture("a.png")[(x, y)][3]), [255, 0]);

    // Without perspective, what is nearer than the target is no larger.
    file.vertices.iter_mut().for_each(|vertex| vertex.at.z = -20.0);
    desk.write("near.pmx", file.pmx());
    let camera = vec![(0, -40.0, Vec3::ZERO, Vec3::ZERO, 45)];
    let [usual, larger, flat] = [("a", false), ("near", false), ("near", true)].map(|(model, orthographic)| {
        desk.write("lens.vmd", Vmd { camera: camera.clone(), orthographic, ..Vmd::default() }.bytes());
        desk.draw(&format!("render {model}.pmx --camera lens.vmd --size 64x64 --background transparent -o a.png"));
        desk.picture("a.png").pixels().filter(|pixel| pixel[3] == 255).count()
    });
    assert!(usual > 50 && flat == usual && larger > 3 * usual, "{usual}, {larger} and {flat} pixels");

    desk.write("dance.vmd", Vmd::default().turn("頭", 0, Quat::IDENTITY).bytes());
    desk.run("render --camera dance.vmd -o a.png").assert_fails_with(&["dance.vmd", "no camera"]);
}

#[test]
fn japanese_names_work_in_flags_and_a_vpd_sets_morphs() {
    let desk = Desk::new();
    let morphs = vec![("あ", Morph::Vertices((0..4).map(|vertex| (vertex, Vec3::X * 25.0)).collect()))];
    desk.write("模型.pmx", Mmd { morphs, ..Mmd::card(Material::default()) }.pmx());
    desk.write("顔.vpd", "Vocaloid Pose Data file\n\nMorph0{あ\n1.0;\n}\n");
    let moved = desk.draw("export 模型.pmx --morph あ=1 -o -");
    assert!(moved != desk.draw("export 模型.pmx -o -") && moved == desk.draw("export 模型.pmx --pose 顔.vpd -o -"));
    let color = |flags: &str| {
        desk.draw(&format!("render 模型.pmx --size 8x8 -o a.png {flags}"));
        desk.picture("a.png")[(4, 4)]
    };
    assert_ne!(color(""), color("--set materials.肌*.light1.intensity=0.2"));
}

#[test]
fn a_dance_and_its_lips_play_together() {
    let desk = Desk::new();
    let steps = Vmd::default().shift("センター", 0, Vec3::ZERO).shift("センター", 600, Vec3::X * 10.0);
    let lips = Vmd { morphs: vec![("あ", 0, 0.0), ("あ", 450, 1.0)], ..Vmd::default() };
    desk.write("a.pmx", Mmd::dancer().pmx());
    desk.write("both.vmd", Vmd { morphs: lips.morphs.clone(), ..steps.clone() }.bytes());
    desk.write("steps.vmd", steps.bytes());
    desk.write("lips.vmd", lips.bytes());
    const TWO: &str = "--animation steps.vmd --animation lips.vmd";
    let shape = |time: u32, flags: &str| desk.draw(&format!("export a.pmx --time {time} {flags} -o -"));
    // The lips end first and wait, and start again with the dance.
    for time in [5, 18, 25] {
        assert_eq!(shape(time, TWO), shape(time, "--animation both.vmd"));
    }
    let alone = shape(5, "--animation steps.vmd");
    assert!(alone != shape(5, TWO) && alone == shape(5, &format!("{TWO} --clip steps")));
    assert_eq!(alone, shape(5, &format!("{TWO} --actor 1:animation=steps.vmd")));

    desk.write("first.json", steps.bytes());
    desk.run("bench --animation first.json --animation lips.vmd --json first.json")
        .assert_fails_with(&["not written over"]);
    for (name, first) in [("a", "steps"), ("b", "both")] {
        std::fs::copy(desk.path(&format!("{first}.vmd")), desk.path("dance.vmd")).unwrap();
        let picture = "--size 16x16 --frames 1 --warmup 0 --eye 0,1,5 --target 0,1,0";
        desk.draw(&format!("bench a.pmx {picture} --animation dance.vmd --animation lips.vmd --json {name}.json"));
    }
    desk.run("compare a.json b.json").assert_fails_with(&["motions"]);
}
