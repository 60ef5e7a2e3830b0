//! What MikuMikuDance's models need of the GPU.

use crate::{builder::png, mmd_writer::*, studio::*};
use glam::{Vec3, vec3};
use inkhull::{
    import,
    model::{Controls, Model, Pose},
    render::{Frame, History, Pipeline},
    style::Style,
};

fn open(file: &Mmd, dance: Option<&Vmd>) -> Model {
    let folder = tempfile::tempdir().unwrap();
    let put = |name: &str, bytes: Vec<u8>| {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        folder.path().join(name)
    };
    put("ramp.png", png(1, &[[255; 4], [255; 4], [200, 100, 50, 255], [100, 50, 200, 255]]));
    put("sphere.png", png(2, &[[200, 0, 0, 255], [0, 200, 0, 255], [0, 0, 200, 255], [90, 90, 90, 255]]));
    put("grey.png", png(1, &[[153, 153, 153, 255]]));
    put("halves.png", png(4, &[[255, 0, 0, 255], [255, 0, 0, 255], [0; 4], [0; 4]]));
    let mut model = import::load(&put("a.pmx", file.pmx())).unwrap();
    dance.iter().for_each(|dance| _ = import::load_motion(&put("a.vmd", dance.bytes()), &mut model).unwrap());
    model
}

/// Lit from above, with no shadow colour of its own, and with nothing done to the colours afterwards.
fn own_look() -> Style {
    let light = "light1.follow_camera=false light1.direction=[0,1,0] light1.intensity=1";
    let white = "shadow.dark=[1,1,1] shadow.light=[1,1,1] skin.own_shadow=false";
    style("default", &format!("{light} {white} grade.saturation=1 bloom.strength=0 outline.max_percent=0"))
}

/// The vertices of a model's last material at each step of a sequence.
fn swinging(model: Model, steps: std::ops::Range<u32>) -> Vec<Vec<Vec3>> {
    let count = model.parts.last().unwrap().vertices.len();
    let (mut studio, style) = (Studio::of([model]), flat());
    let at = |step| {
        let frame = Frame { time: f64::from(step) / 60.0, history: History::Since(0.0), ..frame(&style) };
        let mut positions = studio.posed_mesh(&frame).unwrap().positions;
        positions.split_off(positions.len() - count)
    };
    steps.map(at).collect()
}

/// One lock, which hangs from the origin.
fn hair() -> Mmd {
    let mut file = Mmd::default();
    file.bone("センター", "", Vec3::ZERO);
    file.bone("髪", "センター", Vec3::ZERO);
    file.mark("髪", Vec3::NEG_Y * 4.0);
    let joint = Some((0, [vec3(-0.3, 0.0, -0.4), vec3(0.1, 0.0, 0.2)]));
    let hair = Body { bone: 1, size: Vec3::splat(2.0), at: Vec3::NEG_Y * 2.0, joint, ..Body::default() };
    file.bodies = vec![Body::default(), hair];
    file
}

#[test]
fn an_append_bone_follows_a_swing() {
    let mut file = hair();
    file.bone("逆", "センター", Vec3::ZERO).append = Some((0x100, 1, -1.0));
    file.mark("逆", Vec3::NEG_Y * 4.0);
    let dance = Vmd::default().shift("センター", 0, Vec3::ZERO).shift("センター", 5, Vec3::X * 5.0).shift(
        "センター",
        60,
        Vec3::X * 5.0,
    );
    let steps = swinging(open(&file, Some(&dance)), 11..30).into_iter();
    let aside = Vec::from_iter(steps.map(|tips| [tips[0], tips[tips.len() - 1]].map(|tip| tip.x - metres([5.0; 3]).x)));
    assert!(aside.iter().any(|[own, _]| own.abs() > 0.03), "{aside:?}");
    assert!(aside.iter().all(|[own, opposite]| (own + opposite).abs() < 0.01), "{aside:?}");
}

