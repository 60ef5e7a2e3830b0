//! Mixes and attachments: the GPU against the CPU, and against the boxes that they are culled by.

use crate::{
    animation::{add, arm, clip, glide, held},
    builder::Shape,
    skinning::{assert_same_triangles, creature, signed},
    studio::*,
};
use fastrand::Rng;
use glam::{Quat, Vec3, vec3};
use inkhull::{
    Camera, Frame, InstanceState, Layer, Turn,
    model::*,
    render::{ClipId, History, InstanceId, Options, Pipeline},
};
use std::sync::Arc;

/// Has an instance play something of every kind, around `now`. `wildness` is up to 1.
fn mix_up(
    studio: &mut Studio,
    rng: &mut Rng,
    id: InstanceId,
    (model, clips): (&Model, &[ClipId]),
    now: f64,
    wildness: f32,
) {
    let nodes = model.nodes.len();
    let mut layers = Vec::new();
    for _ in 0..rng.usize(..=(Layer::MAX as f32 * wildness) as usize + 1).min(Layer::MAX) {
        let start = now - 20.0 * rng.f64() * rng.f64();
        let mut layer = Layer::new(clips[rng.usize(..clips.len())], start).with_speed(4.0 * rng.f32() - 1.0, start);
        let mask = studio.add_mask(id.model(), &[0; 3].map(|_| (rng.usize(..nodes), rng.f32()))).unwrap();
        layer = [layer, layer, layer.once(), layer.masked(mask)][rng.usize(..4)];
        layer = if rng.f32() < 0.3 * wildness { layer.additive() } else { layer };
        layer = layer.with_weight([0.0, 1.0, rng.f32(), rng.f32()][rng.usize(..4)]);
        layers.push(if rng.bool() { layer.fading_to(rng.f32(), now - rng.f64(), 2.0 * rng.f32()) } else { layer });
    }
    studio.set_layers(id, &layers).unwrap();
    let turn = |_| match rng.bool() {
        true => Turn::by(rng.usize(..nodes), Quat::from_scaled_axis(wildness * signed(rng))),
        false => Turn::looking_at(rng.usize(..nodes), 9.0 * signed(rng), wildness * rng.f32()).with_weight(rng.f32()),
    };
    let turns: Vec<_> = (0..3).map(turn).collect();
    studio.set_turns(id, &turns[..rng.usize(..=3)]).unwrap();
    let joint = |node: &Node| Transform { rotation: Quat::from_scaled_axis(signed(rng)), ..node.rest };
    let pose: Vec<_> = model.nodes.iter().map(joint).collect();
    studio.set_joints(id, (rng.f32() < 0.3 * wildness).then_some(&pose)).unwrap();
}

/// An instance's triangles, skinned by the CPU's joints.
fn triangles(studio: &Studio, id: InstanceId, model: &Model, time: f64) -> Vec<[Vec3; 3]> {
    let nodes = studio.joints(id, time).unwrap();
    let place = |index: u32| {
        let vertex = &model.vertices[index as usize];
        let joints = vertex.joints.map(|joint| model.joints[usize::from(joint)]);
        let places = joints.map(|joint| (nodes[joint.node] * joint.node_from_bind).transform_point3(vertex.position));
        places.into_iter().zip(vertex.weights.to_array()).map(|(place, weight)| place * weight).sum()
    };
    model.triangles.iter().map(|triangle| triangle.map(place)).collect()
}

#[test]
fn random_mixes_and_attachments_are_posed_as_on_the_cpu() {
    let mut studio = Studio::new();
    for (seed, joints) in (0..).zip([1, 9, 150]) {
        let rng = &mut Rng::with_seed(seed);
        studio.set_scene(&Default::default()).unwrap();
        let models = [joints, 5].map(|joints| Arc::new(creature(rng, joints, 0)));
        let added = models.each_ref().map(|model| add(&mut studio, model));
        let mut on_stage: Vec<(InstanceId, usize)> = Vec::new();
        for round in 0..6 {
            let now = 3600.0 * f64::from(round) + rng.f64();
            for _ in 0..[14, 2][round as usize % 2] {
                let kind = rng.usize(..2);
                let state = InstanceState {
                    clip: rng.bool().then_some(added[kind].1[0]),
                    time_offset: rng.f32(),
                    translation: 2.0 * signed(rng),
                    rotation: Quat::from_scaled_axis(signed(rng)),
                    scale: 0.7 + 0.5 * rng.f32(),
                    ..Default::default()
                };
                on_stage.push((studio.add_instance(added[kind].0, &state).unwrap(), kind));
                let [(id, kind), (other, its_kind)] = [0; 2].map(|_| on_stage[rng.usize(..on_stage.len())]);
                mix_up(&mut studio, rng, id, (&models[kind], &added[kind].1), now, 1.0);
                match rng.u8(..8) {
                    0 => studio.remove_instance(id).unwrap(),
                    1 => studio.detach(id, now).unwrap(),
                    // Those that would go in a circle are refused.
                    2..6 => _ = studio.attach(id, other, rng.usize(..models[its_kind].nodes.len())),
                    _ => {}
                }
                on_stage.retain(|(id, _)| studio.instance(*id).is_ok());
            }
            if round == 3 {
                let halve = |_, layers: &mut [Layer]| layers[0] = layers[0].with_weight(0.5);
                studio.update_layers(added[0].0, halve).unwrap();
            }
            let wanted = on_stage.iter().flat_map(|&(id, kind)| triangles(&studio, id, &models[kind], now)).collect();
            assert_same_triangles(&studio.posed_mesh(&Frame { time: now, ..frame(&flat()) }).unwrap(), wanted);
        }
    }
}

