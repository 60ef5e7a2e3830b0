//! `.pose` files, read, written and played.

use super::{builder::*, *};
use glam::{Affine3A, Quat, vec3};
use inkhull::model::Transform;
use serde_json::json;

fn pose(model: &Model, text: impl AsRef<[u8]>) -> Result<Pose, import::Error> {
    import::load_pose(&Folder::new().put("a.pose", text), model)
}

/// A bone under a turned, scaled and mirrored parent, and a namesake.
fn rig() -> Model {
    let mut file = Gltf::default();
    file.add(
        "nodes",
        json!({"name": "root", "children": [1], "rotation": Quat::from_rotation_x(1.0), "scale": [-2, 2, 2]}),
    );
    file.add(
        "nodes",
        json!({"name": "rig:arm", "children": [2], "rotation": Quat::from_rotation_z(0.7), "translation": [1, 2, 3]}),
    );
    file.place(&Shape::quad(), json!({"name": "rig:arm"}));
    file.load()
}

/// What `pose` does to the first `rig:arm`, in the model's axes.
fn change(model: &Model, pose: &Pose) -> Affine3A {
    let [rest, posed] = [&Pose::new(), pose].map(|pose| model.node_matrices(None, 0.0, pose)[1]);
    Affine3A { matrix3: posed.matrix3 * rest.matrix3.inverse(), translation: posed.translation - rest.translation }
}

#[test]
fn angles_turn_about_z_then_x_then_y_in_the_models_axes() {
    let model = rig();
    let change = |line: &str| change(&model, &pose(&model, line).unwrap());
    assert_near(change("rig:arm: 90 90 0").transform_vector3(Vec3::Y), Vec3::X);
    assert_near(change("RIG:ARM: 90 0 90").transform_vector3(Vec3::X), Vec3::Z);
    assert_near(change("other: 1 2 3\nrig:arm: 0 0 0 1 2 3").translation, [1.0, 2.0, 3.0]);
    assert_near(change("rig:arm: 0 0 0 0 0 0 3 3 3").transform_vector3(Vec3::X), Vec3::X * 3.0);
}

#[test]
fn a_pose_gives_the_same_however_it_was_saved() {
    let (model, text) = (rig(), "root: 1.5 -2.25 3 0.1 0 0 1 1 1\n// A remark\nrig:arm: 10.5 0 0\n");
    let expected = pose(&model, text).unwrap();
    assert_eq!(expected.len(), 2);
    xps::resaved(text).into_iter().for_each(|text| assert_eq!(pose(&model, text).unwrap(), expected));
}

#[test]
fn a_saved_pose_reads_back() {
    let (model, folder) = (rig(), Folder::new());
    let path = folder.put("saved.pose", "");
    let mut random = fastrand::Rng::with_seed(3);
    for round in 0..100 {
        let mut vector = || vec3(random.f32(), random.f32(), random.f32()) * 4.0 - 2.0;
        let mut offset =
            || Transform { translation: vector(), rotation: Quat::from_scaled_axis(vector()), scale: vector() };
        let mut saved = Pose::from([(round % 3, offset()), (2, offset())]);
        saved.extend(pose(&model, "root: 90 30 10").unwrap().into_iter().take(round % 2));
        import::save_pose(&path, &model, &saved).unwrap();
        let read = import::load_pose(&path, &model).unwrap();
        assert!(read.keys().eq(saved.keys()));
        assert!(read.values().zip(saved.values()).all(|(a, b)| a.matrix().abs_diff_eq(b.matrix(), 2e-3)), "{round}");
    }
    import::save_pose(&path, &model, &pose(&model, "rig:arm: 10 20 30").unwrap()).unwrap();
    let expected = "root: 0 0 0 0 0 0 1 1 1\r\nrig:arm: 10 20 30 0 0 0 1 1 1\r\nrig:arm: 0 0 0 0 0 0 1 1 1\r\n";
    assert_eq!(std::fs::read_to_string(path).unwrap(), expected);
}

