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
