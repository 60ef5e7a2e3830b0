//! VMD motions and VPD poses, on MMD's models and on others; and other motions on MMD's models.

use super::{
    figure::{Figure, Posture},
    mmd::vertex_at,
    mmd_writer::*,
    *,
};
use glam::{Quat, vec3};
use inkhull::model::Controls;

const HEEL: [f32; 3] = [1.0, 0.0, 0.3];

fn dancer() -> Model {
    load("a.pmx", Mmd::dancer().pmx()).unwrap()
}

fn place(model: &Model, name: &str, time: f32) -> Vec3 {
    model.node_matrices(model.clips.first(), time, &Pose::new())[node(model, name)].translation.into()
}

/// In one second the hips sink by three units, and the arm turns about itself.
fn squat() -> Vmd {
    let start = Vmd::default().shift("センター", 0, Vec3::ZERO).turn("左腕捩", 0, Quat::IDENTITY);
    start.shift("センター", 30, [0.0, -3.0, 0.0]).turn("左腕捩", 30, Quat::from_rotation_x(1.0))
}

#[test]
fn ik_keeps_the_feet_planted_until_it_is_switched_off() {
    let dance = Vmd { switches: vec![("左足ＩＫ", 20, false), ("左足ＩＫ", 25, true)], ..squat() };
    for bytes in [Mmd::dancer().pmx(), Mmd::dancer().pmd()] {
        let model = playing(load("a.pmx", bytes).unwrap(), "squat.vmd", dance.bytes());
        assert_eq!((&*model.clips[0].name, model.clips[0].duration), ("squat", 1.0));
        for time in [0.25, 0.6, 1.0] {
            // MMD's method nears its goal slowly where a leg is almost straight.
            assert!(posed(&model, time)[vertex_at(&model, HEEL)].distance(metres(HEEL)) < 0.01);
            assert!(place(&model, "左ひざD", time).z > 0.1);
        }
        assert_near(place(&model, "左足首D", 0.7), metres([1.0, 1.2 - 2.1, 0.0]));
        assert_near(place(&model, "右足首D", 0.7), metres([-1.0, 1.2, 0.0]));
    }
    // A bone with a fixed axis only twists.
    assert_near(place(&playing(dancer(), "a.vmd", dance.bytes()), "左手首", 1.0), metres([5.6, 9.2, 0.0]));
}

#[test]
fn each_channel_arrives_by_the_later_keys_curve_and_the_last_duplicate_counts() {
    let mut dance =
        Vmd::default().shift("センター", 60, [9.0; 3]).shift("センター", 60, [8.0; 3]).shift("センター", 30, [0.0; 3]);
    // At their middles, these are at x = 1/2 and y = 1/8, 7/8 and 1/2.
    dance.bones[1].4 = [[127, 0, 0, 0], [0, 127, 127, 127], STRAIGHT, STRAIGHT];
    let model = playing(dancer(), "a.vmd", dance.bytes());
    assert_near(place(&model, "センター", 0.5), metres([0.0, 8.0, 0.0]));
    assert_near(place(&model, "センター", 1.5), metres([1.0, 15.0, 4.0]));
}

#[test]
fn cut_names_match_and_append_bones_follow_in_their_order() {
    let mut file = Mmd::card(Material::default());
    let long = "とても長い名前の骨です";
    file.bone("後", "", Vec3::ZERO).append = Some((0x300, 2, -0.5));
    file.bones[1].layer = 1;
    file.bone("先", "", Vec3::ZERO).append = Some((0x300, 3, 2.0));
    file.bone(long, "", Vec3::ZERO);
    file.bone("端", "後", Vec3::X);
    file.morphs = vec![("とても長い名前の形です", Morph::Bone(3, Vec3::Y, Quat::IDENTITY))];
    let dance = Vmd::default().key(long, 0, Vec3::Z, Quat::from_rotation_z(0.5)).shift("無い", 0, Vec3::X);
    let dance = Vmd { morphs: vec![(file.morphs[0].0, 0, 3.0)], ..dance };
    let model = playing(load("a.pmx", file.pmx()).unwrap(), "a.vmd", dance.bytes());
    assert_near(place(&model, "端", 0.0), metres(vec3(0.0, -3.0, -1.0) + Quat::from_rotation_z(-0.5) * Vec3::X));
}

