//! The curves of FBX takes, as models and motions play them.

use super::{fbx_writer::*, *};

/// A second of three joints in a chain, with any keys on any of their properties, in up to three layers.
fn animated_at_random(random: &mut fastrand::Rng, inherit_types: &[f32]) -> Fbx {
    // With the middle and the size of their values.
    const KEYED: [(&str, [f32; 2]); 9] = [
        ("Lcl Translation", [0.0, 50.0]),
        ("Lcl Rotation", [0.0, 40.0]),
        ("Lcl Scaling", [1.0, 0.2]),
        ("PreRotation", [0.0, 90.0]),
        ("PostRotation", [0.0, 90.0]),
        ("RotationPivot", [0.0, 20.0]),
        ("RotationOffset", [0.0, 20.0]),
        ("ScalingPivot", [0.0, 20.0]),
        ("ScalingOffset", [0.0, 20.0]),
    ];
    // After the named ones: a step to the next key; automatic with a bias, clamped or weighted; TCB; and slopes.
    const FLAGS: [u32; 10] = [STEP, LINE, AUTO, WEIGHTED, 0x102, 0x108, 0x1108, 0x300_4108, 0x208, 0x408];
    const ENDS: [(char, i32); 9] =
        [('C', -1), ('K', -1), ('R', -1), ('R', 2), ('R', 0), ('M', -1), ('M', 1), ('A', -1), ('A', 2)];
    let (mut file, mut parent) = (Fbx::at_30_frames_a_second(), 0);
    file.square("a mesh; with {marks}: *", &[]);
    for name in ["a", "b", "c"] {
        let mut list = String::new();
        for (name, [middle, size]) in KEYED {
            let value = [0; 3].map(|_| middle + size * random.f32());
            list.extend([value, [value[0]; 3]].get(random.usize(..4)).map(|value| property(name, value)));
        }
        list += &property("RotationOrder", &[random.u8(..6).into()]);
        list += &property("RotationActive", &[f32::from(random.u8(..4) > 0)]);
        list += &property("InheritType", &[*random.choice(inherit_types).unwrap()]);
        parent = file.add(["Model", name, "LimbNode"], &format!("Properties70: {{\n{list}}}\n"), parent);
        file.models.push(parent);
    }
    let keying = |random: &mut fastrand::Rng| Keying {
        frames: random.i32(0..24)..=random.i32(24..54),
        gaps: 1..=*random.choice(&[1, 4, 12]).unwrap(),
        flags: if random.bool() { &FLAGS } else { std::slice::from_ref(random.choice(&FLAGS).unwrap()) },
        ends: if random.bool() { &ENDS } else { &[] },
    };
    let mut layer = file.take("take", [0.5, 1.5]);
    file.key_by_hand::<3>((layer, parent, KEYED[0].0), KEYED[0].1, &keying(random), random);
    for _ in 0..random.u8(1..=3) {
        for model in file.models.clone() {
            // Past a node's last property in a layer, `ufbx` 0.11 takes the next node's keys for its own.
            file.animate(layer, model, "Visibility", &[(0.0, [1.0])]);
            for (index, (name, values)) in KEYED.into_iter().enumerate() {
                if random.f32() < [0.4, 0.6, 0.2].get(index).copied().unwrap_or(0.05) {
                    file.key_by_hand::<3>((layer, model, name), values, &keying(random), random);
                }
            }
        }
        let [mode, turns, scales] = [3, 2, 2].map(|choices| [f32::from(random.u8(..choices))]);
        let weight = [*random.choice(&[40.0, 100.0]).unwrap()];
        layer = file.layer(&[
            ("BlendMode", &mode),
            ("RotationAccumulationMode", &turns),
            ("ScaleAccumulationMode", &scales),
            ("Weight", &weight),
        ]);
        if random.u8(..4) == 0 {
            file.key_by_hand::<1>((layer, layer, "Weight"), [50.0, 60.0], &keying(random), random);
        }
    }
    file
}

