//! MikuMikuDance's models.

use super::{builder::png, mmd_writer::*, *};
use glam::Quat;
use inkhull::model::{Controls, MToonOutline, Transform};

/// The positions under a pose by hand and under morphs.
fn under(model: &Model, turns: &[(&str, Transform)], morphs: &[(&str, f32)]) -> Vec<Vec3> {
    let pose = Some(turns.iter().map(|&(name, offset)| (node(model, name), offset)).collect());
    let morphs = morphs.iter().map(|&(name, weight)| (name.into(), weight)).collect();
    let (look, mut model) = (model.appearance(&Controls { pose, morphs, ..Controls::default() }), model.clone());
    model.morphs.iter_mut().zip(look.morphs).for_each(|(morph, weight)| morph.weight = weight.unwrap_or(0.0));
    model.posed_positions(None, 0.0, &look.pose)
}

/// The vertex that rests at one of the file's points.
pub fn vertex_at(model: &Model, at: impl Into<Vec3>) -> usize {
    let at = metres(at);
    model.vertices.iter().position(|vertex| vertex.position.distance(at) < 1e-5).unwrap()
}

fn turned(rotation: Quat) -> Transform {
    Transform { rotation, ..Transform::IDENTITY }
}

#[test]
fn it_comes_in_metres_facing_z_in_every_layout() {
    let file = Mmd::dancer().with_skirt();
    let model = load("a.pmx", file.pmx()).unwrap();
    assert_near(model.vertices[vertex_at(&model, [0.0, 18.0, -1.0])].normal, Vec3::Z);
    let [a, b, c] = model.triangles[0].map(|corner| model.vertices[corner as usize].position);
    assert_near((b - a).cross(c - a).normalize(), Vec3::Z);
    assert_eq!(model.humanoid.as_ref().unwrap().forward, Vec3::Z);
    assert!(model.bone_names().any(|pair| pair == ("leftLowerLeg".into(), "左ひざ")));
    assert!(model.vertices.len() > 128, "indices of one byte must be read as unsigned");
    for bytes in [file.pmx_as(true, 1, 0), file.pmx_as(true, 4, 3), file.pmd()] {
        let other = load("no extension", bytes).unwrap();
        assert_eq!((&other.nodes, &other.triangles, &other.morphs), (&model.nodes, &model.triangles, &model.morphs));
        assert_eq!((posed(&other, 0.0), other.colliders.len()), (posed(&model, 0.0), 3));
        assert_eq!(other.springs.iter().map(|spring| spring.joints.len()).sum::<usize>(), 24);
    }
}

#[test]
fn textures_are_found_with_backslashes_in_any_case_and_shared_ramps_are_built_in() {
    let material =
        Material { texture: 0, sphere: (1, 2), toon: Err(1), edge: [1.0, 0.0, 0.0, 1.0, 2.0], ..Material::default() };
    let file = Mmd { textures: vec!["Tex\\顔.PNG", "光.spa", "unused.png"], ..Mmd::card(material) };
    let folder = Folder::new();
    folder.put("tex/顔.png", png(1, &[[9, 9, 9, 255]]));
    let sphere = folder.put("光.spa", png(1, &[[7; 4]]));
    #[cfg(target_os = "linux")]
    {
        let name: &std::ffi::OsStr = std::os::unix::ffi::OsStrExt::from_bytes(b"\x8c\xf5.spa");
        std::fs::rename(&sphere, sphere.with_file_name(name)).unwrap();
    }
    for (name, bytes) in [("a.pmx", file.pmx()), ("a.pmd", file.pmd())] {
        let model = import::load(&folder.put(name, bytes)).unwrap();
        let (material, look) = (&model.materials[0], model.materials[0].mtoon.as_ref().unwrap());
        let first_byte = |texture: Option<inkhull::model::Texture>| model.images[texture.unwrap().image].rgba[0];
        assert_eq!((first_byte(material.base_texture), first_byte(look.matcap_texture)), (9, 7));
        assert!(model.warnings.is_empty() && look.outline != MToonOutline::None, "{:?}", model.warnings);
    }
    assert_warned(&load("a.pmx", file.pmx()).unwrap(), "顔.PNG");
}

#[test]
fn a_32_bit_bmp_has_alpha() {
    let header = [0, 0, 54, 40, 1, 2, 32 << 16 | 1, 0, 0, 0, 0, 0, 0].map(u32::to_le_bytes);
    let folder = Folder::new();
    let path = folder.put(
        "a.pmx",
        Mmd { textures: vec!["a.bmp"], ..Mmd::card(Material { texture: 0, ..Material::default() }) }.pmx(),
    );
    for (stored, wanted) in [([10, 200], [200, 10]), ([0, 0], [255, 255])] {
        folder.put("a.bmp", [b"BM", header.as_flattened(), &[1, 2, 3, stored[0], 1, 2, 3, stored[1]]].concat());
        let rgba = import::load(&path).unwrap().images[0].rgba.clone();
        assert_eq!([rgba[3], rgba[7]], wanted);
    }
}

