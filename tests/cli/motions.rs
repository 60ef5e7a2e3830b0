//! Motions, through the flags.

use crate::{
    Desk,
    builder::{Gltf, Shape},
    figure::{Figure, Posture},
    xps,
};
use glam::{Quat, Vec3, vec3};
use serde_json::{Value, json};
use std::f32::consts::PI;

fn joints(desk: &Desk, flags: &str) -> Value {
    desk.draw(&format!("export {flags} --joints joints.json"));
    desk.json("joints.json")
}

fn vector(value: &Value) -> Vec3 {
    serde_json::from_value(value.clone()).unwrap()
}

fn bone(joints: &Value, name: &str) -> Vec3 {
    vector(&joints["joints"][joints["humanoid"][name].as_str().unwrap()])
}

#[test]
fn a_character_that_faces_away_keeps_its_space_and_is_seen_from_the_front() {
    let desk = Desk::new();
    desk.write("hero.glb", Figure { turn: Quat::from_rotation_y(PI), ..Figure::new() }.character().glb());
    desk.write("glide.bvh", Figure::new().bvh(2.0, |time| Posture { shift: Vec3::Z * time, ..Posture::default() }));
    let rest = joints(&desk, "hero.glb --scale 2");
    assert!(bone(&rest, "leftHand").abs_diff_eq(vec3(-1.44, 2.86, 0.0), 1e-3));
    assert!(vector(&rest["camera"]["eye"]).z < -1.0 && vector(&rest["camera"]["forward"]).z > 0.9);

    let hips =
        |flags: &str| bone(&joints(&desk, &format!("hero.glb --animation glide.bvh --time 1.5 {flags}")), "hips");
    assert!(hips("").abs_diff_eq(vec3(0.0, 0.98, -1.5), 1e-3));
    assert!(hips("--actor 1:in-place").abs_diff_eq(vec3(0.0, 0.98, 0.0), 1e-3));

    let [from, to] =
        ["0", "0.05"].map(|time| joints(&desk, &format!("hero.glb --crowd wander --spacing 50 --time {time}")));
    let ahead = (bone(&from, "leftUpperLeg") - bone(&from, "rightUpperLeg")).cross(Vec3::Y).normalize();
    assert!((bone(&to, "hips") - bone(&from, "hips")).normalize().dot(ahead) > 0.8, "it walks forward");
    assert!(bone(&from, "leftHand").y < 1.2, "it has been given a walk");
}

#[test]
fn a_stored_pose_shows_until_a_built_in_clip_is_asked_for() {
    let desk = Desk::new();
    desk.write(
        "hero.xps",
        xps::encode(&Figure::new().character().load(), xps::Variant::Version(2, 15), "LeftArm: 0 0 90"),
    );
    let height = |flags: &str| bone(&joints(&desk, &format!("hero.xps {flags}")), "leftHand").y;
    assert!((height("") - 1.97).abs() < 1e-3 && height("--clip idle") < 1.1);
    assert!(desk.ok("inspect hero.xps").contains("leftUpperArm = \"LeftArm\""));
    desk.run("export hero.xps --clip wlak -o a.obj").assert_fails_with(&["wlak", "walk"]);
}

#[test]
fn clips_play_together_and_a_motions_clip_comes_before_the_models_own() {
    let desk = Desk::new();
    let file = |distance: f32| {
        let (mut file, mut clips) = (Gltf::default(), Vec::new());
        for name in ["a", "b"] {
            let node = file.add("nodes", json!({"name": name}));
            file.animate(node, "translation", &[0.0], &[[distance, 0.0, 0.0]]);
            clips.push(file.json["animations"].take()[0].take());
            clips[node]["name"] = name.into();
        }
        file.json["animations"] = clips.into();
        file
    };
    let mut model = file(1.0);
    model.place(&Shape::cube(), json!({"name": "a"}));
    desk.write("two.glb", model.glb());
    desk.write("far.glb", file(5.0).glb());
    let places = |flags: &str| {
        let all = joints(&desk, &format!("two.glb {flags}"));
        ["a", "b", "a #2"].map(|name| vector(&all["joints"][name]).x)
    };
    assert_eq!(places("--clip a --clip b"), [1.0, 1.0, 0.0]);
    assert_eq!(places("--clip a --actor 1:clip=b"), [0.0, 1.0, 0.0]);
    assert_eq!(places("--animation far.glb --clip 0 --clip b"), [1.0, 5.0, 0.0]);

    let described: Value = serde_json::from_str(&desk.ok("inspect far.glb --json")).unwrap();
    assert_eq!((&described["clips"][1]["name"], &described["joints"]), (&json!("b"), &json!(2)));
    desk.run("export far.glb -o a.obj").assert_fails_with(&["far.glb", "--animation"]);
}

#[test]
fn no_physics_leaves_springs_out() {
    let (desk, mut file) = (Desk::new(), Gltf::default());
    file.place(&Shape::quad(), json!({"children": [1]}));
    file.add("nodes", json!({"translation": [1, 0, 0]}));
    file.animate(1, "scale", &[0.0, 1.0], &[[1.0; 3]; 2]);
    let joint = |node: usize| json!({"node": node, "stiffness": 0, "gravityPower": 1, "gravityDir": [0, -1, 0]});
    file.json["extensions"] = json!({"VRMC_springBone": {"springs": [{"joints": [joint(0), joint(1)]}]}});
    desk.write("flag.glb", file.glb());
    let mesh = |flags: &str| desk.draw(&format!("export flag.glb {flags} -o -"));
    assert!(mesh("--no-physics") == mesh("--clip none") && mesh("") != mesh("--clip none"));
}
