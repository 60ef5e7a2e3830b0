//! Skinning by dual quaternions, and with more than four weights.

use crate::{
    builder::Shape,
    skinning::{creature, with_many_weights},
    studio::*,
};
use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3, Vec4};
use inkhull::{
    model::*,
    render::{Frame, Options, Pipeline, Pixels, PosedMesh},
    scene::{Instance, Scene},
    style::Style,
};
use std::{f32::consts::TAU, sync::Arc};

const DUAL: &str = "skinning.method=dual-quaternion";
const PIPELINES: [Pipeline; 3] = [Pipeline::Compute, Pipeline::Vertex, Pipeline::Culled];
const RADIUS: f32 = 0.4;

/// `shape` between two joints, of which the second has the share that `weight` gives a position.
fn between(shape: &Shape, joints: [Transform; 2], weight: impl Fn(Vec3) -> f32) -> Model {
    let mut model = model(shape, Material { two_sided: true, ..Material::default() });
    model.nodes = joints.map(|rest| Node { rest, ..Node::default() }).into();
    model.joints = (0..2).map(|node| Joint { node, node_from_bind: Affine3A::IDENTITY }).collect();
    for vertex in &mut model.vertices {
        let second = weight(vertex.position);
        vertex.joints = if second > 0.5 { [1, 0, 0, 0] } else { [0, 1, 0, 0] };
        vertex.weights = Vec4::new(second.max(1.0 - second), second.min(1.0 - second), 0.0, 0.0);
    }
    model
}

/// A tube along x from -1 to 1, whose one end is twisted by 170 degrees.
fn arm(scales: [Vec3; 2]) -> Model {
    let tube = Shape::grid(33, 33, |around, along| {
        let normal = Vec3::new(0.0, (TAU * around).cos(), (TAU * around).sin());
        (Vec3::X * (2.0 * along - 1.0) + RADIUS * normal, normal)
    });
    let joint = |degrees: f32, scale| Transform {
        rotation: Quat::from_rotation_x(degrees.to_radians()),
        scale,
        ..Transform::IDENTITY
    };
    between(&tube, [joint(0.0, scales[0]), joint(170.0, scales[1])], |at| (at.x + 0.5).clamp(0.0, 1.0))
}

fn posed(studio: &mut Studio, model: Model, instance: Instance, settings: &str) -> PosedMesh {
    studio.set_scene(&Scene { models: vec![Arc::new(model)], instances: vec![instance] }).unwrap();
    studio.posed_mesh(&frame(&style("xps", settings))).unwrap()
}

fn shoot(studio: &mut Studio, style: &Style, pipeline: Pipeline, lod: f32) -> Pixels {
    let frame = frame(style);
    studio.render(&Frame { options: Options { pipeline, lod, ..frame.options }, ..frame }).unwrap()
}

#[test]
fn a_twisted_arm_keeps_its_volume_at_any_scale_and_place() {
    let mut studio = Studio::new();
    let far = Instance { translation: Vec3::new(9000.0, -700.0, 4000.0), ..Instance::default() };
    let small = Instance { scale: 0.01, rotation: Quat::from_rotation_y(2.0), ..Instance::default() };
    let cases = [
        (Instance::default(), Vec3::ONE, 1e-5),
        (far, Vec3::ONE, 5e-3),
        (small, Vec3::ONE, 1e-4),
        (Instance::default(), Vec3::new(3.0, 0.5, 0.5), 1e-4),
        (Instance::default(), Vec3::new(-1.0, 2.0, 2.0), 1e-4),
    ];
    for (instance, scale, tolerance) in cases {
        let mut worst = |settings| {
            let mesh = posed(&mut studio, arm([scale; 2]), instance, settings);
            let in_model = |&at: &Vec3| instance.rotation.inverse() * (at - instance.translation) / instance.scale;
            let strays =
                |at: Vec3| (at.with_x(0.0).length() / scale.y - RADIUS).abs().max((at.x / scale.x).abs() - 1.0);
            mesh.positions.iter().map(in_model).map(strays).max_by(f32::total_cmp).unwrap()
        };
        let (linear, dual) = (worst(""), worst(DUAL));
        assert!(linear > 0.8 * RADIUS && dual < tolerance, "{scale}: {linear} and {dual}");
    }
}

#[test]
fn it_is_linear_where_no_rotation_leads_from_one_joint_to_the_other() {
    let mut studio = Studio::new();
    let stretched = Transform { scale: Vec3::new(2.0, 0.1, 30.0), translation: Vec3::Y, ..Transform::IDENTITY };
    let unturned = between(&Shape::sphere(8), [Transform::IDENTITY, stretched], |at| 0.5 + at.x / 2.1);
    for model in [arm([Vec3::ONE, Vec3::ZERO]), arm([Vec3::ONE, Vec3::new(-1.0, 1.0, 1.0)]), unturned] {
        let [linear, dual] =
            ["", DUAL].map(|settings| posed(&mut studio, model.clone(), Instance::default(), settings));
        assert!(linear.positions.iter().zip(dual.positions).all(|(a, b)| a.distance(b) < 1e-4));
    }
}

#[test]
fn every_pipeline_draws_the_full_arm_and_its_shadow() {
    let mut studio = Studio::of([joined([arm([Vec3::ONE; 2]), model(&scaled(card(-0.7), 1.5), Material::default())])]);
    let light = "light1.direction=[0,1,1] outline.thickness=0 cast_shadows.enabled=true cast_shadows.resolution=256";
    for pipeline in PIPELINES {
        let [linear, dual] =
            ["", DUAL].map(|method| shoot(&mut studio, &style("xps", &format!("{light} {method}")), pipeline, 0.0));
        for (place, what) in [([0.0, -0.3, 0.25], "the arm"), ([0.0, -1.4, -1.05], "its shadow")] {
            assert!(!is_near(seen_at(&linear, place), seen_at(&dual, place)), "{pipeline}: {what}");
        }
    }
}

#[test]
fn what_bulges_out_of_its_joints_boxes_is_not_culled() {
    // Each joint swings the card far to one side, about a point that is far below the view.
    let pivot = Vec3::Y * -30.0;
    let swung = |angle: f32| {
        let rotation = Quat::from_rotation_z(angle);
        Transform { rotation, translation: pivot - rotation * pivot, ..Transform::IDENTITY }
    };
    let mut studio = Studio::of([between(&card(0.0), [swung(-1.2), swung(1.2)], |_| 0.5)]);
    let [whole, culled] =
        [Pipeline::Compute, Pipeline::Culled].map(|pipeline| shoot(&mut studio, &style("xps", DUAL), pipeline, 0.0));
    assert!(seen_at(&whole, Vec3::ZERO) != BACKGROUND);
    assert!(differing(&whole, &culled) < 10);
}

#[test]
fn the_pipelines_agree_on_random_rigs_with_eight_weights() {
    let mut rng = Rng::with_seed(3);
    let four = creature(&mut rng, 9, 2);
    let mut studio = Studio::of([with_many_weights(&mut rng, four)]);
    for (method, lod) in [("", 0.0), (DUAL, 0.0), (DUAL, 2.0)] {
        let [compute, others @ ..] = PIPELINES.map(|pipeline| shoot(&mut studio, &style("xps", method), pipeline, lod));
        assert!(count(&compute, BACKGROUND) < 15000);
        for other in others {
            assert!(differing(&compute, &other) < 30, "{method} {lod}: {}", differing(&compute, &other));
        }
    }
}
