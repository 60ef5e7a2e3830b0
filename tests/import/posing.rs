//! Posing by hand, on skeletons of any rest pose, bone axes and unit.

use crate::{
    figure::{Figure, Posture},
    load,
    mmd_writer::{Mmd, Vmd},
    node as named, playing,
};
use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3, vec3};
use inkhull::{
    import,
    model::{Bone, Controls, Finger, Model, Pose, Poser, Side, Transform},
};

fn random_vector(random: &mut Rng) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| 2.0 * random.f32() - 1.0))
}

fn lopsided() -> Posture {
    let stride =
        Posture::arms_lowered(40.0).turn("leftUpperLeg", [-25.0, 0.0, 0.0]).turn("leftLowerLeg", [35.0, 0.0, 0.0]);
    stride.turn("rightLowerArm", [0.0, 50.0, 0.0]).turn("head", [0.0, 30.0, 0.0]).turn("tail1", [0.0, 40.0, 0.0])
}

/// Figures in a T-pose, an A-pose and in mid-stride, with random axes, that face each way.
fn figures(random: &mut Rng) -> Vec<(Figure, Model)> {
    let figure = |index: usize| {
        let rest = [Posture::default(), Posture::arms_lowered(45.0), lopsided()][index % 3].clone();
        let turn = Quat::from_rotation_y((index % 4) as f32 * 90_f32.to_radians());
        let figure = Figure { rest, turn, unit: [1.0, 100.0][index % 2], ..Figure::new().with_random_axes(random) };
        let model = import::from_gltf_bytes("figure", &figure.character().glb()).unwrap();
        (figure, model)
    };
    (0..12).map(figure).collect()
}

fn node(model: &Model, bone: Bone) -> usize {
    model.humanoid.as_ref().unwrap().bones[&bone]
}

fn at(poser: &Poser, node: usize) -> Vec3 {
    poser.matrices()[node].translation.into()
}

fn limbs(model: &Model) -> Vec<[usize; 3]> {
    let limbs = [[Bone::UpperArm, Bone::LowerArm, Bone::Hand], [Bone::UpperLeg, Bone::LowerLeg, Bone::Foot]];
    Side::BOTH.iter().flat_map(|&side| limbs.map(|bones| bones.map(|bone| node(model, bone(side))))).collect()
}

/// A poser that has brought a figure from its rest to `posture`.
fn posed<'a>(figure: &Figure, model: &'a Model, posture: &Posture) -> Poser<'a> {
    let mut poser = Poser::new(model, &Controls::default());
    for (joint, (translation, rotation)) in figure.joints.iter().zip(figure.local(posture)) {
        let node = named(model, &joint.name);
        let rest = model.nodes[node].rest;
        let (translation, rotation) = (translation - rest.translation, rest.rotation.inverse() * rotation);
        poser.set_offset(node, Transform { translation, rotation, ..Transform::IDENTITY });
    }
    poser
}

#[track_caller]
fn assert_alike(a: &[Affine3A], b: &[Affine3A], unit: f32) {
    for (node, (a, b)) in a.iter().zip(b).enumerate() {
        let is_alike = a.matrix3.abs_diff_eq(b.matrix3, 2e-3) && a.translation.distance(b.translation) < 2e-3 * unit;
        assert!(is_alike, "node {node}: {a} and {b}");
    }
}

#[test]
fn a_dragged_hand_or_foot_gets_there_and_its_joint_bends_only_the_right_way() {
    let mut random = Rng::with_seed(1);
    for (figure, model) in figures(&mut random) {
        let t_pose = posed(&figure, &model, &Posture::default());
        for (limb, axis) in limbs(&model).into_iter().zip([Vec3::NEG_Y, Vec3::X, Vec3::Y, Vec3::X]) {
            let least = if axis == Vec3::X { 0.999 } else { 0.49 };
            let axes = [0, 1].map(|bone| t_pose.matrices()[limb[bone]].inverse().transform_vector3(figure.turn * axis));
            let mut poser = Poser::new(&model, &Controls::default());
            for _ in 0..12 {
                let [root, joint, end] = limb.map(|node| at(&poser, node));
                let length = root.distance(joint) + joint.distance(end);
                let way = random_vector(&mut random).normalize() * length * (0.3 + 0.9 * random.f32());
                poser.drag(limb[2], root + way);
                let [_, joint, end] = limb.map(|node| at(&poser, node));
                assert!(end.distance(root + way.clamp_length_max(length)) < 1e-3 * length);
                let bend = (joint - root).normalize().cross((end - joint).normalize());
                let [above, axis] = [0, 1].map(|bone| poser.matrices()[limb[bone]].transform_vector3(axes[bone]));
                assert!(bend.distance(axis * bend.length()) < 0.02, "{bend} about {axis}");
                // A knee takes no twist, and an elbow up to 60°.
                assert!(above.dot(axis) > least, "{above} and {axis}");
            }
            let pose = poser.controls().pose.unwrap();
            assert!(pose.iter().all(|(node, offset)| limb.contains(node) && offset.translation == Vec3::ZERO));
        }
    }
}