#[test]
fn a_dancer_vanishes_and_comes_back_with_its_hair_at_rest() {
    let switches = [10, 20].map(|frame| ("無い", frame, true)).into();
    let dance = Vmd {
        switches,
        hidden: vec![10],
        ..Vmd::default().shift("センター", 30, Vec3::Y * 9.0).shift("センター", 0, Vec3::Y * 9.0)
    };
    let tips = Vec::from_iter(swinging(open(&hair(), Some(&dance)), 0..60).into_iter().map(|tip| tip[0]));
    assert!(tips[21..39].iter().all(|tip| tip.distance(metres(Vec3::Y * 9.0)) < 1e-5), "{tips:?}");
    assert!(tips[41..].iter().all(|tip| tip.distance(tips[5]) < 1e-3) && tips[5].y > 0.3, "{tips:?}");
}

#[test]
fn hair_swings_only_as_far_as_its_joint_allows() {
    let places = [Vec3::ZERO, Vec3::X, Vec3::ZERO, Vec3::Z, Vec3::ZERO, Vec3::ZERO];
    let dance = (0..).zip(places).fold(Vmd::default(), |dance, (key, at)| dance.shift("センター", 10 * key, at * 30.0));
    let model = open(&hair(), Some(&dance));
    let root = |step| model.node_matrices(model.clips.first(), step as f32 / 60.0, &Pose::new())[0].translation;
    let tips = swinging(model.clone(), 0..100).into_iter().zip(0..).map(|(tip, step)| tip[0] - Vec3::from(root(step)));
    let reach: inkhull::model::Bounds = tips.map(|tip| tip / metres([4.0; 3])).collect();
    // In a file, a joint's angle about Z takes a hanging tip to -X, and one about X takes it to +Z, the back.
    let [found, wanted] = [[reach.min.x, reach.max.x, reach.min.z, reach.max.z], [-0.2, 0.4, -0.3, 0.1].map(f32::sin)];
    assert!(found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < 0.025), "{found:?}");
}

#[test]
fn a_kick_lifts_a_skirt_and_it_comes_to_rest() {
    let kicks = [
        (0, 0.0, 0.0),
        (10, 0.0, 0.0),
        (16, 8.0, -8.0),
        (24, 0.0, 0.0),
        (30, 4.0, 7.0),
        (38, 0.0, 0.0),
        (200, 0.0, 0.0),
    ];
    let dance = kicks.iter().fold(Vmd::default(), |dance, &(frame, y, z)| dance.shift("左足ＩＫ", frame, [0.0, y, z]));
    let model = open(&Mmd::dancer().with_skirt(), Some(&dance));
    let frames = swinging(model.clone(), 0..200);
    let node = |name| model.nodes.iter().position(|node| node.name == name).unwrap();
    for (step, skirt) in frames.iter().enumerate() {
        let nodes = model.node_matrices(model.clips.first(), step as f32 / 60.0, &Pose::new());
        let thigh_from_model = nodes[node("左足")].inverse();
        for (&now, rest) in skirt.iter().zip(&frames[0]) {
            let at = thigh_from_model.transform_point3(now) / 0.08;
            // What hangs before or behind the thigh stays on its side of it.
            let is_over_thigh = (-4.5..0.0).contains(&at.y) && at.x.abs() < 1.05 && rest.z.abs() > 0.15;
            assert!(!is_over_thigh || at.z * rest.z.signum() > 0.6, "step {step}: {at}, from {rest}");
            assert!(now.distance(metres([0.0, 11.3, 0.0])) < 0.55);
        }
    }
    let farthest =
        |a: usize, b: usize| frames[a].iter().zip(&frames[b]).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
    assert!(farthest(0, 32) > 0.25 && farthest(0, 199) < 0.01 && farthest(198, 199) < 1e-4);
}