/// At these frames of its take, of which there are 30 a second.
fn assert_plays_as_ufbx_evaluates(text: &str, models: &[&Model], frames: impl Iterator<Item = f64>, label: &str) {
    let options = ufbx::LoadOpts { inherit_mode_handling: ufbx::InheritModeHandling::Compensate, ..Default::default() };
    let scene = ufbx::load_memory(text.as_bytes(), options).unwrap();
    let take = &scene.anim_stacks[0];
    let times = frames.map(|frame| (30.0 * take.time_begin + frame) / 30.0);
    // At other times, rounding decides on which side of a repeated step `ufbx` is.
    for time in times.filter(|time| (time * scene.metadata.ktime_second as f64).fract() == 0.0) {
        let evaluated = ufbx::evaluate_scene(&scene, &take.anim, time, Default::default()).unwrap();
        for model in models {
            let places = model.node_matrices(model.clips.first(), (time - take.time_begin) as f32, &Pose::new());
            for joint in evaluated.nodes.iter().filter(|node| !node.is_root && !node.is_scale_helper) {
                let ufbx::Matrix { m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23 } = joint.node_to_world;
                let expected = [m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23].map(|n| n as f32 / 100.0);
                let own = places[node(model, &joint.element.name)].to_cols_array();
                for (own, expected) in [(&own[..9], &expected[..9]), (&own[9..], &expected[9..])] {
                    let error = 3e-4 * expected.iter().fold(0.01_f32, |size, number| size.max(number.abs()));
                    let is_near = own.iter().zip(expected).all(|(a, b)| (a - b).abs() < error);
                    assert!(is_near, "{label}, {} at {time}: {own:?} for {expected:?}", joint.element.name);
                }
            }
        }
    }
}

#[test]
fn models_and_motions_play_as_ufbx_evaluates_them() {
    let folder = Folder::new();
    for seed in 0..100 {
        let ignores_scale = seed % 4 == 0;
        let inherit_types: &[f32] = if ignores_scale { &[0.0, 1.0, 2.0] } else { &[1.0] };
        let mut file = animated_at_random(&mut fastrand::Rng::with_seed(seed), inherit_types);
        let text = file.text();
        if !ignores_scale {
            // Only `ufbx` minds this, which shows that a motion's keys are not left to it. That would be slow.
            let lacks_attributes = ["KeyTime", "KeyValueFloat", "KeyAttrFlags"].map(|name| array(name, [4]));
            file.add(["AnimationCurve", "", ""], &lacks_attributes.concat(), 0);
        }
        let as_saved = format!("\u{feff}{}", file.text()).replace("KeyAttrFlags", ";Flags: {\"*\nKeyAttrFlags");
        let [ascii, binary] = [as_saved.replace('\n', " \r\n").into(), binary(&file.text().replace("{marks}: *", ""))]
            .map(|bytes: Vec<u8>| import::Motion::open(&folder.put("motion.fbx", bytes)).unwrap());
        let mut binary = binary.rig().unwrap().clone();
        binary.nodes.iter_mut().filter(|node| node.name.ends_with("with ")).for_each(|node| node.name += "{marks}: *");
        let model = import::load(&folder.put("model.fbx", &text)).unwrap();
        let (models, frames) = ([&model, ascii.rig().unwrap(), &binary], (0..=30).map(f64::from));
        assert_plays_as_ufbx_evaluates(&text, &models, frames, &format!("seed {seed}"));
    }
}

#[test]
fn between_frames_steps_stay_sharp_and_curves_stay_round() {
    let mut random = fastrand::Rng::with_seed(1);
    let steps = Keying { frames: 10..=17, gaps: 1..=3, flags: &[STEP, 0x102], ends: &[('R', -1), ('M', -1), ('A', 1)] };
    let curves = Keying { frames: 0..=30, gaps: 5..=5, flags: &[AUTO, LINE], ends: &[] };
    let orders = Keying { ends: &[], ..steps.clone() };
    for (keying, within) in [(&steps, [0.1, 0.9]), (&curves, [0.0, 0.5])] {
        let mut file = Fbx::at_30_frames_a_second();
        let ((joint, _), layer) = (file.square("joint", &[("RotationOrder", &[0.0])]), file.take("take", [0.0, 1.0]));
        file.key_by_hand::<3>((layer, joint, "Lcl Rotation"), [0.0, 60.0], keying, &mut random);
        if keying.flags[0] == STEP {
            file.key_by_hand::<1>((layer, joint, "RotationOrder"), [3.0, 2.9], &orders, &mut random);
        }
        let motion = import::Motion::open(&Folder::new().put("a.fbx", file.text())).unwrap();
        let frames = (0..30).flat_map(|frame| within.map(|share| f64::from(frame) + share));
        assert_plays_as_ufbx_evaluates(&file.text(), &[motion.rig().unwrap()], frames, "between frames");
    }
}

/// A file as a model, and as a motion's skeleton.
fn read_both_ways(text: &str) -> [Model; 2] {
    let motion = import::Motion::open(&Folder::new().put("a.fbx", text)).unwrap();
    [load("a.fbx", text).unwrap(), motion.rig().unwrap().clone()]
}

/// Where the first clip has the X axis of the node `joint`.
fn x_axis(model: &Model, time: f32) -> Vec3 {
    let places = model.node_matrices(model.clips.first(), time, &Pose::new());
    places[node(model, "joint")].transform_vector3(Vec3::X).normalize()
}

