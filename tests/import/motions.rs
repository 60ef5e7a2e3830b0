//! Motions of every convention, on characters of every convention.

use super::{builder::*, fbx_writer::*, figure::*, *};
use glam::{Quat, vec3};
use inkhull::model::{Clip, Target};
use serde_json::json;
use std::f32::consts::{FRAC_PI_2, PI, TAU};

fn playing(character: &Figure, name: &str, motion: impl AsRef<[u8]>) -> Model {
    let mut model = character.character().load();
    import::load_motion(&Folder::new().put(name, motion), &mut model).unwrap();
    model
}

/// A joint's place in metres and its turn from the T-pose, as if the character faced +Z.
fn joint(model: &Model, figure: &Figure, role: &str, time: f32) -> (Vec3, Quat) {
    let joint = &figure.joints[figure.index(role)];
    let matrix = model.node_matrices(model.clips.last(), time, &Pose::new())[node(model, &joint.name)];
    let (_, rotation, at) = matrix.to_scale_rotation_translation();
    (figure.turn.inverse() * at / figure.unit, figure.turn.inverse() * rotation * joint.axes.inverse())
}

/// Whole turns are compared, so a twisted wrist or shoulder fails as a wrong direction does.
#[track_caller]
fn assert_dances(model: &Model, figure: &Figure, degrees: f32, what: &str) {
    let truth = Figure::new();
    for time in [0.0, 0.4, 1.3] {
        let expected = truth.world(&Posture::dance(time));
        for role in [
            "hips",
            "chest",
            "head",
            "leftUpperArm",
            "rightUpperArm",
            "leftHand",
            "rightHand",
            "leftIndexProximal",
            "rightUpperLeg",
            "leftLowerLeg",
            "leftFoot",
        ] {
            let off = joint(model, figure, role, time).1.angle_between(expected[truth.index(role)].1).to_degrees();
            assert!(off < degrees, "{what}: {role} is {off} degrees off at {time}");
        }
        let wrist = joint(model, figure, "leftHand", time).0;
        assert!(
            wrist.distance(expected[truth.index("leftHand")].0) < 0.01 * degrees,
            "{what}: the wrist is at {wrist}"
        );
    }
}

#[test]
fn any_rest_pose_axes_and_units_give_the_same_dance() {
    let mut random = fastrand::Rng::with_seed(2);
    let in_space = |turn, unit| Figure { turn, unit, ..Figure::new() };
    let z_up = Quat::from_rotation_x(FRAC_PI_2);
    let bent = Posture::arms_lowered(45.0).turn("LowerArm", [0.0, -35.0, 0.0]);
    let mixamo =
        in_space(Quat::IDENTITY, 100.0).named("mixamorig7:#", ["Left", "Right"], MIXAMO).with_random_axes(&mut random);
    let motions = [
        ("t.bvh", in_space(Quat::IDENTITY, 39.0).bvh(2.0, Posture::dance).into_bytes()),
        (
            "arms down.bvh",
            in_space(Quat::IDENTITY, 7.0).resting(Posture::arms_lowered(90.0)).bvh(2.0, Posture::dance).into_bytes(),
        ),
        ("z up.bvh", in_space(z_up, 10.0).resting(bent.clone()).bvh(2.0, Posture::dance).into_bytes()),
        ("back first.bvh", in_space(Quat::from_rotation_y(PI), 2.0).bvh(2.0, Posture::dance).into_bytes()),
        ("no pose.bvh", in_space(Quat::IDENTITY, 100.0).with_x_along_bones().bvh(2.0, Posture::dance).into_bytes()),
        ("no pose, z up.bvh", in_space(z_up, 100.0).with_x_along_bones().bvh(2.0, Posture::dance).into_bytes()),
        (
            "a.glb",
            in_space(Quat::from_rotation_y(PI), 0.5)
                .resting(bent.clone())
                .with_random_axes(&mut random)
                .gltf_motion(2.0, Posture::dance)
                .glb(),
        ),
        ("z up.glb", in_space(z_up, 2.0).gltf_motion(2.0, Posture::dance).glb()),
        ("mixamo.fbx", Fbx::mixamo(&mixamo, 2.0, Posture::dance).text().into_bytes()),
    ];
    let characters = [
        Figure::new(),
        in_space(Quat::from_rotation_y(PI), 3.0).resting(bent).with_random_axes(&mut random),
        // It rests in mid-dance, and only its skin knows the T-pose.
        Figure::new().resting(Posture::dance(0.3)).with_random_axes(&mut random),
    ];
    for (name, motion) in &motions {
        for (index, character) in characters.iter().enumerate() {
            let model = playing(character, name, motion);
            assert_eq!(Vec::from_iter(model.clips.iter().map(|clip| &*clip.name)), [name.rsplit_once('.').unwrap().0]);
            assert_dances(&model, character, 3.0, &format!("{name} on character {index}"));
        }
    }
}

