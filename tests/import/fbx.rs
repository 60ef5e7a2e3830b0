//! FBX models.

use super::{
    builder::png,
    fbx_writer::*,
    figure::{Figure, Posture},
    *,
};
use base64::Engine;
use inkhull::model::{Alpha, Controls, Item};

fn far_corner(model: &Model, clip: Option<usize>, time: f32) -> Vec3 {
    model.posed_bounds(clip.map(|clip| &model.clips[clip]), time, &Pose::new()).max
}

#[test]
fn it_comes_in_metres_with_y_up_and_hidden_meshes_are_items() {
    let mut file = Fbx::default();
    file.square("shown", &[("GeometricTranslation", &[0.0, 0.0, 300.0])]);
    file.square("spare", &[("Visibility", &[0.0]), ("Lcl Scaling", &[9.0; 3])]);
    let model = load("a.fbx", file.text()).unwrap();
    assert_near(far_corner(&model, None, 0.0), [1.0, 1.0, 3.0]);
    assert_eq!((model.triangles.len(), &*model.items[0].name, model.items[0].shown), (4, "spare", false));
    let from_notepad = load("a.fbx", format!("\u{feff}{}", file.text().replace('\n', "\r\n"))).unwrap();
    assert_near(far_corner(&from_notepad, None, 0.0), [1.0, 1.0, 3.0]);

    let z_up =
        [("CoordAxis", 0.0), ("UpAxis", 2.0), ("FrontAxis", 1.0), ("FrontAxisSign", -1.0), ("UnitScaleFactor", 2.54)];
    file.settings = z_up.map(|(name, value)| property(name, &[value])).concat();
    assert_near(far_corner(&load("no extension", file.text()).unwrap(), None, 0.0), [2.54, 7.62, 0.0]);
}

#[test]
fn skins_morphs_and_takes_play() {
    let mut file = Fbx::default();
    let (_, geometry) = file.square("body", &[]);
    let bone = file.add(["Model", "bone", "LimbNode"], "", 0);
    let skin = file.add(["Deformer", "", "Skin"], "", geometry);
    let identity = glam::Mat4::IDENTITY.to_cols_array();
    let weights =
        [array("Indexes", [2]), array("Weights", [1]), array("Transform", identity), array("TransformLink", identity)];
    let cluster = file.add(["Deformer", "", "Cluster"], &weights.concat(), skin);
    file.link(bone, cluster, "");
    let shapes = file.add(["Deformer", "", "BlendShape"], "", geometry);
    let channel =
        file.add(["Deformer", "blendShape1.smile", "BlendShapeChannel"], &array("FullWeights", [100]), shapes);
    file.add(
        ["Geometry", "smile", "Shape"],
        &[array("Indexes", [0]), array("Vertices", [0, 0, 400])].concat(),
        channel,
    );
    file.take("Take 001", [0.0, 1.0]);
    let rise = file.take("rise", [2.0, 4.0]);
    file.animate(rise, bone, "Lcl Translation", &[(0.0, [0.0; 3]), (8.0, [0.0, 800.0, 0.0])]);
    let grin = file.take("grin", [0.0, 1.0]);
    file.animate(grin, channel, "DeformPercent", &[(0.0, [0.0]), (1.0, [100.0])]);

    let model = load("a.fbx", file.text()).unwrap();
    assert_eq!(
        Vec::from_iter(model.clips.iter().map(|clip| (&*clip.name, clip.duration))),
        [("rise", 2.0), ("grin", 1.0)]
    );
    assert_near(far_corner(&model, Some(0), 1.0), [1.0, 4.0, 0.0]);
    assert_near(model.posed_bounds(model.clips.first(), 1.0, &Pose::new()).min, Vec3::ZERO);
    assert_eq!(model.morphs[0].name, "smile");
    assert_near(far_corner(&model, Some(1), 0.5), [1.0, 1.0, 2.0]);
}