#[test]
fn another_humanoid_dances_with_its_ik_solved_and_its_face_mapped() {
    let dance = squat().shift("右足ＩＫ", 0, [0.0; 3]).shift("右足ＩＫ", 30, [0.0, 3.0, -3.0]);
    let dance = Vmd { morphs: vec![("あ", 0, 0.5), ("まばたき", 0, 0.25), ("笑い", 0, 0.5)], ..dance };
    let mut character = Figure::new().character().load();
    let named = |name: &str| inkhull::model::Morph { name: name.into(), ..Default::default() };
    character.morphs = ["Face.M_F00_Fcl_MTH_A", "eyeBlinkLeft", "eyeBlinkRight", "other"].map(named).into();
    let model = playing(character.clone(), "a.vmd", dance.bytes());
    assert_eq!(model.morph_weights(model.clips.first(), 0.5), [0.5, 0.75, 0.75, 0.0]);
    assert!(place(&model, "LeftFoot", 1.0).distance(place(&model, "LeftFoot", 0.0)) < 0.01);
    assert!((0.2..0.3).contains(&(place(&model, "Hips", 0.0).y - place(&model, "Hips", 1.0).y)));
    assert!(place(&model, "LeftLeg", 1.0).z > 0.2 && place(&model, "RightFoot", 1.0).y > 0.3);
    // A dance leaves the arms in the A-pose that it counts on.
    let arm = (place(&model, "RightHand", 0.0) - place(&model, "RightArm", 0.0)).normalize();
    assert!(arm.abs_diff_eq(vec3(-0.8, -0.6, 0.0), 0.02), "{arm}");

    let lips = playing(character, "a.vmd", Vmd { bones: Vec::new(), ..dance }.bytes());
    assert!(lips.clips[0].tracks.iter().all(|track| track.target.node().is_none()));
}

#[test]
fn the_mascot_and_a_face_of_bones_sing_and_blink() {
    let song = Vmd { morphs: vec![("お", 0, 1.0), ("ウィンク", 0, 1.0)], ..Vmd::default() }.bytes();
    let mascot = playing(import::mascot(), "a.vmd", &song);
    assert_eq!(mascot.morph_weights(mascot.clips.first(), 0.0), [0.0, 0.0, 0.8]);

    let mut character =
        Figure { turn: Quat::from_rotation_y(std::f32::consts::PI), ..Figure::new() }.character().load();
    let names = ["head jaw", "head eyelid left upper", "head eyelid right upper"];
    let parent = Some(node(&character, "Head"));
    character.nodes.extend(names.map(|name| inkhull::model::Node { name: name.into(), parent, ..Default::default() }));
    let model = playing(character, "a.vmd", song);
    let [rest, now] = [None, model.clips.first()].map(|clip| model.node_matrices(clip, 0.0, &Pose::new()));
    let drops =
        names.map(|name| node(&model, name)).map(|at| (now[at] * rest[at].inverse()).transform_vector3(Vec3::NEG_Z).y);
    assert_near(drops, [-0.16_f32.sin(), -0.5_f32.sin(), 0.0]);
}

#[test]
fn another_motion_moves_legs_that_are_skinned_to_copies() {
    let model = playing(dancer(), "a.bvh", Figure::new().bvh(2.0, Posture::dance));
    let plain = playing(Figure::new().character().load(), "a.bvh", Figure::new().bvh(2.0, Posture::dance));
    for time in [0.25, 0.5, 1.3] {
        let thigh = (place(&model, "左ひざD", time) - place(&model, "左足D", time)).normalize();
        let wanted = (place(&plain, "LeftLeg", time) - place(&plain, "LeftUpLeg", time)).normalize();
        assert!(thigh.angle_between(wanted) < 0.1, "{thigh} is not {wanted}");
        assert_near(place(&model, "左足首D", time), place(&model, "左足首", time));
        let [heel, toe] = [HEEL, [1.0, 0.0, -1.0]].map(|at| posed(&model, time)[vertex_at(&model, at)]);
        assert!(heel.y.abs() < 0.01 && toe.y.abs() < 0.01 && (heel.distance(toe) - 0.104).abs() < 1e-3);
    }
}