#[test]
fn feet_that_hang_from_the_root_go_with_the_legs() {
    let mut character = Figure::new();
    for foot in ["leftFoot", "rightFoot"].map(|role| character.index(role)) {
        character.joints[foot].parent = Some(0);
    }
    let kick = |_| Posture::default().turn("leftUpperLeg", [-90.0, 0.0, 0.0]);
    let model = playing(&character, "kick.bvh", Figure { unit: 2.0, ..Figure::new() }.bvh(0.1, kick));
    assert_near(joint(&model, &character, "leftFoot", 0.0).0, [0.09, 0.92, 0.84]);
}

#[test]
fn a_twist_bone_beside_its_limb_goes_with_it() {
    let mut character = Figure::new();
    let (role, parent) = ("Bip01 L ForeTwist".to_owned(), Some(character.index("leftUpperArm")));
    character.joints.push(Joint {
        name: role.clone(),
        role: role.clone(),
        parent,
        at: vec3(0.59, 1.43, 0.0),
        axes: Quat::IDENTITY,
    });
    let model = playing(&character, "dance.bvh", Figure { unit: 2.0, ..Figure::new() }.bvh(1.0, Posture::dance));
    let at = |role| joint(&model, &character, role, 0.4).0;
    assert_near(at(&role), at("leftLowerArm").midpoint(at("leftHand")));
}

/// Sways and turns the hips over feet that stay where they are.
fn sway(time: f32) -> Posture {
    let (figure, wave) = (Figure::new(), (TAU * time).sin());
    let hips = Quat::from_rotation_y(0.3 * wave) * Quat::from_rotation_z(0.1 * wave);
    let mut posture = Posture { shift: vec3(0.1 * wave, -0.08, 0.0), turns: vec![("hips".into(), hips)] };
    for side in ["left", "right"] {
        let [thigh, foot] = ["UpperLeg", "Foot"].map(|bone| figure.index(&format!("{side}{bone}")));
        let reach = figure.joints[foot].at - figure.world(&posture)[thigh].0;
        let bend = (reach.length() / 0.84).acos();
        let upper = Quat::from_rotation_arc(Vec3::NEG_Y, reach.normalize()) * Quat::from_rotation_x(-bend);
        let knee = Quat::from_rotation_x(2.0 * bend);
        let turns = [("UpperLeg", hips.inverse() * upper), ("LowerLeg", knee), ("Foot", (upper * knee).inverse())];
        posture.turns.extend(turns.map(|(bone, turn)| (format!("{side}{bone}"), turn)));
    }
    posture
}

#[test]
fn planted_feet_neither_slide_nor_sink_on_a_short_character() {
    let character = Figure::new().stocky();
    let model = playing(&character, "sway.bvh", Figure::new().bvh(1.0, sway));
    let at = |role, time| joint(&model, &character, role, time).0;
    for time in (0..=30).map(|frame| frame as f32 / 30.0) {
        for foot in ["leftFoot", "rightFoot", "leftToes"] {
            assert_near(at(foot, time), at(foot, 0.0).with_y(character.joints[character.index(foot)].at.y));
        }
        assert!(at("leftLowerLeg", time).z > at("leftFoot", time).z, "the knee points forward");
    }
    let swing = at("hips", 0.25).x - at("hips", 0.75).x;
    assert!((swing - 0.4 * 0.2).abs() < 0.015, "the hips sway by {swing}");
}