#[test]
fn a_jump_in_captured_angles_turns_the_short_way() {
    // Each turns by two degrees a frame, and jumps after its fifth key. One wraps round, and one passes the pole.
    let wraps = |frame: f32| [0.0, 0.0, (351.0 + 2.0 * frame) % 360.0 - 180.0];
    let flips =
        |frame: f32| if frame < 5.0 { [0.0, 81.0 + 2.0 * frame, 0.0] } else { [180.0, 99.0 - 2.0 * frame, 180.0] };
    let cases = [(wraps as fn(f32) -> [f32; 3], Vec3::Z, 171.0), (flips, Vec3::Y, 81.0)];
    for ((angles, axis, first), rate) in cases.into_iter().flat_map(|case| [(case, 30.0), (case, 12.0)]) {
        for start in [0.0, 4.5] {
            let mut file = Fbx::default();
            file.settings = property("TimeMode", &[3.0]);
            let ((joint, _), layer) = (file.square("joint", &[]), file.take("take", [start / rate, 9.0 / rate]));
            let keys = Vec::from_iter((0..10_u8).map(|frame| (f64::from(frame) / rate, angles(frame.into()))));
            file.animate(layer, joint, "Lcl Rotation", &keys);
            file.animate(layer, joint, "Lcl Scaling", &[(0.0, [1.0; 3]), (4.7 / rate, [2.0; 3]), (1.0, [1.0; 3])]);
            for model in read_both_ways(&file.text()) {
                for frames in (0..40).map(|tenths| f64::from(tenths) / 10.0 + 4.0 - start).filter(|&at| at >= 0.0) {
                    let turn = glam::Quat::from_axis_angle(axis, (first + 2.0 * (start + frames) as f32).to_radians());
                    assert_near(x_axis(&model, (frames / rate) as f32), turn * Vec3::X);
                }
            }
        }
    }
}

#[test]
fn a_quick_spin_that_is_keyed_by_hand_goes_the_long_way() {
    // A whole turn among slower keys, and a swing among keys that are all as far apart as its own.
    let spin = [(0.0, 0.0), (0.2, 0.0), (0.25, 360.0), (0.5, 360.0)].to_vec();
    let swing = Vec::from_iter((0..10).map(|key| (0.05 * f64::from(key), if key < 5 { 0.0 } else { 200.0 })));
    for (keys, degrees) in [(spin, 120.0_f32), (swing, 200.0 / 3.0)] {
        let mut file = Fbx::default();
        file.settings = property("TimeMode", &[3.0]);
        let ((joint, _), layer) = (file.square("joint", &[]), file.take("take", [0.0, 0.45]));
        file.animate(layer, joint, "Lcl Rotation", &Vec::from_iter(keys.iter().map(|&(at, z)| (at, [0.0, 0.0, z]))));
        // These give the joint a sample within the spin.
        file.animate(layer, joint, "Lcl Translation", &[(0.0, [0.0; 3]), (13.0 / 60.0, [1.0; 3]), (0.45, [0.0; 3])]);
        for model in read_both_ways(&file.text()) {
            assert_near(x_axis(&model, 13.0 / 60.0), glam::Quat::from_rotation_z(degrees.to_radians()) * Vec3::X);
        }
    }
}

#[test]
fn a_model_and_a_motion_agree_between_frames() {
    let mut file = Fbx::at_30_frames_a_second();
    let ((joint, _), layer) = (file.square("joint", &[]), file.take("take", [0.01, 0.1]));
    let frames = Keying { frames: 0..=3, gaps: 1..=1, flags: &[AUTO], ends: &[] };
    file.key_by_hand::<3>((layer, joint, "Lcl Rotation"), [0.0, 40.0], &frames, &mut fastrand::Rng::with_seed(1));
    let [model, motion] = read_both_ways(&file.text());
    assert_near(x_axis(&model, 0.0), x_axis(&motion, 0.0));
}

#[test]
fn a_model_and_a_motion_have_one_skeleton() {
    // The parent's scale, its key after the take's end, and whether the child's way of ignoring those takes a node.
    let cases = [
        ([2.0; 3], 2.0, false),
        ([0.005; 3], 0.005, true),
        ([100.0, 100.01, 100.0], 100.0, true),
        ([2.0; 3], 3.0, true),
    ];
    for (scale, later, has_helper) in cases {
        let mut file = Fbx::default();
        let ((parent, _), layer) = (file.square("parent", &[("Lcl Scaling", &scale)]), file.take("take", [0.0, 1.0]));
        file.add(["Model", "child", "LimbNode"], &properties(&[("InheritType", &[2.0])]), parent);
        file.animate(layer, parent, "Lcl Translation", &[(0.0, [0.0; 3]), (1.0, [1.0; 3])]);
        file.animate(layer, parent, "Lcl Scaling", &[(0.0, scale), (2.0, scale), (3.0, [later; 3])]);
        for model in read_both_ways(&file.text()) {
            assert_eq!(model.nodes.iter().any(|node| node.name == "parent scale"), has_helper, "{scale:?}, {later}");
        }
    }
}

