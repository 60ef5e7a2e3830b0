//! The GPU's poses and skinned vertices against the CPU's.

use crate::{builder::Shape, studio::*};
use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3, Vec4};
use inkhull::{
    import,
    model::*,
    render::{DebugView, Frame, Limits, Options, Pipeline, PosedMesh},
    scene::{Crowd, Instance, Scene},
};
use std::sync::Arc;

pub fn signed(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

fn track(rng: &mut Rng, target: Target) -> Track {
    let interpolation = rng.choice([Interpolation::Step, Interpolation::Linear, Interpolation::Cubic]).unwrap();
    let mut times: Vec<f32> = (0..rng.usize(1..6)).map(|_| 2.0 * rng.f32()).collect();
    times.sort_by(f32::total_cmp);
    let elements = times.len() * if interpolation == Interpolation::Cubic { 3 } else { 1 };
    let mut element = |_| match target {
        Target::Rotation(_) => {
            (signed(rng).extend(1.0).normalize() * if rng.bool() { 1.0 } else { -1.0 }).to_array().to_vec()
        }
        Target::Scale(_) => (1.0 + 0.2 * signed(rng)).to_array().to_vec(),
        Target::Translation(_) => (0.2 * signed(rng)).to_array().to_vec(),
        Target::Morph(_) => vec![rng.f32() * f32::from(rng.bool())],
    };
    Track { target, interpolation, values: (0..elements).flat_map(&mut element).collect(), times }
}

/// A ball torn about by a random skeleton of `joints`, morphs and two clips.
pub fn creature(rng: &mut Rng, joints: usize, morphs: usize) -> Model {
    let mut model = model(&Shape::sphere(20), Material::default());
    let node = |index: usize| Node {
        parent: index.checked_sub(1).map(|last| rng.usize(last / 2..=last)),
        rest: Transform {
            translation: 0.2 * signed(rng),
            rotation: Quat::from_scaled_axis(signed(rng)),
            scale: 1.0 + 0.1 * signed(rng),
        },
        ..Node::default()
    };
    model.nodes = (0..joints).map(node).collect();
    model.joints = (0..joints)
        .rev()
        .map(|node| Joint { node, node_from_bind: Affine3A::from_translation(0.3 * signed(rng)) })
        .collect();
    for vertex in &mut model.vertices {
        let mut weights = [1.0, rng.f32(), 0.0, 0.0];
        (2..rng.usize(2..=4)).for_each(|slot| weights[slot] = weights[slot - 1] * rng.f32());
        vertex.weights = Vec4::from(weights) / weights.iter().sum::<f32>();
        vertex.joints = [0; 4].map(|_| rng.u16(..joints as u16));
    }
    for index in 0..morphs {
        let moved: Vec<u32> = (rng.u32(..150)..model.vertices.len() as u32).filter(|_| rng.u8(..4) == 0).collect();
        let deltas = moved
            .into_iter()
            .map(|vertex| MorphDelta { vertex, position: 0.1 * signed(rng), normal: Vec3::ZERO })
            .collect();
        model.morphs.push(Morph {
            name: format!("morph {index}"),
            weight: f32::from(index % 5 == 0),
            deltas,
            ..Morph::default()
        });
    }
    for _ in 0..2 {
        let of_nodes =
            (0..joints).flat_map(|node| [Target::Translation(node), Target::Rotation(node), Target::Scale(node)]);
        let targets: Vec<_> = of_nodes.chain((0..morphs).map(Target::Morph)).filter(|_| rng.bool()).collect();
        model.clips.push(Clip {
            name: "random".into(),
            duration: 2.0,
            tracks: targets.into_iter().map(|target| track(rng, target)).collect(),
        });
    }
    model
}

/// Gives most of its vertices from five to eight joints.
pub fn with_many_weights(rng: &mut Rng, mut model: Model) -> Model {
    for vertex in model.vertices.iter_mut().take(200) {
        let count = rng.usize(..=4);
        if count > 0 {
            vertex.weights = Vec4::new(0.3, 0.25, 0.25, 0.2);
        }
        model.extra_weights.push(ExtraWeights {
            joints: [0; 4].map(|_| rng.u16(..model.joints.len() as u16)),
            weights: Vec4::from([0, 1, 2, 3].map(|slot| if slot < count { 0.1 - 0.01 * slot as f32 } else { 0.0 })),
        });
    }
    model
}

#[test]
fn eight_weights_are_skinned_as_on_the_cpu() {
    let mut rng = Rng::with_seed(8);
    let four = creature(&mut rng, 12, 2);
    let eight = with_many_weights(&mut rng, four);
    let [with, without] = [eight.clone(), Model { extra_weights: Vec::new(), ..eight.clone() }]
        .map(|model| model.posed_positions(None, 0.0, &Pose::new()));
    assert!(with.iter().zip(without).filter(|(a, b)| a.distance(*b) > 0.02).count() > 100);
    assert_skinned_as_on_the_cpu(&mut Studio::new(), &Scene::of(eight), 0.7);
}

/// Holds each skinned triangle against the CPU's.
fn assert_skinned_as_on_the_cpu(studio: &mut Studio, scene: &Scene, time: f64) {
    let mut wanted: Vec<[Vec3; 3]> = Vec::new();
    for instance in &scene.instances {
        let model = &scene.models[instance.model];
        let clip = instance.clip.map(|clip| &model.clips[clip]);
        let own_time = clip.map_or(0.0, |clip| clip.wrap(time + f64::from(instance.time_offset)));
        let positions = model.posed_positions(clip, own_time, &Pose::new());
        let place = |index: u32| instance.world_from_model().transform_point3(positions[index as usize]);
        wanted.extend(model.triangles.iter().map(|triangle| triangle.map(place)));
    }
    studio.set_scene(scene).unwrap();
    assert_same_triangles(&studio.posed_mesh(&Frame { time, ..frame(&flat()) }).unwrap(), wanted);
}

/// They come in another order, so each is looked for.
pub fn assert_same_triangles(mesh: &PosedMesh, mut wanted: Vec<[Vec3; 3]>) {
    wanted.sort_by(|a, b| a[0].x.total_cmp(&b[0].x));
    assert_eq!(mesh.triangles.len(), wanted.len());
    const TOLERANCE: f32 = 3e-3;
    let mut taken = vec![false; wanted.len()];
    for got in mesh.triangles.iter().map(|triangle| triangle.map(|index| mesh.positions[index as usize])) {
        let first = wanted.partition_point(|triangle| triangle[0].x < got[0].x - TOLERANCE);
        let near = (first..wanted.len()).take_while(|&index| wanted[index][0].x < got[0].x + TOLERANCE);
        let error = |index: usize| (0..3).map(|corner| wanted[index][corner].distance(got[corner])).fold(0.0, f32::max);
        let found = near
            .filter(|&index| !taken[index] && error(index) < TOLERANCE)
            .min_by(|&a, &b| error(a).total_cmp(&error(b)));
        taken[found.unwrap_or_else(|| panic!("the CPU has no triangle {got:?}"))] = true;
    }
}

#[test]
fn random_rigs_are_skinned_as_on_the_cpu() {
    let mut studio = Studio::new();
    for (seed, (joints, morphs)) in (0..).zip([(1, 0), (7, 3), (300, 70), (2500, 1)]) {
        let rng = &mut Rng::with_seed(seed);
        let models = vec![Arc::new(creature(rng, joints, morphs)), Arc::new(creature(rng, 5, 0))];
        let instance = |index: usize| Instance {
            model: index % 2,
            clip: rng.choice([None, Some(0), Some(1)]).unwrap(),
            time_offset: 9.0 * rng.f32() - 3.0,
            translation: 5.0 * signed(rng),
            rotation: Quat::from_scaled_axis(signed(rng)),
            scale: 0.5 + rng.f32(),
        };
        let scene = Scene { models, instances: (0..12).map(instance).collect() };
        studio.set_limits(Limits { batch_bytes: if seed % 2 == 0 { 40_000 } else { u64::MAX }, ..Limits::default() });
        assert_skinned_as_on_the_cpu(&mut studio, &scene, 86_400.0 + rng.f64());
    }
}

#[test]
fn a_crowd_of_mascots_is_skinned_as_on_the_cpu() {
    let scene = Crowd { count: 3, ..Crowd::default() }.scene(&[(Arc::new(import::mascot()), Some(1))]);
    assert_skinned_as_on_the_cpu(&mut Studio::new(), &scene, 0.37);
}

#[test]
fn normals_stay_right_under_uneven_scale_and_mirrors() {
    let stretch = Vec3::new(-0.25, 1.0, 2.0);
    let mut ball = model(&Shape::sphere(128), Material::default());
    for vertex in &mut ball.vertices {
        (vertex.position, vertex.normal) = (vertex.position / stretch, (vertex.normal * stretch).normalize());
    }
    ball.nodes[0].rest.scale = stretch;
    let mut studio = Studio::of([ball]);
    for pipeline in [Pipeline::Vertex, Pipeline::Compute, Pipeline::Culled] {
        let style = flat();
        let options = Options { debug_view: DebugView::Normals, pipeline, ..frame(&style).options };
        assert_ball(&studio.render(&Frame { options, ..frame(&style) }).unwrap(), |point| 0.5 + 0.5 * point.normal);
    }
}

#[test]
fn controls_set_morphs_bones_and_items() {
    let mut model = joined([model(&card(0.0), Material::default()), model(&card(1.0), Material::default())]);
    (model.items, model.parts[1].item) = (vec![Item { name: "hat".into(), shown: false, ..Item::default() }], Some(0));
    let deltas = model.parts[0]
        .vertices
        .clone()
        .map(|vertex| MorphDelta { vertex, position: Vec3::Y, normal: Vec3::ZERO })
        .collect();
    model.morphs.push(Morph { name: "rise".into(), weight: 0.0, deltas, ..Morph::default() });
    let by_clip =
        Track { target: Target::Morph(0), interpolation: Interpolation::Step, times: vec![0.0], values: vec![3.0] };
    model.clips.push(Clip { tracks: vec![by_clip], ..Clip::default() });
    let mut studio = Studio::of([model]);
    let mut highest = |controls: Controls| {
        let mesh = studio.posed_mesh(&Frame { controls: &[controls], ..frame(&flat()) }).unwrap();
        mesh.positions.into_iter().collect::<Bounds>().max
    };
    assert_eq!(highest(Controls::default()), Vec3::new(1.0, 4.0, 0.0));
    assert_eq!(
        highest(Controls { morphs: [("rise".into(), 0.5)].into(), ..Controls::default() }),
        Vec3::new(1.0, 1.5, 0.0)
    );
    assert_eq!(
        highest(Controls { items: [("hat".into(), true)].into(), ..Controls::default() }),
        Vec3::new(1.0, 4.0, 1.0)
    );
    let pose = Pose::from([(0, Transform { translation: Vec3::X, ..Transform::IDENTITY })]);
    assert_eq!(highest(Controls { pose: Some(pose), ..Controls::default() }), Vec3::new(2.0, 4.0, 0.0));
}

#[test]
fn the_camera_frames_the_whole_clip_in_any_units() {
    let mut studio = Studio::new();
    for (seed, scale) in [(1, 1e-3), (2, 1.0), (3, 1e4)] {
        let mut scene = Scene::of(creature(&mut Rng::with_seed(seed), 6, 2));
        scene.instances[0].scale = scale;
        studio.set_scene(&scene).unwrap();
        let camera = inkhull::scene::Camera::framing(scene.bounds(&[]), 1.0, 30.0);
        for step in 0..10 {
            let pixels = studio.render(&Frame { camera, time: 0.199 * f64::from(step), ..frame(&flat()) }).unwrap();
            let border = (0..SIDE).flat_map(|at| [(at, 0), (at, SIDE - 1), (0, at), (SIDE - 1, at)]);
            assert!(border.into_iter().all(|(x, y)| pixels.at(x, y) == BACKGROUND) && count(&pixels, [255; 4]) > 500);
        }
    }
}

#[test]
fn a_mirror_from_a_clip_or_a_pose_keeps_the_outside_out() {
    let ball = model(&Shape::sphere(32), colored([0.6, 0.3, 0.2, 1.0]));
    let (style, mirror) = (style("xps", ""), Vec3::new(-1.0, 1.0, 1.0));
    let mut studio = Studio::of([ball.clone()]);
    let wanted = studio.shoot(&style);
    let mut assert_unharmed = |model: &Model, frame: Frame| {
        studio.show([model.clone()]);
        for pipeline in [Pipeline::Vertex, Pipeline::Compute, Pipeline::Culled] {
            let pixels = studio.render(&Frame { options: Options { pipeline, ..frame.options }, ..frame }).unwrap();
            assert!(differing(&pixels, &wanted) < 150, "{pipeline}: {}", differing(&pixels, &wanted));
        }
        let mesh = studio.posed_mesh(&frame).unwrap();
        let corners = mesh.triangles.iter().map(|triangle| triangle.map(|index| mesh.positions[index as usize]));
        let volume: f32 = corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
        assert!((volume - 4.1).abs() < 0.1 && mesh.triangles.len() == ball.triangles.len(), "{volume}");
    };
    let pose = Pose::from([(0, Transform { scale: mirror, ..Transform::IDENTITY })]);
    assert_unharmed(
        &ball,
        Frame { controls: &[Controls { pose: Some(pose), ..Controls::default() }], ..frame(&style) },
    );
    let values = [Vec3::ONE.to_array(), mirror.to_array()].concat();
    let track = Track { target: Target::Scale(0), interpolation: Interpolation::Step, times: vec![0.0, 1.0], values };
    let flipping =
        Model { clips: vec![Clip { name: "flip".into(), duration: 2.0, tracks: vec![track] }], ..ball.clone() };
    for time in [0.5, 1.5] {
        assert_unharmed(&flipping, Frame { time, ..frame(&style) });
    }
}