#[test]
fn steps_are_scaled_and_can_be_kept_in_place() {
    let glide = |time: f32| Posture { shift: vec3(3.0, 0.0, 5.0 + time), ..Posture::default() };
    let character = Figure::new().stocky();
    let mut model = playing(&character, "glide.bvh", Figure::new().bvh(2.0, glide));
    assert_near(joint(&model, &character, "hips", 0.0).0, [0.0, 0.476, 0.0]);
    assert_near(joint(&model, &character, "hips", 2.0).0, [0.0, 0.476, 0.8]);

    let hop = |time: f32| Posture {
        shift: vec3(0.05 * (TAU * time).sin(), 0.3 * (PI * time).sin().abs(), time),
        ..Posture::default()
    };
    let character = Figure::new();
    model = playing(&character, "hop.glb", character.gltf_motion(2.0, hop).glb());
    model.clips.push(model.in_place(&model.clips[0]));
    for time in [0.0, 0.3, 1.2, 2.0] {
        let off = joint(&model, &character, "hips", time).0 - hop(time).shift.with_z(0.0);
        assert!(off.distance(vec3(0.0, 0.98, 0.0)) < 3e-3, "the hips are at {off}");
    }
}

#[test]
fn in_place_keeps_a_slow_sway_and_a_standing_start() {
    let character = Figure::new();
    let hips = |shift: fn(f32) -> Vec3, time| {
        let motion = character.gltf_motion(4.0, |time| Posture { shift: shift(time), ..Posture::default() });
        let mut model = playing(&character, "a.glb", motion.glb());
        model.clips.push(model.in_place(&model.clips[0]));
        joint(&model, &character, "hips", time).0
    };
    let lean = |time: f32| Vec3::X * 0.1 * (FRAC_PI_2 * time).sin();
    assert_near(hips(lean, 1.0), [0.1, 0.98, 0.0]);
    let sprint = |time: f32| Vec3::Z * 4.0 * (time - 2.0).max(0.0);
    [0.0, 0.2, 3.8, 4.0].into_iter().for_each(|time| assert_near(hips(sprint, time), [0.0, 0.98, 0.0]));
}

#[test]
fn a_clip_for_the_same_skeleton_plays_exactly_and_another_size_is_fitted() {
    let character = Figure::new().with_random_axes(&mut fastrand::Rng::with_seed(3));
    let renamed = character.clone().named("mixamorig1:#", ["Left", "Right"], MIXAMO);
    let leap = |time| Posture { shift: vec3(2.0, -0.5, 0.0), ..Posture::dance(time) };
    let model = playing(&character, "leap.glb", renamed.gltf_motion(1.0, leap).glb());
    for (expected, own) in character.world(&leap(0.4)).into_iter().zip(&character.joints) {
        assert_near(joint(&model, &character, &own.role, 0.4).0, expected.0);
    }
    let short = character.clone().stocky();
    let model = playing(&short, "dance.glb", renamed.gltf_motion(1.0, Posture::dance).glb());
    assert!((joint(&model, &short, "leftFoot", 0.4).0.y - 0.08).abs() < 2e-3);
    let wag = joint(&model, &short, "hips", 0.2).1.angle_between(joint(&model, &short, "tail1", 0.2).1);
    assert!((wag.to_degrees() - 38.0).abs() < 1.0, "a tail that both have wags by {wag}");
}

fn lamp(names: [&str; 2]) -> Gltf {
    let mut file = Gltf::default();
    file.add("nodes", json!({"name": names[0], "children": [1]}));
    file.add("nodes", json!({"name": names[1]}));
    file
}

