//! XPS models, binary and text.

use super::{
    builder::Shape,
    writer::{VARIANTS, Variant, encode, save},
    *,
};
use glam::{Affine3A, Vec4, vec2, vec3};
use inkhull::{import::Slices, model::*};

/// A child before its parent, a bone that is its own parent, and one triangle, clockwise seen from +Z.
pub const TEXT: &str = "3 # bones
arm #1
1 # parent index
1.5 2 0 0 0 0 1
root ground
-1
0 0.5 0
unused tip
2
0 0 0
1 # meshes
7_long_hair_0.1_0_0
2 # uv layers
2 # textures
C:\\Models\\Hair.PNG
1 # uv layer index
bump.png
0
3 # vertices
0 0 0
0 0 1
255 128 0 51
9 9
0.25 1E-07
0 1
1.5 0.5
0 1 0
NaN -1.#IND 1.#QNAN
255 255 255
9 9
0 1
1 -1 900 0
0 0 0 0
1 0 0
0 0 1
255 255 255 255
9 9
1 0
2 1 0 2 1
0.1 0.1 0.6 0.1 0.1
2 # faces
0 1 2 0
1 2
";

#[test]
fn a_text_model_is_read_with_all_its_oddities() {
    let folder = Folder::new();
    folder.put("hair.png", builder::png(1, &[[1, 2, 3, 4]]));
    let model = import::load(&folder.put("Lara.mesh.ascii", TEXT)).unwrap();
    assert_eq!((model.name.as_str(), model.warnings.len(), model.sources.len()), ("Lara", 0, 2));
    let bones: Vec<_> = model.nodes.iter().map(|node| (node.name.as_str(), node.parent, node.hidden)).collect();
    assert_eq!(bones, [("root ground", None, false), ("arm #1", Some(0), false), ("unused tip", None, true)]);
    assert_eq!(model.nodes[1].rest.translation, vec3(1.5, 1.5, 0.0));
    assert_eq!(model.triangles, [[0, 2, 1]; 2]);
    assert_eq!(posed(&model, 0.0), [Vec3::ZERO, Vec3::Y, Vec3::X]);
    let [first, second, third] = model.vertices[..] else { panic!() };
    assert!(first.color.abs_diff_eq(Vec4::new(1.0, 0.216, 0.0, 0.2), 1e-3));
    assert_eq!((first.uv[0], first.weights), (vec2(0.25, 1e-7), Vec4::new(0.75, 0.25, 0.0, 0.0)));
    assert_eq!((second.normal, second.color, second.joints[0], second.weights), (Vec3::Z, Vec4::ONE, 1, Vec4::X));
    assert_near(third.weights.truncate(), [0.6, 0.2, 0.2]);
    let material = &model.materials[0];
    assert_eq!((material.name.as_str(), material.two_sided), ("long_hair", true));
    assert_eq!(material.alpha, Alpha::BLEND);
    assert_eq!(*model.images[0].rgba, [1, 2, 3, 4]);
}

