//! What the window does to a stage, against what a new stage makes of the same document.

use super::{house::HOUSE, *};
use crate::{
    gpu::{self, Check, Gpu},
    render::{Frame, Renderer},
    scene::{Camera, Place},
    style::Style,
};
use glam::{Quat, Vec3};

fn validated() -> (std::rc::Rc<Gpu>, gpu::Log) {
    let validation = gpu::Validation { checks: vec![Check::Core, Check::Sync], ..Default::default() };
    let log = validation.log.clone();
    let gpu = Gpu::new(&gpu::Options { validation: Some(validation), ..Default::default() }).unwrap();
    (gpu, log)
}

fn vertices(renderer: &mut Renderer, stage: &mut Stage, time: f64) -> Vec<Vec3> {
    let (style, controls) = (Style::default(), stage.cast().unwrap().controls.clone());
    stage.move_to(renderer, time).unwrap();
    let frame = Frame { time, controls: &controls, ..Frame::new(&style, stage.framing(1.0, Camera::DEFAULT_FOV)) };
    renderer.posed_mesh(&frame).unwrap().positions
}

/// All stay in the picture through their whole clips, and take up this share of its width and its height.
fn assert_fills_upright_picture(renderer: &mut Renderer, stage: &mut Stage, shares: [f32; 2]) {
    let (camera, size) = (stage.framing(9.0 / 16.0, 30.0), glam::Vec2::new(9.0, 16.0));
    let seen = [0.0, 0.2, 0.5, 0.7].into_iter().flat_map(|time| vertices(renderer, stage, time));
    let seen: crate::model::Bounds =
        seen.map(|point| (camera.project(point, size).unwrap() / size).extend(0.0)).collect();
    assert!(
        seen.min.min_element() >= 0.0
            && seen.max.max_element() < 1.0
            && seen.size().truncate().cmpgt(shares.into()).all(),
        "{seen:?}"
    );
}