#[test]
fn a_thing_plays_by_name_and_a_misfit_names_the_missing_bones() {
    let folder = Folder::new();
    let mut model = lamp(["base", "arm"]);
    model.json["nodes"][1]["children"] = json!([model.place(&Shape::quad(), json!({}))]);
    let mut model = model.load();
    let mut play = |names| {
        let mut motion = lamp(names);
        (0..2).for_each(|node| motion.animate(node, "translation", &[0.0, 1.0], &[[0.0; 3], [0.0, 2.0, 0.0]]));
        let path = folder.put("nod.glb", motion.glb());
        assert!(matches!(import::load(&path), Err(import::Error::OnlyMotion { .. })));
        import::load_motion(&path, &mut model)
    };
    assert_refused(play(["wing", "beak"]), &["nod.glb", "\"beak\", \"wing\""]);
    assert_eq!((play(["Base", "rig:arm"]).unwrap(), play(["base", "shade"]).unwrap()), (0, 1));
    assert_near(posed(&model, 0.5)[0], [0.0, 2.0, 0.0]);
    assert_warned(&model, "\"shade\"");
    let dance = folder.put("dance.bvh", Figure::new().bvh(0.1, Posture::dance));
    assert_refused(import::load_motion(&dance, &mut model), &["humanoid", "\"Head\""]);
    assert_eq!(model.clips.len(), 2);
}

#[test]
fn a_thing_plays_its_clips_from_a_file_with_other_units_and_axes() {
    let mut model = lamp(["base", "arm"]);
    model.json["nodes"][1]["translation"] = json!([0.0, 2.0, 0.0]);
    model.json["nodes"][1]["children"] = json!([model.place(&Shape::quad(), json!({}))]);
    let z_up = [("CoordAxis", 0.0), ("UpAxis", 2.0), ("FrontAxis", 1.0), ("FrontAxisSign", -1.0)];
    let z_up = z_up.map(|(name, value)| property(name, &[value])).concat();
    for (settings, pitch, rise) in [(String::new(), 0.0, [0.0, 100.0, 0.0]), (z_up, 90.0, [0.0, 0.0, 100.0])] {
        let mut file = Fbx::default();
        file.settings = settings;
        let base = file.add(["Model", "base", "LimbNode"], &properties(&[("Lcl Rotation", &[pitch, 0.0, 0.0])]), 0);
        let arm = file.add(["Model", "arm", "LimbNode"], &properties(&[("Lcl Translation", &[0.0, 200.0, 0.0])]), base);
        let take = file.take("rise", [0.0, 1.0]);
        file.animate(take, base, "Lcl Translation", &[(0.0, [0.0; 3]), (1.0, rise)]);
        file.animate(take, arm, "Lcl Translation", &[(0.0, [0.0, 200.0, 0.0]), (1.0, [100.0, 200.0, 0.0])]);
        let mut model = model.load();
        let rest = posed(&model, 0.0);
        import::load_motion(&Folder::new().put("rise.fbx", file.text()), &mut model).unwrap();
        for (now, rest) in posed(&model, 0.5).into_iter().zip(rest) {
            assert_near(now - rest, [0.5, 0.5, 0.0]);
        }
    }
}

#[test]
fn every_humanoid_can_take_the_built_in_clips_and_keeps_its_own() {
    let character = Figure::new().resting(Posture::arms_lowered(45.0));
    assert!(character.character().load().clips.is_empty());
    let mut model = playing(&character, "Walk.bvh", Figure::new().bvh(0.1, Posture::dance));
    import::add_built_in_clips(&mut model);
    assert_eq!(Vec::from_iter(model.clips.iter().map(|clip| &*clip.name)), ["Walk", "idle", "wave"]);
    let at = |role| joint(&model, &character, role, 0.0).0;
    assert!(at("rightHand").y > at("rightUpperArm").y && at("leftHand").y < 1.1, "it waves one hand");
    assert!(at("leftToes").y.abs() < 5e-3, "it stands on the floor");
}