#[test]
fn a_raised_arm_is_hardly_twisted_at_the_shoulder_however_often_it_is_dragged() {
    for (figure, model) in figures(&mut Rng::with_seed(6)).into_iter().step_by(3) {
        let mut poser = Poser::new(&model, &Controls::default());
        let arm @ [upper, _, hand] = limbs(&model)[0];
        let [root, joint, end] = arm.map(|node| at(&poser, node));
        let bone = poser.matrices()[upper].inverse().transform_vector3(joint - root).normalize();
        for way in [vec3(0.7, 0.1, 0.1), vec3(0.6, 0.5, 0.1), vec3(1.0, 0.7, 0.0)].repeat(3) {
            poser.drag(hand, root + figure.turn * way * root.distance(end));
            let turn = poser.offset(upper).rotation;
            let twist = 2.0 * (turn.xyz().dot(bone) / turn.w).atan().to_degrees();
            assert!(twist.abs() < 40.0, "{twist}° toward {way}");
        }
    }
}

#[test]
fn the_hips_leave_the_feet_standing_and_a_knee_swings_between_hip_and_ankle() {
    for (figure, model) in figures(&mut Rng::with_seed(2)) {
        let mut poser = posed(&figure, &model, &Posture::default());
        let (hips, [_, knee, foot]) = (node(&model, Bone::Hips), limbs(&model)[1]);
        let (before, way) = (poser.clone(), |way: Vec3| figure.turn * way * figure.unit);
        poser.drag(hips, at(&poser, hips) + way(vec3(0.05, -0.3, 0.0)));
        assert!(at(&poser, hips).distance(at(&before, hips) + way(vec3(0.05, -0.3, 0.0))) < 1e-4 * figure.unit);
        assert_alike(&[poser.matrices()[foot]], &[before.matrices()[foot]], figure.unit);
        let bent = at(&poser, knee);
        assert!((bent - at(&before, knee)).dot(way(Vec3::Z)) > 0.2 * figure.unit.powi(2));
        poser.drag(knee, bent + way(Vec3::X * 0.2));
        assert!((at(&poser, knee) - bent).dot(way(Vec3::X)) > 0.1 * figure.unit.powi(2));
        assert!(at(&poser, foot).distance(at(&before, foot)) < 1e-3 * figure.unit);
    }
}

#[test]
fn a_foot_that_hangs_from_the_root_and_a_stretched_limb_reach_too() {
    let mut figure = Figure::new().with_random_axes(&mut Rng::with_seed(3));
    let foot = figure.index("leftFoot");
    figure.joints[foot].parent = Some(0);
    let model = import::from_gltf_bytes("figure", &figure.character().glb()).unwrap();
    let ([arm, _, hand], [_, knee, foot]) = (limbs(&model)[0], limbs(&model)[1]);
    let mut poser = Poser::new(&model, &Controls::default());
    poser.change(arm, Transform { scale: vec3(1.3, 1.0, 0.9), ..Transform::IDENTITY });
    for (end, goal) in [(foot, vec3(0.2, 0.4, 0.2)), (hand, vec3(0.3, 1.2, 0.2))] {
        poser.drag(end, goal);
        assert!(at(&poser, end).distance(goal) < 2e-3, "{}", at(&poser, end));
    }
    assert!((at(&poser, knee).distance(at(&poser, foot)) - 0.42).abs() < 1e-3);
}