#[test]
fn each_edit_keeps_the_others_in_place_and_comes_back_from_the_document() {
    let (gpu, log) = validated();
    let renderer = &mut Renderer::new(&gpu).unwrap();
    let walker = Actor { clips: vec!["walk".into()], physics: Some(false), ..Actor::default() };
    let (mut cast, mut crowd) = (Cast::load(&[walker.clone(), walker], CrowdKind::Grid).unwrap(), CrowdPlan::default());
    let mut stage = Stage::set(renderer, &cast, Vec::new(), crowd).unwrap();
    assert_fills_upright_picture(renderer, &mut stage, [0.75, 0.33]);
    let (second, models) = (stage.instance(1, 0.0).unwrap(), renderer.models().to_vec());
    let mut update = |stage: &mut Stage, cast: &Cast, crowd| stage.update(renderer, cast, Vec::new(), crowd).unwrap();
    assert!(!update(&mut stage, &cast, crowd));

    let place = Place { position: Vec3::new(3.0, 0.0, 1.0), rotation: Quat::from_rotation_y(1.0), scale: 2.0 };
    cast.set_place(0, place, &stage, &mut crowd);
    assert!(update(&mut stage, &cast, crowd) && stage.instance(1, 0.0) == Some(second));
    let house = cast.add(Cast::of(crate::model::Model::clone(&HOUSE)), &stage, None);
    update(&mut stage, &cast, crowd);
    assert!(stage.bounds_of(house, 0.0).unwrap().max.x > stage.bounds_of(0, 0.0).unwrap().max.x);
    let hand = cast.members[0].bones().find("rightHand").unwrap();
    assert!(cast.attach(house, Some((0, hand)), &stage, 0.0) && !cast.attach(0, Some((house, 0)), &stage, 0.0));
    update(&mut stage, &cast, crowd);

    let copy = cast.duplicate(0, &stage, None);
    assert_eq!(cast.parents(), [None, None, Some(0), None, Some(copy)]);
    let mut follow = Some(cast.names()[copy].clone());
    assert!(!cast.rename(copy, "mascot 2", &mut follow) && cast.rename(copy, "Cy", &mut follow));
    (cast.members[copy].actor.speed, cast.members[copy].actor.start) = (-0.5, 0.3);
    update(&mut stage, &cast, crowd);
    assert_eq!((&renderer.models()[..2], follow.as_deref()), (&models[..], Some("Cy")));

    // A move keeps every handle, and so every spring.
    let instances = renderer.scene_instances().to_vec();
    cast.set_place(copy, place.inverse(), &stage, &mut crowd);
    cast.set_place(copy + 1, Place { scale: 0.1, ..place }, &stage, &mut crowd);
    stage.update(renderer, &cast, Vec::new(), crowd).unwrap();
    assert!(renderer.scene_instances() == instances && stage.member_of(instances[2]) == Some(copy));
    assert!(stage.scene.instances.iter().copied().eq(stage.troupes.iter().flat_map(troupe::Troupe::instances)));
    let shown = vertices(renderer, &mut stage, 0.7);
    let on_gpu: crate::model::Bounds = shown[shown.len() - HOUSE.vertices.len()..].iter().copied().collect();
    let on_cpu = stage.bounds_of(copy + 1, 0.7).unwrap();
    assert!(
        on_gpu.min.abs_diff_eq(on_cpu.min, 1e-3) && on_gpu.max.abs_diff_eq(on_cpu.max, 1e-3),
        "{on_gpu:?} {on_cpu:?}"
    );

    // The house has no file to come back from.
    let actors = Vec::from_iter(cast.actors().into_iter().filter(|actor| actor.attach.is_none()));
    assert!(cast.remove(copy + 1, &stage, &mut crowd) && cast.remove(house, &stage, &mut crowd));
    stage.update(renderer, &cast, Vec::new(), crowd).unwrap();
    let shown = vertices(renderer, &mut stage, 0.7);
    let mut fresh = Stage::set(renderer, &Cast::load(&actors, crowd.kind).unwrap(), Vec::new(), crowd).unwrap();
    assert!(shown == vertices(renderer, &mut fresh, 0.7));

    // Each pose is framed by its box, whose corners are empty where a character is seen on a slant.
    assert_fills_upright_picture(renderer, &mut fresh, [0.7, 0.2]);

    assert!(cast.remove(0, &fresh, &mut crowd));
    assert_eq!(cast.names(), ["mascot 2", "Cy"]);
    cast.members.iter_mut().for_each(|member| member.actor.hidden = true);
    fresh.update(renderer, &cast, Vec::new(), crowd).unwrap();
    assert!(fresh.instance(0, 0.0).is_none() && fresh.framing(1.0, 30.0).is_valid());

    // One who wanders at half speed takes twice as long, over its path and through its clip.
    let mut walk = |speed: f32, times: [f64; 2]| {
        let crowd = CrowdPlan { kind: CrowdKind::Wander, spacing: Some(50.0), ..CrowdPlan::default() };
        let cast = Cast::load(&[Actor { speed, physics: Some(false), ..Actor::default() }], crowd.kind).unwrap();
        stage.update(renderer, &cast, Vec::new(), crowd).unwrap();
        let [from, to] = times.map(|time| stage.instance(0, time).unwrap());
        let own = |point| Place::of(&to).inverse().point(point);
        let body = Vec::from_iter(vertices(renderer, &mut stage, times[1]).into_iter().map(own));
        (from.translation.distance(to.translation), body)
    };
    let ((far, body), (as_far, slow_body)) = (walk(1.0, [0.0, 0.2]), walk(0.5, [0.0, 0.4]));
    assert!(far > 0.05 && (as_far / far - 1.0).abs() < 0.05, "{far} {as_far}");
    assert!(body.iter().zip(&slow_body).all(|(a, b)| a.abs_diff_eq(*b, 1e-2)));

    // One whose file faces -Z is seen from there, and stays so when it is given a place.
    let mut model = crate::import::mascot();
    model.humanoid.as_mut().unwrap().forward = Vec3::NEG_Z;
    let (mut cast, mut crowd) = (Cast::of(model), CrowdPlan::default());
    let mut faces = |stage: &mut Stage, cast: &Cast, front: Vec3| {
        stage.update(renderer, cast, Vec::new(), CrowdPlan::default()).unwrap();
        let forward = stage.instance(0, 0.0).unwrap().rotation * Vec3::NEG_Z;
        assert!(forward.abs_diff_eq(front, 1e-4) && stage.front().abs_diff_eq(front, 1e-4), "{forward}");
    };
    faces(&mut stage, &cast, Vec3::NEG_Z);
    let mut written = cast.clone();
    cast.set_place(0, Place { position: Vec3::X, ..stage.place(0) }, &stage, &mut crowd);
    faces(&mut stage, &cast, Vec3::NEG_Z);
    // With just a position it faces +Z, as all do.
    written.members[0].actor.position = Some(Vec3::X);
    faces(&mut stage, &written, Vec3::Z);
    assert!(log.messages().is_empty(), "{:?}", log.messages());
}

