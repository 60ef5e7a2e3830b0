//! Finding the humanoid in skeletons of every convention.

use super::{builder::*, figure::*, *};
use glam::{Quat, vec3};
use inkhull::model::Bone;
use serde_json::json;
use std::{collections::BTreeMap, f32::consts::PI};

const XPS: &str = "root hips,spine lower,spine upper,head neck lower,head neck upper,arm @ shoulder 1,arm @ shoulder 2,\
    arm @ elbow,arm @ wrist,arm @ finger 1a,arm @ finger 1b,arm @ finger 2a,arm @ finger 2b,arm @ finger 3a,\
    arm @ finger 3b,leg @ thigh,leg @ knee,leg @ ankle,leg @ toes";

/// A pattern, the marks of the sides, and the names.
const CONVENTIONS: [(&str, [&str; 2], &str); 11] = [
    ("mixamorig7:#", ["Left", "Right"], MIXAMO),
    ("mixamorig#_0%", ["Left", "Right"], MIXAMO),
    ("#", ["left", "right"], XPS),
    ("#_0%", ["left", "right"], XPS),
    (
        "J_Bip_#_%",
        ["L", "R"],
        "C_Hips,C_Spine,C_Chest,C_Neck,C_Head,@_Shoulder,@_UpperArm,@_LowerArm,@_Hand,@_Thumb1,@_Thumb2,\
      @_Index1,@_Index2,@_Middle1,@_Middle2,@_UpperLeg,@_LowerLeg,@_Foot,@_ToeBase",
    ),
    (
        "DEF-#",
        ["L", "R"],
        "spine,spine.001,spine.002,spine.004,spine.006,shoulder.@,upper_arm.@,forearm.@,hand.@,thumb.01.@,\
      thumb.02.@,f_index.01.@,f_index.02.@,f_middle.01.@,f_middle.02.@,thigh.@,shin.@,foot.@,toe.@",
    ),
    (
        "#",
        ["l", "r"],
        "pelvis,spine_01,spine_02,neck_01,head,clavicle_@,upperarm_@,lowerarm_@,hand_@,thumb_01_@,thumb_02_@,\
      index_01_@,index_02_@,middle_01_@,middle_02_@,thigh_@,calf_@,foot_@,ball_@",
    ),
    (
        "Bip001 #",
        ["L", "R"],
        "Pelvis,Spine,Spine1,Neck,Head,@ Clavicle,@ UpperArm,@ Forearm,@ Hand,@ Finger0,@ Finger01,\
      @ Finger1,@ Finger11,@ Finger2,@ Finger21,@ Thigh,@ Calf,@ Foot,@ Toe0",
    ),
    (
        "#",
        ["左", "右"],
        "センター,上半身,上半身2,首,頭,@肩,@腕,@ひじ,@手首,@親指０,@親指１,@人指１,@人指２,@中指１,@中指２,@足,@ひざ,@足首,@つま先",
    ),
    (
        "#",
        ["l", "r"],
        "hip,abdomen,chest,neck,head,@Collar,@Shldr,@ForeArm,@Hand,@Thumb1,@Thumb2,@Index1,@Index2,@Mid1,@Mid2,\
      @Thigh,@Shin,@Foot,@Toe",
    ),
    ("bone%", ["", ""], MIXAMO),
];

#[track_caller]
fn assert_found(model: &Model, figure: &Figure) {
    let joints = figure.joints.iter().filter(|joint| joint.role.parse::<Bone>().is_ok());
    let expected: BTreeMap<_, _> = joints.map(|joint| (joint.role.clone(), &*joint.name)).collect();
    assert_eq!(BTreeMap::from_iter(model.bone_names()), expected);
}

#[test]
fn every_bone_has_its_own_name_and_place() {
    assert_eq!(Vec::from_iter(Bone::all().map(Bone::index)), Vec::from_iter(0..Bone::COUNT));
    assert!(Bone::all().is_sorted());
    assert!(Bone::all().all(|bone| bone.to_string().parse() == Ok(bone) && bone.parent() < Some(bone)));
}

#[test]
fn it_is_found_by_any_usual_names_or_by_none() {
    let mut random = fastrand::Rng::with_seed(1);
    for (pattern, sides, names) in CONVENTIONS {
        for (lowered, turn) in [(0.0, 0.0), (45.0, PI), (80.0, 0.5 * PI)] {
            let figure =
                Figure { turn: Quat::from_rotation_y(turn), unit: 100.0, ..Figure::new() }.named(pattern, sides, names);
            let figure = figure.resting(Posture::arms_lowered(lowered)).with_random_axes(&mut random);
            let model = figure.character().load();
            assert_found(&model, &figure);
            assert_near(model.humanoid.unwrap().forward, figure.turn * Vec3::Z);
        }
    }
}

#[test]
fn a_neck_whose_name_starts_with_head_is_not_the_head() {
    for neck_and_head in ["head neck 1,head neck 2", "head neck,head"] {
        let names = XPS.replace("head neck lower,head neck upper", neck_and_head);
        let figure = Figure::new().named("#", ["left", "right"], &names);
        assert_found(&figure.character().load(), &figure);
    }
}

#[test]
fn of_two_numbered_wrists_the_one_at_the_end_of_the_forearm_is_the_hand() {
    let mut figure = Figure::new().named("#", ["left", "right"], &XPS.replace("wrist", "wrist 2"));
    for side in ["left", "right"] {
        let [elbow, hand] = ["LowerArm", "Hand"].map(|bone| figure.index(&format!("{side}{bone}")));
        let (at, name) = (figure.joints[elbow].at.midpoint(figure.joints[hand].at), format!("arm {side} wrist 1"));
        figure.joints.iter_mut().flat_map(|joint| &mut joint.parent).for_each(|up| *up += usize::from(*up >= hand));
        figure.joints.insert(hand, Joint { role: "twist".into(), name, parent: Some(elbow), at, axes: Quat::IDENTITY });
        figure.joints[hand + 1].parent = Some(hand);
    }
    assert_found(&figure.character().load(), &figure);
}

