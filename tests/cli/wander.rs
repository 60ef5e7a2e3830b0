//! A wandering crowd: its paths, and the commands that show it.

use crate::Desk;
use glam::Vec3;
use inkhull::{
    Crowd, Model, Scene, import,
    scene::{Pause, Step, Wander},
};
use std::sync::Arc;

/// The built-in character's walk.
const WALK: Option<usize> = Some(1);

fn wander(model: &Arc<Model>, clip: Option<usize>, count: usize, spacing: f32, scale: f32) -> (Scene, Wander) {
    let scene = Crowd { count, spacing: Some(spacing), scale }.scene(&[(model.clone(), clip)]);
    let wander = Wander::new(&scene, spacing);
    (scene, wander)
}

fn steps(wander: &Wander, time: f64) -> Vec<Step> {
    (0..wander.count()).map(|index| wander.step(index, time)).collect()
}

#[test]
fn walkers_start_on_the_grid_stay_in_its_area_and_face_where_they_go() {
    let (mascot, mut random) = (Arc::new(import::mascot()), fastrand::Rng::with_seed(14));
    let (mut standing, mut walking) = (0, 0);
    for _ in 0..40 {
        let (count, scale) = (random.usize(1..300), 10_f32.powi(random.i32(-2..3)));
        let spacing = scale * [0.0, 1.0, 3.0][random.usize(..3)];
        let (scene, wander) = wander(&mascot, WALK, count, spacing, scale);
        let (area, slack) = (wander.area(), 1e-4 * scale);
        assert!(area.size().max_element() <= ((count as f32).sqrt().ceil() * spacing).max(scale) + slack);
        for (step, instance) in steps(&wander, 0.0).iter().zip(&scene.instances) {
            assert!(step.translation().abs_diff_eq(instance.translation, slack));
        }
        let time = (random.f64() - 0.5) * 10_f64.powi(random.i32(1..9));
        for (index, (from, to)) in steps(&wander, time).iter().zip(steps(&wander, time + 0.02)).enumerate() {
            let place = from.translation();
            assert!(place.clamp(area.min, area.max).abs_diff_eq(place, slack) && from.rotation().is_normalized());
            assert_eq!(*from, wander.step(index, time));
            let pauses = [time, time + 0.02].map(|time| wander.pause(index, time));
            if let [Some(Pause { start, end: None, .. }), Some(Pause { end: None, .. })] = pauses
                && time > start + f64::from(Pause::FADE)
            {
                standing += 1;
                assert!(to.translation().abs_diff_eq(place, slack), "{from:?} {to:?}");
            } else if from.walker == to.walker && pauses != [None, None] {
                assert!(to.translation().distance(place) < 0.02 * 1.05 * scale);
            } else if from.walker == to.walker {
                walking += 1;
                let velocity = (to.translation() - place) / 0.02 / scale;
                assert!(velocity.angle_between(from.rotation() * Vec3::Z) < 0.02, "{velocity} at {time}");
                // Its feet push back at up to 0.86 a second.
                assert!((0.5..1.05).contains(&velocity.length()), "{velocity}");
            }
        }
    }
    assert!((5 * standing..12 * standing).contains(&walking), "{standing} stand and {walking} walk");
}

#[test]
fn the_area_stays_evenly_filled_with_walkers_on_paths_of_their_own() {
    let (_, wander) = wander(&Arc::new(import::mascot()), WALK, 20_000, 1.0, 1.0);
    for time in [-50.0, 3.0, 60.0, 1e4, 1e8] {
        let (mut by_place, mut by_heading) = ([0; 16], [0; 8]);
        for step in steps(&wander, time) {
            let cell = ((step.translation() - wander.area().min) / wander.area().size() * 3.9999).as_uvec3();
            by_place[(cell.x + 4 * cell.z) as usize] += 1;
            let forward = step.rotation() * Vec3::Z;
            by_heading[((forward.x.atan2(forward.z).to_degrees() + 360.0) / 45.0) as usize % 8] += 1;
        }
        assert!(by_place.iter().all(|count| (1100..1400).contains(count)), "{by_place:?}");
        assert!(by_heading.iter().all(|count| (2300..2700).contains(count)), "{by_heading:?}");
    }
}

#[test]
fn a_few_leave_and_arrive_in_every_second_and_only_at_the_edges() {
    let (_, wander) = wander(&Arc::new(import::mascot()), WALK, 200, 1.0, 1.0);
    let inside = |step: Step| wander.area().size() / 2.0 - (step.translation() - wander.area().center()).abs();
    for second in 0..120 {
        let pairs = steps(&wander, second.into()).into_iter().zip(steps(&wander, f64::from(second + 1)));
        let changes: Vec<_> = pairs.filter(|(before, after)| before.walker != after.walker).collect();
        assert!((1..30).contains(&changes.len()), "{} at {second}", changes.len());
        assert!(changes.iter().flat_map(|&(a, b)| [a, b]).all(|step| inside(step).x.min(inside(step).z) < 1.0));
    }
}

#[test]
fn without_a_walk_the_pace_follows_the_height() {
    let cube = Arc::new(crate::builder::Gltf::of(&crate::builder::Shape::cube()).load());
    let (_, wander) = wander(&cube, None, 1, 100.0, 1.0);
    let speed = wander.step(0, 0.0).translation().distance(wander.step(0, 1.0).translation());
    assert!((1.3..1.9).contains(&speed), "{speed}");
}