#[test]
fn a_stage_and_a_prop_have_their_characters_lines_and_the_camera_sees_the_faces() {
    let (gpu, log) = validated();
    let (renderer, crowd) = (&mut Renderer::new(&gpu).unwrap(), CrowdPlan::default());
    let mut show = |cast: &mut Cast| {
        cast.fit_models();
        Stage::set(renderer, cast, Vec::new(), crowd).unwrap()
    };
    let mut cast = Cast::load(&[Actor { clips: vec!["none".into()], ..Actor::default() }], crowd.kind).unwrap();
    let (size, stage) = (cast.members[0].size(), show(&mut cast));
    let house = cast.add(Cast::of(crate::model::Model::clone(&HOUSE)), &stage, None);
    let stage = show(&mut cast);
    cast.attach(house, Some((0, 0)), &stage, 0.0);
    cast.members[house].actor.scale = 0.125;
    show(&mut cast);
    cast.members[house].actor.model = Some("house/scene.gltf".into());
    cast.name_after_models(&mut None);
    assert_eq!(cast.names(), ["mascot", "house"]);
    assert_eq!(Vec::from_iter(cast.models().iter().map(|model| model.line_size)), [None, Some(8.0 * size)]);

    // Inside the house, a wall is in the way of the usual lens.
    cast.members[house].actor = Actor { stage: Some(true), scale: 2.0, ..Actor::default() };
    cast.members[0].actor.position = Some(Vec3::ZERO);
    let camera = show(&mut cast).framing(1.5, 30.0);
    assert!(camera.fov > 30.0 && camera.eye.z < 2.6, "{camera:?}");
    assert!(cast.members[house].model.line_size == Some(size / 2.0) && cast.members[house].model.is_scenery(0));
    cast.members[house].actor.stage = Some(false);
    show(&mut cast);
    assert!(cast.members[house].model.line_size.is_none() && !cast.members[house].model.is_scenery(0));
    assert!(log.messages().is_empty(), "{:?}", log.messages());
}

#[test]
fn a_few_characters_stand_in_one_row_unless_they_are_a_crowd() {
    let mut cast = Cast::load(&[Actor::default(), Actor::default(), Actor::default()], CrowdKind::Grid).unwrap();
    let size = |cast: &Cast, count| {
        let troupes = troupe::Troupe::all_of(cast, &cast.models(), CrowdPlan { count, ..CrowdPlan::default() });
        let places: crate::model::Bounds = troupes[0].instances().map(|instance| instance.translation).collect();
        (places.size() / troupes[0].spacing).round()
    };
    assert_eq!([size(&cast, 1), size(&cast, 3)], [2.0 * Vec3::X, Vec3::new(1.0, 0.0, 1.0)]);
    std::sync::Arc::make_mut(&mut cast.members[0].model).humanoid.as_mut().unwrap().forward = Vec3::X;
    assert_eq!(size(&cast, 1), 2.0 * Vec3::Z);
}