#[test]
fn a_broken_angle_or_slope_spoils_no_other_key() {
    let mut file = Fbx::at_30_frames_a_second();
    let ((joint, _), layer) = (file.square("joint", &[]), file.take("take", [0.0, 2.0]));
    let keys = [(0.0, 90.0), (1.0, f32::NAN), (2.0, 180.0)].map(|(time, angle)| (time, [0.0, 0.0, angle]));
    file.animate(layer, joint, "Lcl Rotation", &keys);
    let cubic = file.text().replace(&array("KeyAttrFlags", [LINE]), &array("KeyAttrFlags", [0x108]));
    for model in [file.text(), cubic].iter().flat_map(|text| read_both_ways(text)) {
        for (time, axis) in [(0.0, Vec3::Y), (1.0, Vec3::X), (2.0, Vec3::NEG_X)] {
            assert_near(x_axis(&model, time), axis);
        }
    }
}

#[test]
fn blend_shapes_play_in_fbx_6_and_a_curve_without_times_is_dropped() {
    let text = r#"; FBX 6.1.0 project file
        FBXHeaderExtension: {
            FBXVersion: 6100
        }
        Objects: {
            Model: "Model::face", "Mesh" {
                Properties60: {
                    Property: "smile", "Number", "A+",0
                }
                Vertices: 0,0,0,100,0,0,0,100,0
                PolygonVertexIndex: 0,1,-3
                Shape: "smile" {
                    Indexes: 0
                    Vertices: 0,0,400
                }
            }
        }
        Connections: {
            Connect: "OO", "Model::face", "Model::Scene"
        }
        Takes: {
            Take: "grin" {
                Model: "Model::face" {
                    Channel: "smile" {
                        KeyCount: 2
                        Key: 0,0,L,46186158000,100,L
                    }
                }
            }
        }
    "#;
    for model in read_both_ways(text) {
        let [track] = &model.clips[0].tracks[..] else { panic!("one track is keyed") };
        assert_eq!((track.target, track.sample(0.25).x), (inkhull::model::Target::Morph(0), 0.25));
    }
    let timeless = text.replace("0,0,L,46186158000,", "-1.#IND,0,L,-1.#IND,");
    let clip = &load("a.fbx", timeless).unwrap().clips[0];
    assert_eq!((clip.duration, clip.tracks[0].sample(0.0).x), (0.0, 0.0));
}

#[test]
fn the_work_on_takes_is_bounded() {
    let with_take = |seconds: f64, keying: &Keying| {
        let mut file = Fbx::default();
        let ((node, _), layer) = (file.square("thing", &[]), file.take("all", [0.0, seconds]));
        file.key_by_hand::<3>((layer, node, "Lcl Rotation"), [0.0, 9.0], keying, &mut fastrand::Rng::with_seed(1));
        (file, layer)
    };
    let endless = Keying { frames: 0..=2, gaps: 1..=1, flags: &[LINE], ends: &[('R', -1)] };
    let path = Folder::new();
    let path = path.put("endless.fbx", with_take(1e8, &endless).0.text());
    assert_refused(import::load(&path), &["\"all\"", "keys", "limit"]);
    assert!(import::Motion::open(&path).is_err_and(|error| error.to_string().contains("limit")));
    assert_refused(load("long.fbx", with_take(3e4, &endless).0.text()), &["keys for one node", "limit"]);

    // Constant layers are worked out again whenever the order of angles changes.
    let (mut file, layer) = with_take(3000.0, &Keying { frames: 0..=0, ..endless.clone() });
    file.key_by_hand::<1>((layer, 1, "RotationOrder"), [3.0, 2.9], &endless, &mut fastrand::Rng::with_seed(1));
    for _ in 0..2000 {
        let layer = file.layer(&[]);
        file.animate(layer, 1, "Lcl Rotation", &[(0.0, [1.0; 3])]);
    }
    assert_refused(load("layers.fbx", file.text()), &["samples of curves", "limit"]);

    let slow = Keying { frames: 0..=1 << 28, gaps: 1 << 28..=1 << 28, flags: &[AUTO], ends: &[] };
    let model = load("slow.fbx", with_take(1e8, &slow).0.text()).unwrap();
    assert!((100..300).contains(&model.clips[0].tracks.iter().map(|track| track.times.len()).max().unwrap()));

    let (mut file, layer) = with_take(1.0, &slow);
    for _ in 0..3000 {
        let (value, stack) =
            (file.add(["AnimationCurveNode", "", ""], "", layer), file.add(["AnimationStack", "", ""], "", 0));
        file.link(value, 1, "Visibility");
        file.link(layer, stack, "");
    }
    assert_refused(load("many.fbx", file.text()), &["samples of curves", "limit"]);
}