#[test]
fn a_vpd_pose_has_its_ik_solved_and_survives_saving() {
    let text = "Vocaloid Pose Data file\r\n\r\na.osm;\t// 親\r\n1;\r\n\r\nBone0{センター\r\n  0,-3,0;\t// trans\r\n  0,0,0,1;\r\n}\r\n";
    let (folder, model) = (Folder::new(), dancer());
    for bytes in [encoding_rs::SHIFT_JIS.encode(text).0.into_owned(), text.into()] {
        let path = folder.put("a.vpd", bytes);
        let pose = import::load_pose(&path, &model).unwrap();
        import::save_pose(&path.with_extension("pose"), &model, &pose).unwrap();
        for pose in [pose, import::load_pose(&path.with_extension("pose"), &model).unwrap()] {
            let pose = model.appearance(&Controls { pose: Some(pose), ..Controls::default() }).pose;
            let positions = model.posed_positions(None, 0.0, &pose);
            assert_near(positions[vertex_at(&model, HEEL)], metres(HEEL));
            assert_near(positions[vertex_at(&model, [0.0, 18.0, -1.0])], metres([0.0, 15.0, -1.0]));
        }
        let other = Figure::new().character().load();
        assert!(import::load_pose(&path, &other).unwrap()[&node(&other, "Hips")].translation.y < -0.2);
    }
    let broken = |text: &str| import::load_pose(&folder.put("b.vpd", text), &model);
    assert_refused(broken(&text.replace("-3", "x")), &["センター", "not a finite number"]);
    assert_refused(broken(&text.replace('}', "")), &["cut short"]);
}

#[test]
fn a_motion_that_cannot_play_says_why() {
    let play = |dance: &[u8]| {
        let mut model = load("a.pmx", Mmd::card(Material::default()).pmx()).unwrap();
        import::load_motion(&Folder::new().put("a.vmd", dance), &mut model)
    };
    let camera = Vmd { camera: vec![(0, -40.0, Vec3::ZERO, Vec3::ZERO, 30)], ..Vmd::default() };
    assert_refused(play(&camera.bytes()), &["only a camera"]);
    assert_refused(play(&Vmd::default().shift("尻尾", 0, Vec3::X).bytes()), &["none of the bones", "尻尾"]);
    assert_refused(play(&Vmd::default().shift("センター", 1 << 30, Vec3::X).bytes()), &["frames", "limit"]);
    assert_refused(play(&squat().bytes()[..300]), &["bone key 2", "cut short"]);
    assert_refused(play(b"hello"), &["not a VMD"]);
    assert!(play(&[squat().bytes(), vec![0, 0, 0, 0, 7, 7]].concat()).is_ok(), "a dance may end in rubbish");
}

fn with_morphs(names: &[&str]) -> Model {
    let morphs = names.iter().map(|&name| inkhull::model::Morph { name: name.into(), ..Default::default() }).collect();
    Model { morphs, ..Figure::new().character().load() }
}

#[test]
fn a_morph_plays_once_by_its_name_or_else_in_an_expression() {
    let song = Vmd { morphs: vec![("まばたき", 0, 0.25), ("笑い", 0, 0.5)], ..Vmd::default() }.bytes();
    let cases: [(&[&str], &[f32]); 4] = [
        (&["笑い", "blink"], &[0.5, 0.25]),
        (&["笑い", "まばたき"], &[0.5, 0.25]),
        (&["まばたき"], &[0.75]),
        (&["blink"], &[0.75]),
    ];
    for (names, wanted) in cases {
        let model = playing(with_morphs(names), "a.vmd", &song);
        assert_eq!(model.morph_weights(model.clips.first(), 0.0), wanted, "{names:?}");
    }
}

#[test]
fn a_file_for_the_face_leaves_the_body_alone_whatever_else_it_lists() {
    let face = Vmd { morphs: vec![("あ", 0, 1.0)], switches: vec![("左足ＩＫ", 0, true)], ..Vmd::default() };
    let face = face.turn("両目", 0, Quat::from_rotation_y(0.2)).turn("左腕", 9, -Quat::IDENTITY);
    let face = face.shift("センター", 0, Vec3::ZERO).shift("左足ＩＫ", 0, Vec3::ZERO);
    // Its IK bone rests off the ankle, so solving would bend the leg.
    let mut file = Mmd::dancer();
    let goal = file.index("左足ＩＫ");
    file.bones[goal].at.y += 0.5;
    for character in [with_morphs(&["あ"]), load("a.pmx", file.pmx()).unwrap()] {
        let moves_bones = |motion: &Vmd| {
            let model = playing(character.clone(), "a.vmd", motion.bytes());
            assert_eq!(model.morph_weights(model.clips.first(), 0.0)[0], 1.0);
            model.clips[0].tracks.iter().any(|track| track.target.node().is_some())
        };
        assert!(!moves_bones(&face) && moves_bones(&face.clone().shift("左足ＩＫ", 9, Vec3::Y)));
    }
}