#[test]
fn a_material_is_shaded_by_mmds_formula() {
    let style = own_look();
    let base = vec3(0.5, 0.25, 0.0) * 0.604 + 0.3;
    let mut studio = Studio::new();
    // A normal, its place in the ramp, and its quarter of the sphere.
    let sides = [
        (vec3(-0.6, 0.6, 0.53), Vec3::splat(255.0), vec3(200.0, 0.0, 0.0)),
        (vec3(0.55, -0.78, 0.3), vec3(100.0, 50.0, 200.0), Vec3::splat(90.0)),
    ];
    for ((normal, ramp, sphere), mode) in sides.into_iter().flat_map(|side| [0, 1, 2].map(|mode| (side, mode))) {
        let (diffuse, specular) = ([0.5, 0.25, 0.0, 1.0], [0.0, 0.0, 0.5, 2.0]);
        let material = Material { diffuse, specular, sphere: (1, mode), toon: Ok(0), ..Material::default() };
        let mut file = Mmd { textures: vec!["ramp.png", "sphere.png"], ..Mmd::card(material) };
        file.vertices.iter_mut().for_each(|vertex| vertex.normal = normal * vec3(1.0, 1.0, -1.0));
        studio.show([open(&file, None)]);
        let color = [base, base * sphere / 255.0, base + sphere / 255.0][usize::from(mode)];
        let shine = normal.normalize().dot(vec3(0.0, 1.0, 1.0).normalize()).max(0.0).powi(2) * 0.604 * 0.5;
        assert_near(seen_at(&studio.shoot(&style), Vec3::ZERO), pixel(color * ramp / 255.0 + Vec3::Z * shine));
    }
    let plain = seen_at(&studio.shoot(&crate::studio::style("xps", "")), Vec3::ZERO);
    assert!(!is_near(plain, seen_at(&studio.shoot(&style), Vec3::ZERO)), "another style restyles it");
}

#[test]
fn a_material_with_no_ramp_gets_the_styles_shadow() {
    let white = Material { diffuse: [1.0; 4], ambient: [1.0; 3], ..Material::default() };
    let mut style = own_look();
    ["light1.direction=[0,0,-1]", "shadow.dark=[0,0,1]"].iter().for_each(|change| style.set(change).unwrap());
    assert_near(seen_at(&Studio::of([open(&Mmd::card(white), None)]).shoot(&style), Vec3::ZERO), [128, 128, 255, 255]);
}

#[test]
fn an_edge_has_its_authors_colour_and_width_and_materials_keep_their_order() {
    // The back of a card, whose normals spread, has a hull that faces the camera.
    let mut file = Mmd::card(Material { edge: [1.0, 0.0, 0.0, 1.0, 40.0], ..Material::default() });
    file.vertices.iter_mut().for_each(|vertex| vertex.normal = vertex.at * vec3(1.0, 0.0, 0.0));
    file.materials[0].triangles.iter_mut().for_each(|triangle| triangle.reverse());
    let (mut studio, style) = (Studio::of([open(&file, None)]), own_look());
    let picture = studio.shoot(&style);
    assert_eq!([0.87, 0.93].map(|x| seen_at(&picture, [x, 0.0, 0.0])), [[255, 0, 0, 255], BACKGROUND]);

    let glass = |ambient| Material { diffuse: [0.0, 0.0, 0.0, 0.5], ambient, ..Material::default() };
    for (z, wanted) in [(-1.0, [64, 64, 128, 255]), (1.0, [128, 128, 0, 255])] {
        let mut file = Mmd::card(glass([1.0, 0.0, 0.0]));
        file.materials.push(glass([0.0, 0.0, 1.0]));
        file.square(Vertex { at: vec3(-10.0, -10.0, z), ..Vertex::default() }, 20.0);
        studio.show([open(&file, None)]);
        assert_near(seen_at(&studio.shoot(&style), Vec3::ZERO), wanted);
    }
}