/// Looks closely at the outermost point to each side, so that an instance whose box misses one is culled.
fn assert_tips_are_drawn(studio: &mut Studio, time: f64) {
    let style = flat();
    let points = studio.posed_mesh(&Frame { time, ..frame(&style) }).unwrap().positions;
    for (axis, side) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let target = *points.iter().max_by(|a, b| (side * a[axis]).total_cmp(&(side * b[axis]))).unwrap();
        let camera = Camera { eye: target + 50.0 * Vec3::AXES[2 * usize::from(axis != 2)], target, fov: 0.05 };
        let frame =
            Frame { camera, time, options: Options { size: [24; 2], ..frame(&style).options }, ..frame(&style) };
        let [whole, culled] =
            [Pipeline::Vertex, Pipeline::Culled].map(|pipeline| in_pipeline(studio, &frame, pipeline));
        assert!(differing(&whole, &culled) <= 4, "along {axis}, {side}");
    }
}

#[test]
fn no_mix_leaves_the_box_that_it_is_culled_by() {
    // Half way from left to right, an arm stands far above both clips.
    let sweep = [1.5, -1.5].map(|angle| clip([held(0, Quat::from_rotation_z(angle))]));
    let mut studio = Studio::new();
    for seed in 0..14 {
        let rng = &mut Rng::with_seed(seed);
        studio.set_scene(&Default::default()).unwrap();
        let model = match seed {
            0 => arm(0.2, sweep.clone()),
            1..5 => Arc::new(inkhull::import::mascot()),
            _ => Arc::new(creature(rng, 1 + seed as usize % 4, 2)),
        };
        let (id, clips) = add(&mut studio, &model);
        let id = studio.add_instance(id, &InstanceState { clip: Some(clips[0]), ..InstanceState::default() }).unwrap();
        match seed {
            0 => studio.set_layers(id, &[Layer::new(clips[1], 0.0).with_weight(0.5)]).unwrap(),
            _ => mix_up(&mut studio, rng, id, (&model, &clips), 0.7, [0.1, 1.0][seed as usize % 2]),
        }
        assert_tips_are_drawn(&mut studio, 0.7);
    }
}

#[test]
fn what_is_carried_is_drawn_and_casts_a_shadow_while_its_carrier_is_out_of_view() {
    let style = style("default", "cast_shadows.enabled=true cast_shadows.resolution=512 ground.enabled=true");
    let mut studio = Studio::new();
    let (carrier, clips) = add(&mut studio, &arm(0.1, [clip([glide(0, Vec3::ZERO, Vec3::X * 2.0)])]));
    let (ball, _) = add(&mut studio, &Arc::new(model(&scaled(Shape::sphere(12), 0.4), colored([1.0, 0.0, 0.0, 1.0]))));
    let state = InstanceState { clip: Some(clips[0]), translation: vec3(-5.0, -3.0, 0.0), ..InstanceState::default() };
    let carrier = studio.add_instance(carrier, &state).unwrap();
    let ball =
        studio.add_instance(ball, &InstanceState { translation: vec3(4.0, 1.0, 0.0), ..Default::default() }).unwrap();
    studio.attach(ball, carrier, 2).unwrap();
    let camera = Camera { eye: vec3(0.0, 4.0, 6.0), ..FRONT };
    for pipeline in [Pipeline::Compute, Pipeline::Culled] {
        let mut shoot = |style| in_pipeline(&mut studio, &Frame { time: 0.5, camera, ..frame(style) }, pipeline);
        let (shadowed, unshadowed) = (shoot(&style), crate::studio::style("default", "ground.enabled=true"));
        let [red, green, ..] = shadowed.at(SIDE / 2, SIDE / 2);
        assert!(red > 100 && green < 100);
        assert!(differing(&shadowed, &shoot(&unshadowed)) > 100);
    }

    studio.detach(ball, 0.75).unwrap();
    assert!(studio.instance(ball).unwrap().translation.abs_diff_eq(Vec3::X * 0.5, 1e-5));
    studio.attach(ball, carrier, 0).unwrap();
    assert!(studio.attach(carrier, ball, 0).is_err() && studio.attach(ball, ball, 0).is_err());
    studio.remove_model(carrier.model()).unwrap();
    assert!(studio.instance(ball).is_err());
    assert_eq!(count(&studio.shoot(&style), BACKGROUND), (SIDE * SIDE) as usize);
}