#[test]
fn a_long_name_does_not_take_the_keys_of_another_that_it_starts_with() {
    let names = ["ハイライト消し", "ハイライト消し2", "ハイライト消し右", "ハイライト消し23"];
    let weights = |names: &[&'static str], keyed| {
        let morphs = names.iter().map(|&name| (name, Morph::Vertices(vec![(0, Vec3::X)]))).collect();
        let model = load("a.pmx", Mmd { morphs, ..Mmd::card(Material::default()) }.pmx()).unwrap();
        let model = playing(model, "a.vmd", Vmd { morphs: vec![(keyed, 0, 1.0)], ..Vmd::default() }.bytes());
        model.morph_weights(model.clips.first(), 0.0)
    };
    assert_eq!(weights(&names, names[0]), [1.0, 0.0, 0.0, 0.0]);
    assert_eq!(weights(&names, names[1]), [0.0, 1.0, 0.0, 0.0]);
    assert_eq!(weights(&names[2..3], names[0]), [1.0]);
}

#[test]
fn stray_keys_do_not_stop_a_dance() {
    let stray = squat().shift("無い", 99_999, Vec3::X).shift("遅い", 60_000, Vec3::X).shift("センター", 15, Vec3::NAN);
    let stray = Vmd { morphs: vec![("無い", u32::MAX, 1.0), ("あ", 5, f32::INFINITY)], ..stray };
    for character in [dancer(), with_morphs(&["あ"])] {
        let [clean, model] = [&squat(), &stray].map(|dance| playing(character.clone(), "a.vmd", dance.bytes()));
        assert_eq!(model.clips[0], clean.clips[0]);
        assert!(model.warnings.last().unwrap().contains("2 key(s)"), "{:?}", model.warnings);
    }
    let long = Vmd { morphs: vec![("own", 3000, 1.0)], ..squat() };
    assert_eq!(playing(with_morphs(&["own"]), "a.vmd", long.bytes()).clips[0].duration, 100.0);
}

/// Every bone of `file` swings, with a key every `step` frames.
fn swaying(file: &Mmd, frames: u32, step: usize) -> Vmd {
    let keys = (0..=frames).step_by(step).flat_map(|frame| (0..).zip(&file.bones).map(move |bone| (frame, bone)));
    keys.fold(Vmd::default(), |dance, (frame, (index, bone))| {
        dance.turn(&bone.name, frame, Quat::from_rotation_z((0.1 * frame as f32 + index as f32).sin()))
    })
}

/// A row of bones, with SDEF vertices between this many pairs of them.
fn row(bones: usize, pairs: usize) -> Mmd {
    let mut file = Mmd::default();
    for bone in 0..bones {
        file.bone(&bone.to_string(), if bone < 2 { "0" } else { "1" }, Vec3::X * bone as f32);
    }
    file.with_sdef(pairs)
}

fn keys(model: &Model) -> usize {
    model.clips[0].tracks.iter().map(|track| track.times.len()).sum()
}

#[test]
fn sdef_vertices_dance_as_they_are_posed_with_few_keys() {
    let file = row(4, 6);
    let model = playing(load("a.pmx", file.pmx()).unwrap(), "a.vmd", swaying(&file, 300, 60).bytes());
    let mut random = fastrand::Rng::with_seed(21);
    for time in (0..50).map(|_| 10.0 * random.f32()) {
        let of_bones = model.clips[0].tracks.iter().filter_map(|track| {
            let node = track.target.node().filter(|&node| !model.nodes[node].hidden)?;
            let rotation = Quat::from_vec4(track.sample(time));
            Some((node, inkhull::model::Transform { rotation, ..Default::default() }))
        });
        let pose = model.appearance(&Controls { pose: Some(of_bones.collect()), ..Controls::default() }).pose;
        for (found, wanted) in posed(&model, time).into_iter().zip(model.posed_positions(None, 0.0, &pose)) {
            assert!(found.distance(wanted) < 1e-3, "{found} is not {wanted} at {time}");
        }
    }
    assert!(keys(&model) < 18 * 2 * 600 / 8, "{}", keys(&model));
}

#[test]
fn the_most_sdef_joints_and_append_bones_still_dance_for_four_minutes() {
    let mut file = row(33, 512);
    let dance = swaying(&file, 7200, 8);
    for bone in 0..1200 {
        file.bone(&format!("copy {bone}"), "", Vec3::ZERO).append = Some((0x100, 1, 1.0));
    }
    let model = playing(load("a.pmx", file.pmx()).unwrap(), "a.vmd", dance.bytes());
    assert_eq!((model.nodes.len(), model.clips[0].duration), (33 + 1200 + 1536, 240.0));
    assert!((1 << 20..1 << 23).contains(&keys(&model)), "{}", keys(&model));
}