#[test]
fn morphs_of_uvs_and_materials_play_in_a_dance_and_by_hand_in_every_pipeline() {
    let white = Material { diffuse: [1.0; 4], ambient: [1.0; 3], texture: 0, ..Material::default() };
    let mut file = Mmd { textures: vec!["halves.png"], ..Mmd::card(white) };
    file.materials.push(Material { diffuse: [0.0; 4], ambient: [0.0; 3], ..Material::default() });
    file.square(Vertex { at: vec3(-10.0, 2.0, -1.0), ..Vertex::default() }, 20.0);
    file.morphs = vec![
        ("ずらす", Morph::Uv((0..4).map(|vertex| (vertex, [0.5, 0.0])).collect())),
        ("出す", Morph::Material(1, true, 0, vec![0.0, 0.0, 2.0, 1.0])),
        ("消す", Morph::Material(-1, false, 3, vec![0.0])),
        ("両方", Morph::Group(vec![(0, 1.0), (1, 1.0)])),
    ];
    let (red, blue) = ([255, 0, 0, 255], [0, 0, 255, 255]);
    let cases =
        [("両方", 0.0, [red, BACKGROUND, red]), ("両方", 1.0, [BACKGROUND, red, blue]), ("消す", 1.0, [BACKGROUND; 3])];
    let (mut studio, style) = (Studio::new(), own_look());
    for (name, weight, wanted) in cases {
        let dance = Vmd { morphs: vec![(name, 0, 0.0), (name, 30, weight), (name, 60, 0.0)], ..Vmd::default() };
        studio.show([open(&file, Some(&dance))]);
        let by_hand = [Controls { morphs: [(name.into(), weight)].into(), ..Controls::default() }];
        let (played, set) = (Frame { time: 1.0, ..frame(&style) }, Frame { controls: &by_hand, ..frame(&style) });
        for (frame, pipeline) in [(played, Pipeline::Culled), (set, Pipeline::Compute), (played, Pipeline::Vertex)] {
            let picture = in_pipeline(&mut studio, &frame, pipeline);
            let places = [[-0.4, -0.4, 0.0], [0.4, -0.4, 0.0], [-0.4, 0.5, 0.0]];
            places.into_iter().zip(wanted).for_each(|(at, wanted)| assert_near(seen_at(&picture, at), wanted));
        }
    }
}

#[test]
fn morphs_that_multiply_a_colour_multiply_each_other() {
    let mut file = Mmd::card(Material { diffuse: [0.0, 0.0, 0.0, 1.0], ambient: [0.8; 3], ..Material::default() });
    file.morphs = ["暗い", "もっと"].map(|name| (name, Morph::Material(0, false, 8, vec![0.5; 3]))).into();
    let controls =
        [Controls { morphs: [("暗い".into(), 1.0), ("もっと".into(), 1.0)].into(), ..Controls::default() }];
    let pixels = Studio::of([open(&file, None)]).render(&Frame { controls: &controls, ..frame(&own_look()) }).unwrap();
    // They multiply in linear light, which is not quite a power of sRGB.
    assert!(seen_at(&pixels, [-0.4, -0.4, 0.0])[0].abs_diff(51) < 8, "{:?}", seen_at(&pixels, [-0.4, -0.4, 0.0]));
}