#[test]
fn a_mirrored_pose_is_the_mirror_image_and_mirrors_back() {
    let mut random = Rng::with_seed(4);
    for (figure, model) in figures(&mut random) {
        let other = |role: &str| {
            if role.contains("left") { role.replace("left", "right") } else { role.replace("right", "left") }
        };
        let turn =
            |joint: &crate::figure::Joint| (joint.role.clone(), Quat::from_scaled_axis(random_vector(&mut random)));
        let posture = Posture { turns: figure.joints.iter().map(turn).collect(), shift: vec3(0.3, -0.1, 0.2) };
        let flipped = |(role, turn): &(String, Quat)| (other(role), Quat::from_xyzw(turn.x, -turn.y, -turn.z, turn.w));
        let image = Posture { turns: posture.turns.iter().map(flipped).collect(), shift: vec3(-0.3, -0.1, 0.2) };
        let (original, mut poser) = (posed(&figure, &model, &posture), posed(&figure, &model, &posture));
        poser.mirror();
        assert_alike(poser.matrices(), posed(&figure, &model, &image).matrices(), figure.unit);
        poser.mirror();
        assert_alike(poser.matrices(), original.matrices(), figure.unit);

        poser.copy_side(Side::Left);
        let turns = posture.turns.iter().filter(|(role, _)| !role.starts_with("right"));
        let turns = turns.chain(image.turns.iter().filter(|(role, _)| role.starts_with("right"))).cloned().collect();
        assert_alike(poser.matrices(), posed(&figure, &model, &Posture { turns, ..posture }).matrices(), figure.unit);
    }
}

#[test]
fn a_figure_that_was_modelled_lopsided_mirrors_by_its_bones() {
    let mut figure = Figure::new();
    let places = figure.world(&lopsided());
    figure.joints.iter_mut().zip(places).for_each(|(joint, (at, _))| joint.at = at);
    let model = import::from_gltf_bytes("figure", &figure.character().glb()).unwrap();
    let rest = Poser::new(&model, &Controls::default());
    let mut poser = rest.clone();
    poser.mirror();
    for (own, other) in limbs(&model).concat().into_iter().zip(limbs(&model).concat().into_iter().cycle().skip(6)) {
        assert!(at(&poser, own).distance(at(&rest, other) * vec3(-1.0, 1.0, 1.0)) < 1e-3, "{}", model.nodes[own].name);
    }
    poser.mirror();
    assert_alike(poser.matrices(), rest.matrices(), 1.0);
}

#[test]
fn bones_with_no_humanoid_and_no_sides_in_their_names_mirror_by_their_places() {
    let mut random = Rng::with_seed(5);
    let mut figure = Figure::new().with_x_along_bones();
    figure.joints.iter_mut().enumerate().for_each(|(index, joint)| joint.name = format!("bone{index}"));
    let mut model = import::from_gltf_bytes("figure", &figure.character().glb()).unwrap();
    model.humanoid = None;
    let [left, right] =
        ["leftLowerArm", "rightLowerArm"].map(|role| named(&model, &figure.joints[figure.index(role)].name));
    let mut poser = Poser::new(&model, &Controls::default());
    let (translation, rotation) = (random_vector(&mut random), Quat::from_scaled_axis(random_vector(&mut random)));
    poser.change(left, Transform { translation, rotation, scale: vec3(2.0, 1.0, 1.0) });
    let before = model.posed_bounds(None, 0.0, &poser.controls().pose.unwrap());
    poser.mirror();
    let pose = poser.controls().pose.unwrap();
    let after = model.posed_bounds(None, 0.0, &pose);
    assert!(pose.keys().eq([&right]) && pose[&right].scale.abs_diff_eq(vec3(2.0, 1.0, 1.0), 1e-4), "{pose:?}");
    assert!(after.center().distance(before.center() * vec3(-1.0, 1.0, 1.0)) < 1e-4);
}

fn dancer(dance: Vmd) -> Model {
    playing(load("dancer.pmx", Mmd::dancer().with_sdef(3).pmx()).unwrap(), "dance.vmd", dance.bytes())
}

fn steps() -> Vmd {
    let dance = Vmd::default().shift("左足ＩＫ", 0, [0.5, 3.0, -2.0]).shift("センター", 0, [0.0, -1.0, 0.0]);
    dance.turn("腰", 0, Quat::from_rotation_y(0.4)).turn("左ひじ", 0, Quat::from_rotation_y(0.8))
}