#[test]
fn twist_and_helper_bones_are_passed_over() {
    let mut figure = Figure::new().named("#", ["left", "right"], XPS);
    for (name, parent, between) in [
        ("arm left shoulder 2 twist", "leftUpperArm", Some("leftLowerArm")),
        ("unused bip001 l forearm", "leftLowerArm", Some("leftHand")),
        ("leg left thigh root", "hips", Some("leftUpperLeg")),
        ("unused spine", "spine", Some("chest")),
        ("leg left knee pad", "leftUpperLeg", None),
        ("leg right knee ctr", "rightUpperLeg", None),
        ("arm left wrist weapon", "leftHand", None),
        ("head jaw", "head", None),
        ("leg left ankle ik", "hips", None),
    ] {
        let parent = figure.index(parent);
        let place = between.map_or(figure.joints.len(), |child| figure.index(child));
        figure
            .joints
            .iter_mut()
            .flat_map(|joint| &mut joint.parent)
            .for_each(|above| *above += usize::from(*above >= place));
        let at = figure.joints[parent].at + vec3(0.02, 0.0, 0.0);
        figure.joints.insert(
            place,
            Joint { role: name.into(), name: name.into(), parent: Some(parent), at, axes: Quat::IDENTITY },
        );
        figure.joints.get_mut(place + 1).into_iter().for_each(|child| child.parent = Some(place));
    }
    let xps = writer::encode(&figure.character().load(), writer::Variant::Text, "");
    assert_found(&load("a.mesh.ascii", xps).unwrap(), &figure);
}

#[test]
fn sides_that_are_named_as_the_viewer_sees_them_are_put_right() {
    let figure = Figure::new().named("#", ["Right", "Left"], MIXAMO);
    assert_found(&figure.character().load(), &figure);

    // The toes' skin stays, on bones that cannot be taken for them.
    let mut shod = figure.clone();
    ["leftToes", "rightToes"].into_iter().for_each(|toes| shod.joints[figure.index(toes)].name = "shoe tip".into());
    let humanoid = shod.character().load().humanoid.unwrap();
    assert_eq!((humanoid.forward, humanoid.bones.get(&"leftToes".parse().unwrap())), (Vec3::Z, None));
}

#[test]
fn an_animal_and_a_thing_are_no_humanoids() {
    let mut animal = Figure::new();
    let crawl = Posture::arms_lowered(0.0).turn("spine", [90.0, 0.0, 0.0]).turn("UpperArm", [0.0, -90.0, 0.0]);
    animal.world(&crawl).into_iter().zip(&mut animal.joints).for_each(|((at, _), joint)| joint.at = at);
    assert_eq!(animal.character().load().humanoid, None);
    assert_eq!(animal.named("bone%", ["", ""], MIXAMO).character().load().humanoid, None);
    assert_eq!(Gltf::of(&Shape::cube()).load().humanoid, None);
}

#[test]
fn a_file_beside_the_model_corrects_it() {
    let folder = Folder::new();
    let path = folder.put("a.glb", Figure::new().character().glb());
    let corrected = |text: &str| {
        folder.put("a.glb.bones.toml", text);
        import::load(&path)
    };
    let model = corrected("\u{feff}head = \"neck\"\r\nleftToes = \"\"\r\nupperChest = \"tail1\"").unwrap();
    let names = BTreeMap::from_iter(model.bone_names());
    assert_eq!(
        ["head", "neck", "leftToes", "upperChest", "spine"].map(|bone| names.get(bone).copied()),
        [Some("Neck"), None, None, Some("tail1"), Some("Spine")]
    );
    assert!(model.sources.iter().any(|source| source.ends_with("a.glb.bones.toml")));

    assert_refused(corrected("leftHnad = \"Head\""), &["a.glb.bones.toml", "leftHnad", "leftHand"]);
    assert_refused(corrected("head = \"Haed\""), &["Haed", "Head"]);
    assert_refused(corrected("head = \"Neck\"\nneck = \"Neck\""), &["two bones"]);
    assert_refused(corrected("hips = \"\""), &["hips"]);
    assert_refused(corrected("head = 3"), &["in quotes"]);
}

#[test]
fn any_tangle_of_bones_is_searched_and_played_without_fault() {
    let names: Vec<String> = Figure::new().joints.into_iter().map(|joint| joint.name).collect();
    let motion = Folder::new();
    let motion = import::Motion::open(&motion.put("a.bvh", Figure::new().bvh(0.1, Posture::dance))).unwrap();
    for seed in 0..200 {
        let (mut random, mut figure) = (fastrand::Rng::with_seed(seed), Figure::new());
        for _ in 0..random.usize(1..8) {
            let index = random.usize(1..figure.joints.len());
            let other = figure.joints[random.usize(..index)].at;
            match (random.u8(..3), &mut figure.joints[index]) {
                (0, joint) => joint.parent = Some(random.usize(..index)),
                (1, joint) => joint.name = random.choice(&names).unwrap().clone(),
                (_, joint) => joint.at = other,
            }
        }
        let mut file = figure.character();
        file.json["nodes"][0]["scale"] = json!([random.choice([1, 1, -1]), 1, 1]);
        let mut model = file.load();
        assert!(motion.add_to(&mut model).is_ok(), "seed {seed}");
        model.check().unwrap();
    }
}