/// The same text as other systems and editors save it.
pub fn resaved(text: &str) -> Vec<Vec<u8>> {
    let numeric = |change: fn(&str) -> String| {
        let line = |line: &str| match line.rsplit_once(": ") {
            Some((name, numbers)) => format!("{name}:{}\n", change(numbers)),
            None if line.contains(['_', '#']) || line.starts_with(char::is_alphabetic) => format!("{line}\n"),
            None => change(line) + "\n",
        };
        text.lines().map(line).collect::<String>().into_bytes()
    };
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    vec![
        format!("\u{feff}{text}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.replace('\n', " \n\n\t").into(),
        text.trim_end().into(),
        numeric(|numbers| numbers.replace(' ', "\t")),
        numeric(|numbers| numbers.replace(' ', "\u{a0}")),
        numeric(|numbers| numbers.replace('.', ",")),
    ]
}

#[test]
fn text_gives_the_same_however_it_was_saved() {
    let expected = load("a.mesh.ascii", TEXT).unwrap();
    assert_warned(&expected, "Hair.PNG");
    for text in resaved(TEXT) {
        let model = load("a.mesh.ascii", text).unwrap();
        assert_eq!((&model.vertices, &model.nodes), (&expected.vertices, &expected.nodes));
        assert_eq!((&model.triangles, &model.materials), (&expected.triangles, &expected.materials));
    }
}

#[test]
fn names_give_groups_and_items() {
    let named = |name: &str| load("a.mesh.ascii", TEXT.replace("7_long_hair_0.1_0_0", name)).unwrap();
    for (stored, name, opaque, unlit, item) in [
        ("body", "body", true, false, None),
        ("24_arm_2_1_1_0", "arm_2", true, false, None),
        ("10_eye", "eye", true, true, None),
        ("21_glow_0,5", "glow", false, true, None),
        ("25_-hat.brim_0.1", "hat.brim", false, false, Some(("hat", false))),
        ("24_-hat_0.1_0_0_head_head neck upper", "hat", true, false, Some(("hat", false))),
        ("24_-hat_2_0.1_0_0_head_1", "hat_2", true, false, Some(("hat_2", false))),
        ("24_+hat_0.1_head", "hat", true, false, Some(("hat", true))),
        ("24_+hair_1.0_0.0_0.0.001", "hair", true, false, Some(("hair", true))),
        ("5_arm_2_left", "arm_2_left", true, false, None),
        ("7_hair_0.1_", "hair", false, false, None),
        ("+belt", "belt", true, false, Some(("belt", true))),
    ] {
        let model = named(stored);
        let material = &model.materials[0];
        assert_eq!((&*material.name, material.alpha == Alpha::Opaque, material.unlit), (name, opaque, unlit));
        assert_eq!(model.items.first().map(|item| (&*item.name, item.shown)), item);
        assert_eq!(model.vertices[0].color.w == 1.0, opaque);
    }
    let hat = named("5_-hat");
    let worn = Controls { items: [("hat".into(), true)].into(), ..Controls::default() };
    assert_eq!([hat.appearance(&Controls::default()).shown, hat.appearance(&worn).shown], [[false], [true]]);
}

/// A model with one bone, and a triangle for each mesh's name and textures. UV layer `n` lies at `n`.
fn triangles(bone: &str, meshes: &[(&str, &[(&str, usize)])]) -> String {
    let vertex = |position| format!("{position}\n0 0 1\n255 255 255 255\n0 0\n1 1\n2 2\n0\n1\n");
    let vertices = ["0 0 0", "0 1 0", "1 0 0"].map(vertex).concat();
    let mesh = |(name, textures): &(&str, &[(&str, usize)])| {
        let paths: String = textures.iter().map(|(path, layer)| format!("{path}\n{layer}\n")).collect();
        format!("{name}\n3\n{}\n{paths}3\n{vertices}1\n0 1 2\n", textures.len())
    };
    format!("1\n{bone}\n-1\n0 0 0\n{}\n{}", meshes.len(), meshes.iter().map(mesh).collect::<String>())
}

#[test]
fn an_item_is_switched_by_its_name_or_its_groups_and_the_closest_wins() {
    let names = ["5_+Gear|Weapons|Sword.blade", "5_-Gear|Weapons|Shield", "5_+Gear|Hat"];
    let model = load("a.mesh.ascii", triangles("root", &names.map(|name| (name, &[][..])))).unwrap();
    let shown = |switches: &[(&str, bool)]| {
        let items = switches.iter().map(|&(name, shown)| (name.into(), shown)).collect();
        model.appearance(&Controls { items, ..Controls::default() }).shown
    };
    assert_eq!(shown(&[]), [true, false, true]);
    assert_eq!(shown(&[("Weapons", false)]), [false, false, true]);
    assert_eq!(shown(&[("Gear|Weapons", true)]), [true; 3]);
    assert_eq!(shown(&[("Gear|Weapons|Sword", false)]), [false, false, true]);
    assert_eq!(shown(&[("Gear", false), ("Shield", true)]), [false, true, false]);
}

#[test]
fn groups_give_lightmaps_and_emission_maps_and_every_texture_is_a_source() {
    let folder = Folder::new();
    let names = ["0.png", "1.png", "2.png", "3.png"];
    names.iter().for_each(|name| _ = folder.put(name, builder::png(1, &[[9; 4]])));
    folder.put("white.png", builder::png(1, &[[255, 255, 255, 0]]));
    let open = |name, textures: &[(&str, usize)]| {
        import::load(&folder.put("a.mesh.ascii", triangles("root", &[(name, textures)]))).unwrap()
    };
    for (name, light, emission) in [
        ("5_a", None, None),
        ("4_a", None, None),
        ("24_a", Some(("1.png", 0.0)), None),
        ("17_a", Some(("1.png", 1.0)), None),
        ("30_a", None, Some(("2.png", 2.0))),
        ("36_a_0.1_8_0", None, Some(("2.png", 16.0))),
        ("39_a", None, Some(("3.png", 0.0))),
    ] {
        let model = open(name, &[(names[0], 0), (names[1], 0), (names[2], 2), (names[3], 7)]);
        let seen = |map: Texture| {
            (&*model.images[map.image].name, map.transform.transform_point2(model.vertices[0].uv[map.uv_set]).x)
        };
        let material = &model.materials[0];
        assert_eq!((material.light_map.map(seen), material.emissive_texture.map(seen)), (light, emission), "{name}");
        assert_eq!(material.emissive == Vec3::ONE, emission.is_some());
        assert_eq!(model.named_files, names.map(|name| folder.0.path().join(name)));
        assert_eq!(model.sources.len(), 1 + material.textures().count(), "{name}");
    }
    for (name, map) in [("3_a", "white.png"), ("3_a", "absent.png"), ("30_a", "absent.png"), ("30_a", "")] {
        let material = open(name, &[(names[0], 0), (map, 0), (map, 0)]).materials.remove(0);
        assert_eq!((material.light_map, material.emissive), (None, Vec3::ZERO));
    }
}

#[test]
fn normal_maps_take_the_axes_of_gltf() {
    let folder = Folder::new();
    folder.put("a.png", builder::png(1, &[[10, 20, 30, 255]]));
    folder.put("b.png", builder::png(1, &[[40, 50, 60, 255]]));
    for (name, expected) in [("4_a", Some(([10, 235, 30], 1.0))), ("24_a", Some(([40, 205, 60], 0.0))), ("3_a", None)] {
        let text = triangles("root", &[(name, &[("a.png", 0), ("a.png", 1), ("b.png", 0)])]);
        let model = import::load(&folder.put("a.mesh.ascii", text)).unwrap();
        let seen =
            |map: Texture| (*model.images[map.image].rgba.first_chunk().unwrap(), model.vertices[0].uv[map.uv_set].x);
        assert_eq!(model.materials[0].normal_texture.map(seen), expected, "{name}");
        assert_eq!(model.materials[0].base_texture.map(seen), Some(([10, 20, 30], 0.0)));
    }

    // A header's flags 3 and 4 reverse red and leave green.
    let words = |words: &[u32]| bytemuck::cast_slice::<u32, u8>(words).to_vec();
    let header =
        [words(&[323_232, 15 << 16 | 2]), vec![0], words(&[9]), vec![0; 3], words(&[0, 1, 2, 2, 0, 3, 1, 4, 0])];
    let texture = [b"\x05a.png", &[0; 4][..]].concat();
    let mesh = [words(&[0, 1]), b"\x034_a".to_vec(), words(&[1, 2]), texture.repeat(2), words(&[3])];
    let vertex = |at: Vec3| words(&[at.x.to_bits(), at.y.to_bits(), 0, 0, 0, 0, u32::MAX, 0, 0]);
    let bytes = [header.concat(), mesh.concat(), Vec3::AXES.map(vertex).concat(), words(&[1, 0, 1, 2])].concat();
    let model = import::load(&folder.put("a.xps", bytes)).unwrap();
    assert_eq!(*model.images[model.materials[0].normal_texture.unwrap().image].rgba, [245, 20, 30, 255]);
}

#[cfg(target_os = "linux")]
#[test]
fn every_file_that_a_textures_path_can_mean_is_named() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
    let (folder, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let [first, second] = [b"\xF2\xE5.png", b"\xEB\xE8.png"].map(|name| folder.path().join(OsStr::from_bytes(name)));
    let absolute = elsewhere.path().join("skin.png");
    let text = triangles("root", &[("5_a", &[("??.png", 0)]), ("5_b", &[(absolute.to_str().unwrap(), 0)])]);
    let (model, (before, after)) = (folder.path().join("model.mesh.ascii"), text.split_once("??").unwrap());
    std::fs::write(&model, [before.as_bytes(), b"\xF2\xE5", after.as_bytes()].concat()).unwrap();
    [&first, &second, &absolute].iter().for_each(|path| std::fs::write(path, "").unwrap());
    let model = inkhull::import::load(&model).unwrap();
    assert!([first, second, absolute].iter().all(|path| model.named_files.contains(path)), "{:?}", model.named_files);
    assert!(model.warnings.iter().any(|warning| warning.contains("fits no file or several")), "{:?}", model.warnings);
}

#[test]
fn a_name_may_be_blank_or_a_number() {
    for (bone, mesh, texture) in [("", "a", "a"), ("a", "", "a"), ("a", "a", ""), ("", "", ""), ("7", "8", "9")] {
        let text = triangles(bone, &[(mesh, &[(texture, 0), (texture, 0)])]);
        for text in [text.clone(), text.replace('\n', "\r\r\n")] {
            let model = load("a.mesh.ascii", text).unwrap();
            assert_eq!((&*model.nodes[0].name, model.triangles.len()), (bone, 1));
            assert_eq!(model.materials[0].name, if mesh.is_empty() { "mesh 0" } else { mesh });
            assert_eq!(model.warnings.is_empty(), texture.is_empty());
        }
    }
}

#[test]
fn a_mesh_with_no_bones_and_no_alpha_at_all_is_solid() {
    let vertices = ["0 0 0", "0 1 0", "1 0 0"].map(|position| format!("{position}\n0 0 1\n255 255 255 0\n")).concat();
    let model = load("a.mesh.ascii", format!("0\n1\n7_card\n0\n0\n3\n{vertices}1\n0 1 2\n")).unwrap();
    assert_eq!((model.materials[0].alpha, model.vertices[0].color), (Alpha::Opaque, Vec4::ONE));
    assert_eq!(posed(&model, 0.0), [Vec3::ZERO, Vec3::Y, Vec3::X]);
}

/// A textured ball on a random skeleton, in numbers that every variant holds exactly.
fn random_model(random: &mut fastrand::Rng) -> Model {
    let Shape { mut positions, normals, triangles } = Shape::sphere(random.u32(4..9));
    positions.as_flattened_mut().iter_mut().for_each(|number| *number = (*number * 64.0).round());
    let uvs: Vec<_> = positions.iter().map(|_| [random.f32(), random.f32()]).collect();
    let rgba = [[255, 0, 255, 255], [0, 0, 0, 0]].repeat(15).concat().into();
    let images = &[Image { name: String::new(), width: 6, height: 5, rgba }];
    let name = "ü".repeat(random.usize(1..100));
    let material = Material { name, base_texture: Some(Texture::new(0)), alpha: Alpha::BLEND, ..Material::default() };
    let slices = Slices {
        positions: &positions,
        triangles: &triangles,
        normals: &normals,
        uvs: &uvs,
        colors: &[],
        material,
        images,
        ..Default::default()
    };
    let mut model = import::from_slices("ball", slices).unwrap();
    let bones = random.u16(4..400);
    for bone in 1..usize::from(bones) {
        let rest = Transform { translation: Vec3::Y, ..Transform::IDENTITY };
        model.nodes.push(Node { name: format!("bone {bone}"), parent: Some(bone - 1), rest, hidden: false });
        model.joints.push(Joint { node: bone, node_from_bind: Affine3A::from_translation(Vec3::NEG_Y * bone as f32) });
    }
    let first = random.u16(..bones - 3);
    let weights = random.choice([[1.0, 0.0, 0.0, 0.0], [0.5, 0.375, 0.125, 0.0], [0.25; 4]]).unwrap();
    let joints = [0, 1, 2, 3].map(|slot| first + if weights[slot] > 0.0 { slot as u16 } else { 0 });
    model.vertices.iter_mut().for_each(|vertex| (vertex.joints, vertex.weights) = (joints, weights.into()));
    model.items.push(Item { name: "ball".into(), shown: random.bool(), ..Item::default() });
    model.parts.iter_mut().for_each(|part| part.item = Some(0));
    model
}

#[test]
fn every_variant_reads_back_what_was_written() {
    for seed in 0..12 {
        let written = random_model(&mut fastrand::Rng::with_seed(seed));
        for variant in VARIANTS {
            let folder = Folder::new();
            save(&written, variant, folder.0.path());
            let model = import::load(folder.0.path()).unwrap();
            let kept =
                |model: &Model| Vec::from_iter(model.vertices.iter().map(|v| (v.position, v.uv, v.joints, v.weights)));
            assert_eq!(kept(&model), kept(&written), "seed {seed}, {variant:?}");
            model.vertices.iter().zip(&written.vertices).for_each(|(a, b)| assert_near(a.normal, b.normal));
            assert_eq!(
                (&model.triangles, &model.parts, &model.items),
                (&written.triangles, &written.parts, &written.items)
            );
            assert_eq!((&model.nodes, &model.joints, &model.pose), (&written.nodes, &written.joints, &None));
            assert_eq!(model.materials[0].name, format!("ball.{}", written.materials[0].name));
            assert_eq!(model.images[0].rgba, written.images[0].rgba);
            assert!(!format!("{model:?}").contains("secret"));
        }
    }
}

#[test]
fn a_stored_pose_applies_until_another_is_given() {
    let source = load("a.mesh.ascii", TEXT).unwrap();
    let model = load("a.xps", encode(&source, Variant::Version(2, 15), "arm #1: 0 0 0 0 0 7\n")).unwrap();
    assert_eq!(model.appearance(&Controls::default()).pose[&1].translation, Vec3::Z * 7.0);
    assert!(model.appearance(&Controls { pose: Some(Pose::new()), ..Controls::default() }).pose.is_empty());
    assert_warned(&load("a.xps", encode(&source, Variant::Version(2, 15), "nonsense")).unwrap(), "stored pose");
}

#[test]
fn errors_name_the_line_or_byte_and_what_was_expected() {
    let refused = |from, to, words| assert_refused(load("a.mesh.ascii", TEXT.replace(from, to)), words);
    refused("0 0.5 0", "0 half 0", &["a.mesh.ascii", "line 7", "a position", "half"]);
    refused("3 # vertices", "2 # vertices", &["line 34", "long_hair", "triangles"]);
    refused("3 # vertices", "3000000", &["line 19", "3000000 vertices"]);
    refused("0 1 2 0\n", "0 1 3 0\n", &["line 42", "vertex 3"]);
    refused("ground\n-1", "ground\n0", &["bone", "cycle"]);
    refused("ground\n-1", "ground\n5", &["bone 1", "parent 5"]);
    let source = load("a.mesh.ascii", TEXT).unwrap();
    for variant in VARIANTS.into_iter().skip(1) {
        let bytes = encode(&source, variant, "");
        (4..bytes.len())
            .step_by(5)
            .for_each(|length| assert_refused(load("a.mesh", &bytes[..length]), &["a.mesh", "byte "]));
    }
    for foreign in [&b"\x00\x10[MeshSerializer_v1.8]\n"[..], b"version 2.00\n", &[0xff; 64]] {
        assert_refused(load("ogre.mesh", foreign), &["ogre.mesh", "not an XPS model", "byte 0"]);
    }
}

#[test]
fn a_vertex_keeps_more_than_four_bones() {
    let bones: String = (0..6).map(|bone| format!("bone {bone}\n-1\n0 0 0\n")).collect();
    let vertex = |at| format!("{at}\n0 0 1\n255 255 255 255\n0 0\n0 1 2 3 4 5\n0.2 0.2 0.2 0.2 0.125 0.075\n");
    let vertices = ["0 0 0", "1 0 0", "0 1 0"].map(vertex).concat();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("six.mesh.ascii");
    std::fs::write(&path, format!("6\n{bones}1\nmesh\n1\n0\n3\n{vertices}1\n0 1 2\n")).unwrap();
    let model = inkhull::import::load(&path).unwrap();
    assert_eq!(model.extra_weights.len(), 3);
    assert_eq!(model.extra_weights[2].joints[..2], [4, 5]);
    assert!(model.extra_weights[2].weights.abs_diff_eq(glam::vec4(0.125, 0.075, 0.0, 0.0), 1e-6));
}