#[test]
fn a_blend_shape_passes_through_its_in_between_in_a_take_and_by_hand() {
    let mut file = Fbx::default();
    let (_, geometry) = file.square("face", &[]);
    let shapes = file.add(["Deformer", "", "BlendShape"], "", geometry);
    let channel = file.add(["Deformer", "blink", "BlendShapeChannel"], &array("FullWeights", [25, 100]), shapes);
    for (name, offset) in [("ajar", [400, 0, 0]), ("shut", [0, 0, 400])] {
        file.add(["Geometry", name, "Shape"], &[array("Indexes", [2]), array("Vertices", offset)].concat(), channel);
    }
    let take = file.take("blink", [0.0, 1.0]);
    file.animate(take, channel, "DeformPercent", &[(0.0, [0.0]), (1.0, [100.0])]);
    let model = load("a.fbx", file.text()).unwrap();
    for (time, corner) in
        [(0.125, [3.0, 1.0, 0.0]), (0.25, [5.0, 1.0, 0.0]), (0.625, [3.0, 1.0, 2.0]), (1.0, [1.0, 1.0, 4.0])]
    {
        assert_near(far_corner(&model, Some(0), time), corner);
    }
    let controls = Controls { morphs: [("blink".into(), 0.625)].into(), ..Controls::default() };
    assert_eq!(model.appearance(&controls).morphs, [Some(0.625), Some(0.5)]);
}

#[test]
fn a_take_shows_a_mesh_that_starts_hidden() {
    let mut file = Fbx::default();
    let [_, (sword, _)] =
        [("body", 1.0), ("sword", 0.0)].map(|(name, shown)| file.square(name, &[("Visibility", &[shown])]));
    let take = file.take("draw", [0.0, 2.0]);
    file.animate(take, sword, "Visibility", &[(0.9, [0.0]), (1.1, [1.0])]);
    let model = load("a.fbx", file.text()).unwrap();
    assert_eq!(model.items, [Item { name: "sword".into(), shown: true, shown_by: vec![0] }]);
    assert_eq!(Vec::from_iter(model.parts.iter().map(|part| part.item)), [None, Some(0)]);
    let [track] = &model.clips[0].tracks[..] else { panic!("one track is keyed") };
    assert_eq!([model.morphs[0].weight, track.sample(0.5).x, track.sample(1.5).x], [0.0, 0.0, 1.0]);
}

#[test]
fn a_mesh_counts_for_the_framing_only_in_a_take_that_shows_it() {
    let mut file = Fbx::default();
    file.square("body", &[]);
    let (effect, _) = file.square("effect", &[("Visibility", &[0.0]), ("Lcl Translation", &[900.0, 0.0, 0.0])]);
    let take = file.take("cast", [0.0, 2.0]);
    file.animate(take, effect, "Visibility", &[(0.9, [0.0]), (1.1, [1.0])]);
    let model = std::sync::Arc::new(load("a.fbx", file.text()).unwrap());
    let reach = |clip| inkhull::scene::Crowd::default().scene(&[(model.clone(), clip)]).bounds(&[]).size().x.round();
    assert_eq!([model.rest_bounds().size().x.round(), reach(None), reach(Some(0))], [1.0, 1.0, 10.0]);
}

#[test]
fn a_figure_that_a_take_brings_in_has_its_size_from_the_start() {
    let mut file = Fbx::default();
    file.square("orb", &[]);
    let take = file.take("enter", [0.0, 2.0]);
    for x in 1..=4 {
        let place = [100.0 * x as f32, 0.0, 0.0];
        let (part, _) = file.square("body", &[("Visibility", &[0.0]), ("Lcl Translation", &place)]);
        file.animate(take, part, "Visibility", &[(0.9, [0.0]), (1.1, [1.0])]);
    }
    assert_eq!(load("a.fbx", file.text()).unwrap().rest_bounds().size().x.round(), 5.0);

    file.square("wall", &[("Lcl Translation", &[-2000.0, 0.0, -300.0]), ("Lcl Scaling", &[40.0; 3])]);
    let model = load("a.fbx", file.text()).unwrap();
    assert!(model.scenery.contains(&true));
    assert_eq!(model.figure_bounds().size().x.round(), 5.0);
}