#[test]
fn export_puts_each_walker_where_its_path_is() {
    let (desk, cube) = (Desk::new(), crate::builder::Gltf::of(&crate::builder::Shape::cube()));
    desk.write("cube.glb", cube.glb());
    desk.draw("export cube.glb --crowd wander --count 9 --spacing 4 --time 7.5 -o a.obj");
    let points = desk.points("a.obj");
    let steps = steps(&wander(&Arc::new(cube.load()), None, 9, 4.0, 1.0).1, 7.5);
    assert!(steps.iter().any(|step| step.walker != 0) && points.len() >= 9 * 8);
    for (corners, step) in points.chunks(points.len() / 9).zip(steps) {
        let own = |corner: &Vec3| step.rotation().inverse() * (corner - step.translation());
        assert!(corners.iter().all(|corner| own(corner).abs().abs_diff_eq(Vec3::ONE, 1e-4)), "{corners:?}");
    }
}

#[test]
fn walkers_wear_colours_of_their_own_and_stand_still_in_their_idle_clip() {
    let desk = Desk::new();
    desk.write("cube.glb", crate::builder::Gltf::of(&crate::builder::Shape::cube()).glb());
    let colours = |crowd: &str| {
        let flat = "--style xps --set material.unlit=true --set outline.thickness=0";
        desk.draw(&format!("render cube.glb --count 36 --crowd {crowd} {flat} --size 128x96 --msaa 1 -o a.png"));
        let mut counts = std::collections::HashMap::new();
        desk.picture("a.png").pixels().for_each(|pixel| *counts.entry(pixel.0).or_insert(0) += 1);
        counts.into_values().filter(|&count| count >= 8).count()
    };
    assert!(colours("wander") >= colours("grid") + 6);

    let (_, wander) = wander(&Arc::new(import::mascot()), WALK, 1, 500.0, 1.0);
    let pause =
        (0..).find_map(|tenth| wander.pause(0, f64::from(tenth) / 10.0).filter(|pause| pause.end.is_some())).unwrap();
    let points = |flags: String| {
        desk.draw(&format!("export {flags} -o a.obj"));
        desk.points("a.obj")
    };
    let (time, idle) = (pause.start + 1.0, points("--clip idle --time 1".into()));
    let (step, paused) = (wander.step(0, time), points(format!("--crowd wander --spacing 500 --time={time}")));
    let stands = |(idle, paused): (&Vec3, &Vec3)| paused.abs_diff_eq(step.translation() + step.rotation() * idle, 2e-3);
    assert!(idle.len() == paused.len() && idle.iter().zip(&paused).all(stands));
}

#[test]
fn a_range_is_the_same_alone_though_springs_feel_the_walk() {
    let desk = Desk::new();
    // A cube that hangs from a spring.
    let mut file = crate::builder::Gltf::of(&crate::builder::Shape::cube());
    let mesh = file.json["nodes"][0]["mesh"].clone();
    file.json["nodes"] = serde_json::json!([
        { "children": [1] }, { "children": [2], "mesh": mesh }, { "translation": [0, -1, 0] }
    ]);
    let joints = [1, 2].map(|node| serde_json::json!({ "node": node, "stiffness": 0.5, "dragForce": 0.1 }));
    file.json["extensions"] = serde_json::json!({
        "VRMC_vrm": { "specVersion": "1.0", "meta": {}, "humanoid": { "humanBones": {} } },
        "VRMC_springBone": { "specVersion": "1.0", "springs": [{ "joints": joints }] },
    });
    file.animate(0, "translation", &[0.0, 2.0], &[[0.0; 3]; 2]);
    assert_eq!(file.load().springs.len(), 1);
    desk.write("swing.glb", file.glb());

    let flags = "swing.glb --crowd wander --count 9 --size 96x64 --msaa 1 --fps 5";
    desk.draw(&format!("render {flags} --frames 12 -o all/##.png"));
    desk.draw(&format!("render {flags} --frames 12 --range 11..11 -o part/##.png"));
    desk.draw(&format!("render {flags} --time 2.2 -o unswung.png"));
    assert!(desk.picture("all/11.png") == desk.picture("part/11.png"));
    assert!(["all/00.png", "unswung.png"].iter().all(|other| desk.picture(other) != desk.picture("all/11.png")));
}

#[test]
fn a_benchmark_walks_and_is_not_taken_for_the_grid() {
    let desk = Desk::new();
    let scene = "--count 2 --size 64x48 --msaa 1";
    let bench = format!("bench {scene} --frames 3 --warmup 1 --repeats 2");
    desk.draw(&format!("{bench} --crowd wander --time 9 --json wander.json --screenshot last.png"));
    desk.draw(&format!("render {scene} --crowd wander --clip walk --time 9.05 -o still.png"));
    assert!(desk.picture("last.png") == desk.picture("still.png"));
    desk.draw(&format!("{bench} --clip walk --time 9 --json grid.json"));
    desk.run("compare grid.json wander.json").assert_fails_with(&["crowd was \"grid\""]);
}