#[test]
fn a_wrong_pose_is_refused_by_line() {
    let model = rig();
    for line in ["root: 1 2", "root: 1 2 x", "root: 1 2 NaN", "root: 1,2,3"] {
        assert_refused(pose(&model, format!("rig:arm: 0 0 0\n\n{line}")), &["a.pose", "line 3", line]);
    }
    assert_refused(load("a.pose", "root: 1 2 3"), &["needs a model"]);
    assert_refused(pose(&model, "tail: 1 2 3"), &["none of the model's bones"]);
}

#[test]
fn stray_lines_and_mostly_unknown_bones_give_warnings() {
    let model = rig();
    let expected = pose(&model, "root: 1 2 3").unwrap();
    for (more, words) in [
        ("tail: 1 2 3\n# ear: 1 2 3\n; a remark", &[][..]),
        ("my pose by X", &["a.pose", "line 1", "my pose by X"]),
        ("Author: X\n[Pose]\n4 5 6", &["line 1", "3 such lines"]),
        ("tail: 1 2 3\near: 1 2 3", &["2 of its 3 bones", "tail"]),
    ] {
        let folder = Folder::new();
        let path = folder.put("a.pose", format!("{more}\nroot: 1 2 3"));
        let (pose, warnings) = import::load_pose_and_warnings(&path, &model).unwrap();
        assert_eq!((&pose, warnings.len()), (&expected, words.len().min(1)));
        let mut played = model.clone();
        import::load_motion(folder.0.path(), &mut played).unwrap();
        assert_eq!(played.warnings, warnings);
        words.iter().for_each(|word| assert_warned(&played, word));
    }
}

#[test]
fn an_old_pose_has_a_line_for_each_bone_in_the_files_order() {
    let model = load("a.mesh.ascii", xps::TEXT).unwrap();
    let named = pose(&model, "arm #1: 10 20 30\nunused tip: 0 0 5 1 2 3").unwrap();
    assert_eq!(pose(&model, "A title\n10 20 30\n0 0 0\n0 0 5 1 2 3").unwrap(), named);
    assert_refused(pose(&model, "10 20 30\n0 0 0"), &["no names", "3 bones", "has 2"]);
}

#[test]
fn names_that_are_not_utf8_never_turn_another_bone() {
    let in_latin_1 = |text: &str| Vec::from_iter(text.chars().map(|letter| letter as u8));
    let text = xps::TEXT.replace("arm #1", "äö").replace("root ground", "öü").replace("unused tip", "Füße");
    let model = load("a.mesh.ascii", in_latin_1(&text)).unwrap();
    assert_warned(&model, "not UTF-8");
    assert_refused(pose(&model, in_latin_1("äö: 0 0 60")), &["not UTF-8"]);
    assert_refused(pose(&load("a.mesh.ascii", text).unwrap(), in_latin_1("äö: 0 0 60")), &["not UTF-8"]);
    assert!(pose(&model, in_latin_1("Füße: 0 0 60")).unwrap().keys().eq(&[2]));

    let folder = Folder::new();
    let (path, saved) = (folder.put("a.pose", ""), Transform { translation: Vec3::X, ..Transform::IDENTITY });
    import::save_pose(&path, &model, &Pose::from([(1, saved)])).unwrap();
    assert_eq!(import::load_pose(&path, &model).unwrap(), Pose::from([(1, saved)]));
}

#[test]
fn a_folder_of_poses_plays_in_the_order_of_their_numbers() {
    let (mut model, folder) = (rig(), Folder::new());
    model.pose = Some(pose(&model, "root: 1 2 3").unwrap());
    folder.put("dance/notes.txt", "");
    let dance = folder.0.path().join("dance");
    assert_refused(import::load_motion(&dance, &mut model), &["dance", "no .pose"]);
    assert!(model.pose.is_some() && model.clips.is_empty());
    let paths = [2, 9, 10]
        .map(|number| folder.put(&format!("dance/step {number}.pose"), format!("rig:arm: 0 {number} 0 {number} 0 0")));
    assert_eq!(import::load_motion(&dance, &mut model).unwrap(), 0);
    assert_eq!((&*model.clips[0].name, model.clips[0].duration, &model.pose), ("dance", 0.1, &None));
    for (frame, path) in paths.iter().enumerate() {
        let expected = model.posed_positions(None, 0.0, &import::load_pose(path, &model).unwrap());
        assert_near(posed(&model, frame as f32 / 30.0)[3], expected[3]);
    }
}
