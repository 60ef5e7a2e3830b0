//! Scene files, stages and background images, from the command line.

use crate::{
    Desk,
    builder::{Gltf, Shape, png},
};
use glam::Vec3;

/// A box between two corners.
fn block(min: [f32; 3], max: [f32; 3]) -> Shape {
    let (min, max, mut cube) = (Vec3::from(min), Vec3::from(max), Shape::cube());
    cube.positions.iter_mut().for_each(|at| *at = (min + (Vec3::from(*at) + 1.0) / 2.0 * (max - min)).into());
    cube
}

/// The middle of each cube in an exported file.
fn cubes(desk: &Desk, name: &str) -> Vec<Vec3> {
    desk.points(name).chunks(24).map(|corners| corners.iter().sum::<Vec3>() / 24.0).collect()
}

const SCENE: &str = r#"
[camera]
follow = "slow"
eye = [0, 2, 50]
target = [0, 2, 0]

[[actors]]
name = "slow"
model = "../cube.glb"
position = [-5, 0, 0]
start = 0.25
speed = 0.5

[[actors]]
model = "../cube.glb"
position = [10, 0, 0]
rotation = [0, 90, 0]
crowd = { count = 2, spacing = 4, in_step = true }

[[actors]]
model = "../cube.glb"
attach = { to = "cube", bone = "pivot" }
position = [0, 3, 0]
clip = "none"

[[actors]]
model = "../cube.glb"
hidden = true
"#;

#[test]
fn actors_crowds_and_props_stand_where_the_file_says_and_flags_override_it() {
    let desk = Desk::new();
    let mut cube = Gltf::of(&Shape::cube());
    cube.json["nodes"][0]["name"] = "pivot".into();
    cube.animate(0, "translation", &[0.0, 2.0], &[[0.0; 3], [0.0, 2.0, 4.0]]);
    desk.write("cube.glb", cube.glb());
    std::fs::create_dir(desk.path("set")).unwrap();
    desk.write("set/a.scene.toml", SCENE);
    desk.draw("export set/a.scene.toml --time 1 -o a.obj --joints a.json");
    let expected = [[-5.0, 0.75, 1.5], [10.0, 1.0, 2.0], [10.0, 1.0, -2.0], [10.0, 4.0, 2.0], [10.0, 4.0, -2.0]];
    let found = cubes(&desk, "a.obj");
    assert!(found.len() == 5 && found.iter().zip(expected).all(|(a, b)| a.abs_diff_eq(b.into(), 1e-3)), "{found:?}");
    let eye: Vec3 = serde_json::from_value(desk.json("a.json")["camera"]["eye"].clone()).unwrap();
    assert!(eye.abs_diff_eq(Vec3::new(0.0, 2.0, 51.0), 1e-3), "{eye}");

    let flags = "set/a.scene.toml --time 1 --size 48x32 --msaa 1 --pipeline compute";
    desk.draw(&format!("bench {flags} --warmup 0 --frames 1 --sweep count=3,2 --screenshot timed.png --json b.json"));
    desk.draw(&format!("render {flags} -o still.png"));
    let runs = desk.json("b.json")["runs"].clone();
    assert!(desk.picture("timed.png") == desk.picture("still.png") && runs[0]["picture"] != runs[1]["picture"]);

    desk.write("set/a.scene.toml", SCENE.replace("\"pivot\"", "\"pivo\""));
    desk.run("render set/a.scene.toml -o a.png").assert_fails_with(&["no bone \"pivo\"", "pivot"]);
    assert!(desk.ok("inspect set/a.scene.toml").contains("cube 2: prop on pivo of cube\n  missing"));
    desk.write("set/a.scene.toml", SCENE.replace("speed", "sped"));
    desk.run("render set/a.scene.toml -o a.png").assert_fails_with(&["a.scene.toml:12", "`speed`"]);
}

#[test]
fn a_room_keeps_its_size_and_a_character_finds_its_floor() {
    let desk = Desk::new().with_cube("cube.glb");
    let room = block([-30.0, 1.0, -30.0], [30.0, 2.0, 30.0]).and(block([-2.0, 2.0, -2.0], [2.0, 5.0, 2.0]));
    let mut room = Gltf::of(&room);
    desk.write("room.glb", room.glb());
    desk.draw("export room.glb cube.glb --clip 0 -o a.obj --joints a.json");
    let [floor, pillar, cube] = cubes(&desk, "a.obj")[..] else { panic!("there are three boxes") };
    assert!(floor.abs_diff_eq(Vec3::Y * 1.5, 1e-4) && pillar.abs_diff_eq(Vec3::Y * 3.5, 1e-4));
    assert!((cube.y - 2.0).abs() < 1e-4 && (2.4..3.5).contains(&cube.z), "{cube}");
    let eye: Vec3 = serde_json::from_value(desk.json("a.json")["camera"]["eye"].clone()).unwrap();
    assert!(eye.distance(cube) < 12.0, "{eye}");

    // A room that is found to be one keeps the timing that it was given.
    room.animate(0, "translation", &[0.0, 2.0], &[[0.0; 3], [0.0, -2.0, 0.0]]);
    desk.write("lift.glb", room.glb());
    desk.write("a.scene.toml", "actors = [{ model = 'lift.glb', start = 1 }, { model = 'cube.glb' }]");
    desk.draw("export a.scene.toml -o a.obj");
    assert!(cubes(&desk, "a.obj")[0].abs_diff_eq(Vec3::Y * 0.5, 1e-4));
    assert!(desk.ok("inspect a.scene.toml").contains("lift: stage"));

    // Nobody fits on a tray, so it joins the crowd.
    desk.write("tray.glb", Gltf::of(&block([-0.5, 0.0, -0.5], [0.5, 0.02, 0.5])).glb());
    desk.write("a.scene.toml", "actors = [{ model = 'tray.glb' }, { model = 'room.glb' }, { model = 'cube.glb' }]");
    let listed = desk.ok("inspect a.scene.toml");
    assert!(listed.contains("tray: character") && listed.contains("room: stage"), "{listed}");
}

#[test]
fn a_background_image_covers_the_picture_without_distortion() {
    let desk = Desk::new().with_cube("cube.glb");
    // Four stripes, each as wide as it is high. A picture twice as wide as high shows the middle two.
    let stripes = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 0], [255; 4]];
    let row = Vec::from_iter(stripes.iter().flat_map(|&color| [color; 32]));
    desk.write("sky.png", png(128, &row.repeat(32)));
    desk.draw("render cube.glb --background-image sky.png --background #102030 --size 64x32 --eye 0,0,12 -o a.png");
    let picture = desk.picture("a.png");
    let top = [0, 30, 33, 63].map(|x| picture.get_pixel(x, 0).0);
    assert_eq!(top, [stripes[1], stripes[1], [16, 32, 48, 255], [16, 32, 48, 255]]);
    assert!(!top.contains(&picture.get_pixel(30, 16).0));
    desk.run("render --background-image sky.png -o sky.png").assert_fails_with(&["sky.png", "input"]);
}