#[test]
fn morphs_of_vertices_bones_and_groups_add_up() {
    let mut file = Mmd::dancer();
    file.morphs.push(("背伸び", Morph::Bone(file.index("頭"), Vec3::Y * 2.0, Quat::IDENTITY)));
    file.morphs.push(("まとめ", Morph::Group(vec![(0, 0.5), (2, 2.0), (3, 1.0), (99, 1.0)])));
    let model = load("a.pmx", file.pmx()).unwrap();
    let chin = |morphs| under(&model, &[], morphs)[vertex_at(&model, [0.0, 18.0, -1.0])];
    assert_near(chin(&[("あ", 0.5)]), metres([0.0, 17.5, -1.0]));
    assert_near(chin(&[("背伸び", 0.5)]), metres([0.0, 19.0, -1.0]));
    assert_near(chin(&[("まとめ", 0.5), ("あ", 1.0)]), metres([0.0, 18.75, -1.0]));
}

#[test]
fn a_pose_by_hand_carries_the_dependent_bones_along() {
    let model = load("a.pmx", Mmd::dancer().pmx()).unwrap();
    let (knee, heel) = (vertex_at(&model, [1.0, 6.0, -0.2]), vertex_at(&model, [1.0, 0.0, 0.3]));
    let kick = turned(Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2));
    assert_near(under(&model, &[("左足", kick)], &[])[knee], metres([1.0, 10.7, -4.5]));
    let lifted = under(&model, &[("左足ＩＫ", Transform { translation: Vec3::Y * 0.2, ..Transform::IDENTITY })], &[]);
    assert_near(lifted[heel], metres([1.0, 2.5, 0.3]));
    assert!(lifted[knee].z > 0.2);
}

#[test]
fn sdef_vertices_follow_their_formula_and_do_not_collapse() {
    let mut file = Mmd::default();
    file.bone("a", "", Vec3::ZERO);
    file.bone("b", "a", Vec3::X * 4.0);
    let [center, first, second] = [4.0, 3.0, 5.0].map(|x| Vec3::X * x);
    let shares = [0.1, 0.25, 0.4, 0.5, 0.8];
    for (index, share) in shares.into_iter().enumerate() {
        let at = center + Quat::from_rotation_x(index as f32) * Vec3::Y;
        // Either bone may come first.
        let (bones, share, sdef) = match index % 2 {
            0 => ([0, 1], share, [center, first, second]),
            _ => ([1, 0], 1.0 - share, [center, second, first]),
        };
        file.square(Vertex { at, bones, share, sdef: Some(sdef), ..Vertex::default() }, 0.1);
    }
    let model = load("a.pmx", file.pmx()).unwrap();
    for turn in [Quat::from_rotation_x(2.6), Quat::from_rotation_z(2.0)] {
        let positions = under(&model, &[("b", turned(turn))], &[]);
        for (vertex, share) in file.vertices.iter().step_by(4).zip(shares) {
            let [at, center, first, second] = [vertex.at, center, first, second].map(metres);
            let [first, second] = [first, second].map(|point| (point - first.lerp(second, share)) / 2.0);
            let wanted = center + Quat::IDENTITY.slerp(turn, share) * (at - center) + first.lerp(turn * second, share);
            let off = positions[vertex_at(&model, vertex.at)].distance(wanted);
            assert!(off < 0.06 * 0.08, "{off} at a weight of {share}");
        }
    }
}

#[test]
fn broken_files_get_one_message() {
    let file = Mmd::dancer().with_skirt();
    let changed = |change: fn(&mut Mmd)| {
        let mut file = file.clone();
        change(&mut file);
        load("a.pmx", file.pmx())
    };
    assert_refused(changed(|file| file.materials[0].triangles[0][1] = 9999), &["material 0", "vertex 9999"]);
    assert_refused(changed(|file| file.vertices[2].bones[0] = 999), &["vertex 2", "joint 999"]);
    assert_refused(changed(|file| file.bones[0].parent = Some(2)), &["cycle"]);
    assert_refused(changed(|file| file.bones[3].at = Vec3::NAN), &["bone 3", "not finite"]);
    assert_refused(load("a.pmx", &file.pmx()[..900]), &["a.pmx", "cut short"]);
    assert_refused(load("a.pmx", [&b"PMX "[..], &3.0_f32.to_le_bytes(), &[8; 40]].concat()), &["PMX 3"]);
    assert_refused(load("a.pmd", "hello"), &["not a PMX or PMD"]);
    assert_refused(load("a.vmd", Vmd::default().bytes()), &["only motion"]);
}

#[test]
fn changed_bytes_never_break_the_readers() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(21));
    let dance = Vmd::default().shift("センター", 3, [0.0, -2.0, 0.0]).turn("左腕捩", 2, Quat::from_rotation_x(1.0));
    let dance = Vmd { morphs: vec![("あ", 1, 1.0)], switches: vec![("左足ＩＫ", 1, false)], ..dance }.bytes();
    let file = Mmd::dancer().with_skirt();
    let mut played = 0;
    for round in 0..300 {
        let [mut model, mut dance] = [if round % 2 == 0 { file.pmx() } else { file.pmd() }, dance.clone()];
        let bytes = if round % 3 == 0 { &mut dance } else { &mut model };
        for _ in 0..random.usize(1..6) {
            let at = random.usize(..bytes.len());
            bytes[at] = random.choice([0, 1, 0x7f, 0xff, random.clone().u8(..)]).unwrap();
        }
        if let Ok(mut model) = import::load(&folder.put("a.pmx", model)) {
            played += usize::from(import::load_motion(&folder.put("a.vmd", dance), &mut model).is_ok());
            model.check().unwrap();
        }
    }
    assert!((30..300).contains(&played), "{played}");
}