#[test]
fn a_held_pose_comes_before_the_default_take() {
    let mut file = Fbx::default();
    let (node, _) = file.square("body", &[]);
    for (name, height) in [("Take 001", 0.0), ("mixamo.com", 100.0)] {
        let take = file.take(name, [0.0, 1.0]);
        file.animate(take, node, "Lcl Translation", &[0.0, 1.0].map(|time| (time, [0.0, height, 0.0])));
    }
    let motion = import::Motion::open(&Folder::new().put("pose.fbx", file.text())).unwrap();
    let rig = motion.rig().unwrap();
    assert_eq!(rig.clips.len(), 1);
    assert_near(rig.node_matrices(rig.clips.first(), 0.0, &Pose::new())[super::node(rig, "body")].translation, Vec3::Y);
}

#[test]
fn a_vertex_keeps_eight_weights() {
    let mut file = Fbx::default();
    let (_, geometry) = file.square("body", &[]);
    let skin = file.add(["Deformer", "", "Skin"], "", geometry);
    let identity = glam::Mat4::IDENTITY.to_cols_array();
    for index in 0..8 {
        let place = properties(&[("Lcl Translation", &[0.0, 0.0, 100.0 * index as f32])]);
        let bone = file.add(["Model", &format!("bone {index}"), "LimbNode"], &place, 0);
        let weights = [
            array("Indexes", [2]),
            array("Weights", [0.125]),
            array("Transform", identity),
            array("TransformLink", identity),
        ];
        let cluster = file.add(["Deformer", "", "Cluster"], &weights.concat(), skin);
        file.link(bone, cluster, "");
    }
    assert_near(far_corner(&load("a.fbx", file.text()).unwrap(), None, 0.0), [1.0, 1.0, 3.5]);
}

fn textured(file: &mut Fbx, maps: &[(&str, &str, &[u8])]) {
    let (node, _) = file.square("body", &[]);
    let material = file.add(["Material", "skin", ""], &properties(&[("DiffuseColor", &[0.0; 3])]), node);
    for (map, path, embedded) in maps {
        let names = format!("FileName: \"{path}\"\nRelativeFilename: \"{path}\"\n");
        let texture = file.add(["Texture", "", ""], &names, 0);
        file.link(texture, material, map);
        if !embedded.is_empty() {
            let content = base64::engine::general_purpose::STANDARD.encode(embedded);
            file.add(["Video", "", "Clip"], &format!("{names}Content: ,\n\"{content}\"\n"), texture);
        }
    }
}

#[test]
fn textures_are_embedded_or_found_where_downloads_put_them() {
    let folder = Folder::new();
    folder.put("textures/Mask.png", png(2, &[[0, 0, 0, 255], [255; 4]]));
    let mut file = Fbx::default();
    let red = png(2, &[[255, 0, 0, 255]; 2]);
    textured(
        &mut file,
        &[("DiffuseColor", "../../tmp/skins/a.fbm/red.png", &red), ("TransparentColor", "C:\\art\\mask.psd", &[])],
    );
    textured(&mut file, &[("DiffuseColor", "lost.png", &[])]);
    let model = import::load(&folder.put("source/a.fbx", file.text())).unwrap();
    assert_eq!((model.images.len(), &model.images[0].rgba[..]), (1, &[255, 0, 0, 0, 255, 0, 0, 255][..]));
    assert_eq!(Vec::from_iter(model.materials.iter().map(|material| material.alpha)), [Alpha::BLEND, Alpha::Opaque]);
    assert!(
        model.materials.iter().all(|material| material.base_color == glam::Vec4::ONE),
        "a texture replaces the colour"
    );
    assert!(model.vertices.iter().all(|vertex| vertex.uv[0].y == 1.0 - vertex.position.y / 100.0));
    assert!(model.sources.iter().any(|source| source.ends_with("Mask.png")));
    assert_warned(&model, "lost.png");
}