#[test]
fn a_frame_of_a_clip_becomes_a_pose_that_looks_the_same_and_gives_way_to_the_clip_again() {
    for model in [import::mascot(), dancer(steps())] {
        for clip in &model.clips {
            let time = 0.37 * clip.duration;
            let mut poser = Poser::new(&model, &Controls::default());
            poser.take_frame(clip, time);
            let pose = model.appearance(&poser.controls()).pose;
            let [held, played] =
                [model.posed_positions(None, 0.0, &pose), model.posed_positions(Some(clip), time, &Pose::new())];
            let weights = model.morph_weights(Some(clip), time);
            let weight = |name: &String| poser.controls().morphs.get(name).copied().unwrap_or(0.0);
            assert!(
                model.morphs.iter().zip(&weights).all(|(morph, played)| (weight(&morph.name) - played).abs() < 2e-3)
            );
            let is_morphed = weights.iter().any(|&weight| weight != 0.0);
            assert!(is_morphed || held.iter().zip(played).all(|(a, b)| a.distance(b) < 1e-3), "{}", clip.name);
            if model.linkage.is_none() {
                assert_alike(poser.matrices(), &model.node_matrices(Some(clip), time, &Pose::new()), 1.0);
            }
            poser.yield_to(clip);
            assert_eq!(poser.controls(), Controls { pose: Some(Pose::new()), ..Controls::default() }, "{}", clip.name);
        }
    }
}

#[test]
fn an_mmd_leg_is_dragged_and_mirrored_with_its_copies_whoever_held_it() {
    let model = dancer(steps());
    let [foot, copy, other_copy, handle] = ["左足首", "左足首D", "右足首D", "左足ＩＫ"].map(|name| named(&model, name));
    let rest = Poser::new(&model, &Controls::default());
    let [mut by_ik, mut by_clip] = [rest.clone(), rest.clone()];
    by_ik.change(handle, Transform { translation: vec3(0.0, 0.2, 0.1), ..Transform::IDENTITY });
    assert!(at(&by_ik, copy).distance(at(&rest, copy) + vec3(0.0, 0.2, 0.1)) < 2e-3);
    by_clip.take_frame(&model.clips[0], 0.0);
    for mut poser in [rest.clone(), by_ik, by_clip] {
        for goal in [at(&poser, foot), at(&rest, foot) + vec3(0.1, 0.3, -0.1)] {
            if goal != at(&poser, foot) {
                poser.drag(foot, goal);
            }
            assert!(at(&poser, copy).distance(goal) < 2e-3 && !poser.controls().pose.unwrap().contains_key(&copy));
            let mut image = poser.clone();
            image.mirror();
            assert!(at(&image, other_copy).distance(goal * vec3(-1.0, 1.0, 1.0)) < 2e-3);
        }
    }
}

#[test]
fn helpers_are_told_by_their_names_and_by_what_moves_them() {
    let names = |model: &Model| {
        let nodes = model.nodes.iter().zip(import::helper_bones(model));
        Vec::from_iter(nodes.filter(|(node, is_helper)| *is_helper && !node.hidden).map(|(node, _)| node.name.clone()))
    };
    let mut figure = Figure::new();
    let tail = figure.index("tail2");
    figure.joints[tail].name = "adjustment arm left 01".into();
    assert_eq!(
        names(&import::from_gltf_bytes("figure", &figure.character().glb()).unwrap()),
        ["adjustment arm left 01", "skin"]
    );
    let helpers = names(&dancer(steps()));
    let is_helper = |name: &str| helpers.iter().any(|helper| helper == name);
    assert!(
        ["左腕捩", "左足D", "左足ＩＫ"].into_iter().all(is_helper) && !["左足", "センター"].into_iter().any(is_helper)
    );
}

#[test]
fn a_fist_closes_toward_the_palm_and_opens_again() {
    for (_, model) in figures(&mut Rng::with_seed(9)).into_iter().step_by(3) {
        for (side, other) in [Side::BOTH, [Side::Right, Side::Left]].map(Into::into) {
            let rest = Poser::new(&model, &Controls::default());
            let mut poser = rest.clone();
            let drop = |poser: &Poser, side, finger| {
                let [base, joint] = [0, 1].map(|link| at(poser, node(&model, Bone::Finger(side, finger, link))));
                (base - joint).normalize().y.asin().to_degrees()
            };
            poser.toggle_fist(side);
            // In a T-pose the palms face down.
            let [index, thumb] = [Finger::Index, Finger::Thumb].map(|finger| drop(&poser, side, finger));
            assert!((60.0..70.0).contains(&index) && thumb > 10.0, "{index} and {thumb} degrees");
            assert!(drop(&poser, other, Finger::Index).abs() < 0.1);
            poser.toggle_fist(side);
            assert_eq!(poser.controls().pose, rest.controls().pose);
        }
    }
}
