//! The built-in scenes, and the flags that they are made of.

use crate::Desk;
use inkhull::{import, model::Alpha};

#[test]
fn each_scene_adds_to_the_one_before_and_is_another_workload() {
    let desk = Desk::new();
    let flags = "--count 2 --size 96x64 --msaa 1 --frames 1 --warmup 0 --time 2 --pipeline compute";
    desk.draw(&format!("bench --sweep scene=wander,tour,town,hair,shadows {flags} --json all.json"));
    let all = desk.json("all.json");
    for pair in all["runs"].as_array().unwrap().windows(2) {
        assert!(pair[0]["picture"] != pair[1]["picture"], "{}", pair[1]["swept"]);
        assert!(pair[0]["workload"] != pair[1]["workload"] && pair[1]["workload"]["count"] == 2);
    }
}

#[test]
fn a_report_without_the_newer_keys_is_no_twin_of_a_tour_or_a_town() {
    let desk = Desk::new().with_cube("cube.glb");
    let bench =
        |flags: &str| desk.draw(&format!("bench cube.glb --count 4 --size 32x32 --frames 1 --warmup 0 {flags}"));
    bench("--eye 0,9,30 --target 0,0,0 --json old.json");
    let mut old = desk.json("old.json");
    old["workload"].as_object_mut().unwrap().remove("crowd");
    desk.write("old.json", old.to_string());
    for (flags, reason) in [("--camera tour", "camera"), ("--eye 0,9,30 --target 0,0,0 --scenery town", "spacing")] {
        bench(&format!("{flags} --json new.json"));
        desk.run("compare old.json new.json").assert_fails_with(&[reason]);
    }
}

#[test]
fn the_tour_shows_the_same_moment_in_a_still_a_movie_and_a_benchmark() {
    let desk = Desk::new().with_cube("cube.glb");
    let scene = "cube.glb --scene town --count 9 --size 64x48 --msaa 1 --pipeline compute";
    desk.draw(&format!("render {scene} --fps 1 -o ####.png"));
    desk.draw(&format!("render {scene} --time 2 -o still.png"));
    desk.draw(&format!("bench {scene} --time 1.5 --warmup 30 --frames 1 --screenshot timed.png"));
    assert!(
        desk.picture("0002.png") == desk.picture("still.png") && desk.picture("timed.png") == desk.picture("0002.png")
    );
    assert!(desk.path("0005.png").exists() && !desk.path("0006.png").exists());

    // Here nothing but the camera moves.
    desk.draw("render cube.glb --clip none --camera tour --size 64x48 --fps 1 --frames 2 -o still-####.png");
    assert!(desk.picture("still-0000.png") != desk.picture("still-0001.png"));
}

#[test]
fn the_hair_is_masked_and_only_for_the_built_in_character() {
    let model = import::mascot_with_hair();
    assert!(
        model.materials.iter().any(|material| material.name == "hair" && matches!(material.alpha, Alpha::Mask { .. }))
    );
    let desk = Desk::new().with_cube("cube.glb");
    desk.run("render cube.glb --hair -o out.png").assert_fails_with(&["--hair", "cube.glb"]);
}