#[test]
fn what_a_pose_or_a_bare_bone_takes_far_away_still_casts_its_shadow() {
    let style = style("xps", "light1.direction=[1,0,1] cast_shadows.enabled=true cast_shadows.resolution=256");
    // From here, a ball shades the middle of the wall.
    let far = vec3(9.0, 0.0, 9.0);
    let offset = Transform { translation: far, ..Transform::IDENTITY };
    let mut studio = Studio::new();
    let mut unshadowed = Vec::new();
    for case in ["shared, mixed", "own", "prop, clip", "prop, layer", "prop, joints", "prop, shared", "prop, own"] {
        let ball = model(&scaled(Shape::sphere(8), 0.3), Material::default());
        let mut carrier = Model { clips: vec![clip([]), clip([glide(ball.nodes.len(), far, far)])], ..ball.clone() };
        carrier.nodes.push(Node::default());
        let (nodes, has_prop) = (carrier.nodes.len(), case.starts_with("prop"));
        studio.show([carrier, model(&card(0.0), Material::default())]);
        let id = studio.scene_instances()[0];
        let [still, away] = [0, 1].map(|clip| studio.clip(id.model(), clip).unwrap());
        let moved = if has_prop { nodes - 1 } else { 0 };
        let controls = [Controls { pose: Some([(moved, offset)].into()), ..Controls::default() }];
        let shared = if case.contains("shared") { &controls[..] } else { &[] };
        // It stands behind the wall.
        let state = InstanceState { translation: vec3(-0.5, 0.0, -0.5), ..InstanceState::default() };
        studio.set_instance(id, &InstanceState { clip: (case == "prop, clip").then_some(away), ..state }).unwrap();
        match case {
            "shared, mixed" => studio.set_layers(id, &[Layer::new(still, 0.0)]).unwrap(),
            "prop, layer" => studio.set_layers(id, &[Layer::new(away, 0.0)]).unwrap(),
            "prop, joints" => {
                studio.set_joints(id, Some(&[vec![Transform::IDENTITY; moved], vec![offset]].concat())).unwrap()
            }
            "own" | "prop, own" => studio.set_controls(id, Some(&controls[0])).unwrap(),
            _ => {}
        }
        let frame = Frame { controls: shared, ..frame(&style) };
        if has_prop {
            assert_eq!(seen_at(&studio.render(&frame).unwrap(), Vec3::ZERO), [255; 4], "{case}");
            let (prop, _) = add(&mut studio, &Arc::new(ball));
            let prop = studio.add_instance(prop, &InstanceState::default()).unwrap();
            studio.attach(prop, id, moved).unwrap();
        }
        unshadowed.extend((seen_at(&studio.render(&frame).unwrap(), Vec3::ZERO)[2] > 220).then_some(case));
    }
    assert!(unshadowed.is_empty(), "{unshadowed:?}");
}

#[test]
fn the_box_of_given_joints_grows_with_them() {
    let mut studio = Studio::new();
    let (model, _) = add(&mut studio, &arm(0.2, []));
    let id = studio.add_instance(model, &InstanceState::default()).unwrap();
    for (angle, length, scale) in [(0.0, 1.0, 1.0), (0.6, 1.0, 1.0), (0.6, 2.0, 1.0), (0.6, 2.0, 1.5)] {
        let joint = Transform {
            translation: Vec3::Y * length,
            rotation: Quat::from_rotation_z(angle),
            scale: Vec3::splat(scale),
        };
        studio.set_joints(id, Some(&[joint; 3])).unwrap();
        assert_tips_are_drawn(&mut studio, 0.0);
    }
}

#[test]
fn springs_swing_under_layers_and_carry_what_is_attached_to_them() {
    let mut swinging = Arc::unwrap_or_clone(arm(1e-3, [clip([glide(0, Vec3::ZERO, Vec3::ZERO)])]));
    let joint = SpringJoint {
        node: 1,
        tail: Vec3::Y,
        hit_radius: 0.0,
        stiffness: 0.0,
        gravity: Vec3::X * 9.0,
        drag: 0.5,
        limit: None,
    };
    swinging.springs.push(Spring { joints: vec![joint], ..Spring::default() });
    let mut studio = Studio::new();
    let [(swinging, clips), (still, _)] = [Arc::new(swinging), arm(1e-3, [])].map(|model| add(&mut studio, &model));
    let parent = studio.add_instance(swinging, &InstanceState::default()).unwrap();
    studio.set_layers(parent, &[Layer::new(clips[0], 0.0)]).unwrap();
    let child = studio.add_instance(still, &InstanceState::default()).unwrap();
    studio.attach(child, parent, 2).unwrap();
    let drawn = studio.posed_mesh(&Frame { history: History::Live, ..frame(&flat()) }).unwrap();
    let Bounds { min, max } = drawn.positions.into_iter().collect();
    assert!(min.abs_diff_eq(vec3(1.0, 1.0, 0.0), 0.01) && max.abs_diff_eq(vec3(3.0, 1.0, 0.0), 0.01), "{min} {max}");
}