#[test]
fn a_normal_map_is_read_and_a_height_map_is_not() {
    for (slot, is_read) in [("NormalMap", true), ("Bump", false)] {
        let mut file = Fbx::default();
        textured(&mut file, &[(slot, "a.png", &png(1, &[[200, 128, 230, 255]]))]);
        assert_eq!(load("a.fbx", file.text()).unwrap().materials[0].normal_texture.is_some(), is_read);
    }
}

#[test]
fn opacity_is_read_as_each_exporter_means_it() {
    let (factor, color) = ("TransparencyFactor", "TransparentColor");
    let cases: [(&Properties, f32); 4] = [
        (&[(factor, &[1.0]), (color, &[0.0; 3])], 1.0),
        (&[(factor, &[1.0]), (color, &[1.0; 3]), ("Opacity", &[1.0])], 1.0),
        (&[(factor, &[1.0]), (color, &[0.25; 3])], 0.75),
        (&[(factor, &[0.5]), (color, &[0.1; 3]), ("Opacity", &[0.5])], 0.5),
    ];
    for (list, expected) in cases {
        let mut file = Fbx::default();
        let (node, _) = file.square("glass", &[]);
        file.add(["Material", "glass", ""], &format!("ShadingModel: \"phong\"\n{}", properties(list)), node);
        assert_eq!(load("a.fbx", file.text()).unwrap().materials[0].base_color.w, expected, "{list:?}");
    }
}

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

#[test]
fn changed_bytes_never_break_the_readers_of_motions() {
    let (folder, figure, character) = (Folder::new(), Figure::new(), Figure::new().stocky().character().load());
    let mut model = Fbx::mixamo(&figure, 0.1, Posture::dance);
    textured(&mut model, &[("DiffuseColor", "a.png", &png(1, &[[9; 4]]))]);
    let mut random = fastrand::Rng::with_seed(4);
    let dense = binary(&Fbx::capture(&figure, 0.1, Posture::dance, true).text());
    let bvh = figure.bvh(0.1, Posture::dance);
    let layer = model.layer(&[]);
    let by_hand = Keying { frames: 0..=2, gaps: 1..=2, flags: &[STEP, AUTO, WEIGHTED], ends: &[('M', -1), ('K', -1)] };
    for joint in model.models.clone() {
        model.key_by_hand::<3>((layer, joint, "Lcl Rotation"), [0.0, 9.0], &by_hand, &mut random);
    }
    for (name, text) in [("a.fbx", model.text().into_bytes()), ("b.fbx", dense), ("a.bvh", bvh.into_bytes())] {
        let mut played = 0;
        for _ in 0..150 {
            let mut bytes = text.clone();
            for _ in 0..3 {
                bytes[random.usize(..text.len())] = *random.choice(b"0123456789e-,{} \n").unwrap();
            }
            let (path, mut character) = (folder.put(name, bytes), character.clone());
            import::load(&path).iter().for_each(|model| model.check().unwrap());
            played += usize::from(import::load_motion(&path, &mut character).is_ok());
            character.check().unwrap();
        }
        assert!((10..150).contains(&played), "{played} of the changed {name} play");
    }
}

#[test]
fn broken_files_are_refused_and_a_folder_prefers_another_format() {
    assert_refused(load("a.fbx", "hello"), &["a.fbx", "FBX"]);
    assert_refused(load("a.fbx", b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0\x01"), &["a.fbx", "cut short"]);
    assert_refused(load("a.fbx", Fbx::default().text()), &["no triangles"]);
    let (folder, mut file) = (Folder::new(), Fbx::default());
    file.square("body", &[]);
    folder.put("source.fbx", file.text());
    assert_eq!(import::load(folder.0.path()).unwrap().name, "source");
    folder.put("hero.glb", builder::Gltf::of(&builder::Shape::quad()).glb());
    assert_eq!(import::load(folder.0.path()).unwrap().name, "hero");
}