#[test]
fn clips_play_together_and_the_shorter_repeats() {
    let clip = |seconds: f32, nodes: &[usize]| {
        let mut file = Gltf::of(&Shape::quad());
        file.add("nodes", json!({}));
        nodes.iter().for_each(|&node| file.animate(node, "translation", &[0.0, seconds], &[[0.0; 3], [1.0, 0.0, 0.0]]));
        file.load().clips.remove(0)
    };
    let both = Clip::together(&[&clip(4.0, &[0, 1]), &clip(1.0, &[1])]);
    assert_eq!(
        (both.duration, Vec::from_iter(both.tracks.iter().map(|track| track.target))),
        (4.0, [0, 1].map(Target::Translation).into())
    );
    assert_eq!(Vec::from_iter(both.tracks.iter().map(|track| track.sample(2.25).x)), [0.5625, 0.25]);
}

const ARM: &str = "HIERARCHY\nROOT upper arm\n{\nOFFSET 9 9 9\nCHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation\n\
    JOINT rig:hand\n{\nOFFSET 0 0 2\nCHANNELS 3 Xposition Yposition Zposition\nEnd Site\n{\nOFFSET 1 0 0\n}\n}\n}\n\
    MOTION\nFrames: 2\nFrame Time: .5\n0 0 0 0 0 0 0 0 0\n1 2 3 90 90 0 0 -0.000001 0\n";

#[test]
fn bvh_files_are_read_as_people_save_them() {
    let open = |text: &str| import::Motion::open(&Folder::new().put("a.bvh", text));
    let variants = [
        ARM.into(),
        format!("\u{feff}{}\u{1a}", ARM.replace('\n', " \r\n")),
        ARM.replace("\n{", "{")
            .replace(": ", ":")
            .replace("Frames:2", "frames : 7")
            .replace(".5", "0,5")
            .replace('\n', "\r"),
        format!("{ARM}\n1 2"),
    ];
    for text in variants {
        let motion = open(&text).unwrap();
        let rig = motion.rig().unwrap();
        assert_eq!((rig.clips[0].duration, &*rig.nodes[0].name, &*rig.nodes[1].name), (0.5, "upper arm", "rig:hand"));
        let posed = rig.node_matrices(rig.clips.first(), 0.5, &Pose::new());
        assert_near(posed[1].translation, [3.0, 2.0, 3.0]);
        assert_near(posed[2].translation, [3.0, 3.0, 3.0]);
    }
    assert_refused(open(&ARM.replace("Xrotation", "Wrotation")), &["a.bvh", "line 5", "Wrotation"]);
    assert_refused(open(&ARM.replace("}\nMOTION", "MOTION")), &["upper arm", "closing brace"]);
    assert_refused(open(&ARM.replace("90 90", "90 nan")), &["frame 2", "nan"]);
    let (header, frames) = ARM.split_at(ARM.find("Frame Time").unwrap());
    let (time, frames) = frames.split_once('\n').unwrap();
    let wrapped =
        Vec::from_iter(frames.split_whitespace()).chunks(3).map(|line| line.join(" ") + "\n").collect::<String>();
    let clips = |text: &str| open(text).unwrap().rig().unwrap().clips.clone();
    assert_eq!(clips(&format!("{header}{time}\n{wrapped}")), clips(ARM));
    assert_refused(open(&format!("{header}{time}\n1 2 3\n4 5 6\n")), &["frame 1 has 3 numbers"]);
    assert_refused(open(&ARM.replace("90 90", "90 90 90")), &["frame 2 has 10 numbers", "9 channels"]);
    assert_refused(open(&ARM.replace(".5", "0")), &["frame time"]);
    for length in 0..ARM.find("\n0 0").unwrap() {
        assert_refused(open(&ARM[..length]), &["a.bvh"]);
    }
    let endless = Figure::new().bvh(0.1, Posture::dance).replace("Time: 0.03", "Time: 99999.");
    let endless = import::load_motion(&Folder::new().put("a.bvh", endless), &mut import::mascot());
    assert_refused(endless, &["frames", "limit"]);
}