#[test]
fn morphs_change_a_materials_pictures_highlight_and_edge() {
    let (specular, edge) = ([0.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 1.0, 20.0]);
    let material = Material { diffuse: [0.0, 0.0, 0.0, 1.0], ambient: [0.5; 3], specular, edge, ..Material::default() };
    let material = Material { texture: 0, sphere: (0, 2), toon: Ok(0), ..material };
    let mut file = Mmd { textures: vec!["grey.png"], ..Mmd::card(material) };
    // Behind it, a card that faces away shows the hull.
    file.square(Vertex { at: vec3(-10.0, -10.0, 0.1), ..Vertex::default() }, 20.0);
    file.vertices[4..].iter_mut().for_each(|vertex| vertex.normal = vertex.at * Vec3::X);
    file.materials[0].triangles[2..].iter_mut().for_each(|triangle| triangle.reverse());
    let change = |adds, first, numbers: &[f32]| Morph::Material(0, adds, first, numbers.into());
    file.morphs = vec![
        ("shine", change(true, 4, &[0.0, 0.0, 1.0, 1.0])),
        ("ambient", change(true, 8, &[0.5])),
        ("ink", change(true, 11, &[-2.0, 1.0])),
        ("clear", change(false, 14, &[0.0])),
        ("wide", change(true, 15, &[40.0])),
        ("texture", change(true, 16, &[0.4])),
        ("untextured", change(false, 19, &[0.0])),
        ("sphere", change(false, 20, &[1.0, 0.0])),
        ("toon", change(false, 24, &[0.0])),
        ("half of toon", Morph::Group(vec![(8, 0.5)])),
    ];
    let lit = |color: Vec3, texture: Vec3, sphere: Vec3, toon: Vec3| (color * texture + sphere) * toon;
    let (half, grey, red) = (Vec3::splat(0.5), Vec3::splat(0.6), [255, 0, 0, 255]);
    let (plain, thin) = (lit(half, grey, grey, grey), [red, BACKGROUND]);
    let cases: [(&[_], _, _); 9] = [
        (&[], plain, thin),
        (&[("shine", 1.0), ("wide", 0.5)], plain + 0.604 * 0.5 * Vec3::Z, [red; 2]),
        (&[("ambient", 1.0), ("ink", 0.5)], lit(half.with_x(1.0), grey, grey, grey), [[0, 128, 0, 255], BACKGROUND]),
        (&[("clear", 1.0), ("wide", 1.0)], plain, [BACKGROUND; 2]),
        (&[("texture", 0.5)], lit(half, grey.with_x(0.8), grey, grey), thin),
        (&[("untextured", 1.0)], lit(half, Vec3::ONE, grey, grey), thin),
        (&[("sphere", 1.0)], lit(half, grey, grey.with_y(0.0), grey), thin),
        (&[("toon", 0.5), ("half of toon", 1.0)], lit(half, grey, grey, grey.with_x(0.15)), thin),
        (&[("clear", 0.5), ("wide", 0.5)], plain, thin),
    ];
    let (mut studio, style) = (Studio::of([open(&file, None)]), own_look());
    for (weights, body, edges) in cases {
        let morphs = weights.iter().map(|&(name, weight)| (name.into(), weight)).collect();
        let controls = [Controls { morphs, ..Controls::default() }];
        for pipeline in [Pipeline::Culled, Pipeline::Compute] {
            let picture = in_pipeline(&mut studio, &Frame { controls: &controls, ..frame(&style) }, pipeline);
            assert_near(seen_at(&picture, Vec3::ZERO), pixel(body));
            [0.825, 0.875]
                .into_iter()
                .zip(edges)
                .for_each(|(x, edge)| assert_near(seen_at(&picture, [x, 0.0, 0.0]), edge));
        }
    }
}

#[test]
fn sdef_vertices_keep_their_distance_from_a_joint_that_swings() {
    let mut file = Mmd::default();
    file.bone("センター", "", Vec3::Y);
    file.bone("髪", "センター", Vec3::ZERO);
    file.mark("髪", Vec3::NEG_Y * 4.0);
    for share in [0.3, 0.5, 0.85] {
        let sdef = Some([Vec3::ZERO, Vec3::Y, Vec3::NEG_Y]);
        file.square(Vertex { at: Vec3::X, bones: [0, 1], share, sdef, ..Vertex::default() }, 0.01);
    }
    let joint = Some((0, [Vec3::splat(-1.5), Vec3::splat(1.5)]));
    let hair = Body { bone: 1, size: Vec3::splat(2.0), at: Vec3::NEG_Y * 2.0, joint, ..Body::default() };
    file.bodies = vec![Body::default(), hair];
    let dance = Vmd::default().shift("センター", 0, Vec3::ZERO).shift("センター", 30, Vec3::X * 150.0);
    let model = open(&file, Some(&dance));
    let root = Vec3::from(model.node_matrices(model.clips.first(), 20.0 / 60.0, &Pose::new())[1].translation);
    let places = Vec::from_iter(swinging(model, 0..21)[20].iter().map(|at| (at - root) / 0.08));
    let (tips, bent): (Vec<Vec3>, Vec<_>) = places.into_iter().partition(|at| at.length() > 2.0);
    assert!(tips[0].x < -3.5 && bent.len() == 12, "{tips:?}");
    assert!(bent.iter().all(|at| (at.length() - 1.0).abs() < 0.03 && at.y < -0.25), "{bent:?}");
}
