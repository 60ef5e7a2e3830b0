//! Layers, turns, given poses and root motion, against values worked out by hand.

use crate::{builder::Shape, studio::*};
use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3, vec3};
use inkhull::{
    Frame, InstanceState, Layer, Renderer, Turn,
    model::*,
    render::{ClipId, InstanceId, ModelId, Needs, PreparedModel},
};
use std::{
    f32::consts::{FRAC_PI_2, FRAC_PI_4},
    sync::Arc,
};

pub fn add(renderer: &mut Renderer, model: &Arc<Model>) -> (ModelId, Vec<ClipId>) {
    let id = renderer.add_model(PreparedModel::new(model.clone(), Needs::default()).unwrap()).unwrap();
    (id, (0..model.clips.len()).map(|clip| renderer.clip(id, clip).unwrap()).collect())
}

fn track(target: Target, values: &[&[f32]]) -> Track {
    let times = (0..values.len()).map(|key| key as f32 / (values.len() - 1).max(1) as f32).collect();
    Track { target, interpolation: Interpolation::Linear, times, values: values.concat() }
}

pub fn clip(tracks: impl Into<Vec<Track>>) -> Clip {
    Clip { name: "test".into(), duration: 1.0, tracks: tracks.into() }
}

pub fn glide(node: usize, from: Vec3, to: Vec3) -> Track {
    track(Target::Translation(node), &[&from.to_array(), &to.to_array()])
}

pub fn held(node: usize, rotation: Quat) -> Track {
    track(Target::Rotation(node), &[&rotation.to_array()])
}

/// Three nodes in a line up +Y, a unit apart, with a ball of this radius on the last.
pub fn arm(radius: f32, clips: impl Into<Vec<Clip>>) -> Arc<Model> {
    let node = |index: usize| Node {
        parent: index.checked_sub(1),
        rest: Transform { translation: Vec3::Y * index.min(1) as f32, ..Transform::IDENTITY },
        ..Node::default()
    };
    Arc::new(Model {
        nodes: (0..3).map(node).collect(),
        joints: vec![Joint { node: 2, node_from_bind: Affine3A::IDENTITY }],
        clips: clips.into(),
        ..model(&scaled(Shape::sphere(6), radius), Material::default())
    })
}

fn drawn_bounds(studio: &mut Studio, time: f64) -> Bounds {
    let mesh = studio.posed_mesh(&Frame { time, ..frame(&flat()) }).unwrap();
    mesh.triangles.as_flattened().iter().map(|&corner| mesh.positions[corner as usize]).collect()
}

/// Holds the GPU's ball and the CPU's joint, of the only arm on stage, to `wanted`.
#[track_caller]
fn assert_hand(studio: &mut Studio, id: InstanceId, time: f64, wanted: Vec3) {
    let places = [drawn_bounds(studio, time).center(), studio.joint(id, 2, time).unwrap().translation.into()];
    assert!(places.iter().all(|place| place.abs_diff_eq(wanted, 3e-3)), "{places:?} is not {wanted} at {time}");
}

fn one_arm(clips: impl Into<Vec<Clip>>) -> (Studio, InstanceId, Vec<ClipId>) {
    let mut studio = Studio::new();
    let (model, clips) = add(&mut studio, &arm(1e-3, clips));
    let id = studio.add_instance(model, &InstanceState::default()).unwrap();
    (studio, id, clips)
}

const HAND: Vec3 = vec3(0.0, 2.0, 0.0);

#[test]
fn a_layer_has_a_clock_of_its_own() {
    let (mut studio, id, clips) = one_arm([clip([glide(0, Vec3::ZERO, Vec3::X)])]);
    for start in [0.0, -7.3, 1e8 + 0.6] {
        let layer = Layer::new(clips[0], start);
        let cases = [
            (layer, [(0.0, 0.0), (0.25, 0.25), (86_400.5, 0.5), (-0.25, 0.75)]),
            (layer.once(), [(-1.0, 0.0), (0.25, 0.25), (1.0, 1.0), (500.5, 1.0)]),
            (layer.with_speed(1.7, start), [(0.0, 0.0), (0.5, 0.85), (1.0, 0.7), (101.0, 0.7)]),
            (layer.with_speed(-0.5, start + 0.5), [(0.5, 0.5), (1.0, 0.25), (2.0, 0.75), (41.0, 0.25)]),
            (layer.with_speed(0.0, start + 3.25), [(0.0, 0.25), (3.25, 0.25), (4.0, 0.25), (1e5, 0.25)]),
            (
                layer.with_time(1.0, start).with_speed(-2.0, start).once(),
                [(0.0, 1.0), (0.25, 0.5), (0.5, 0.0), (9.0, 0.0)],
            ),
        ];
        for (layer, places) in cases {
            studio.set_layers(id, &[layer]).unwrap();
            places.into_iter().for_each(|(time, x)| assert_hand(&mut studio, id, start + time, HAND.with_x(x)));
        }
        assert_eq!([0.9, 1.1].map(|time| layer.once().has_ended(start + time)), [false, true]);
        assert!(!layer.has_ended(start + 1.1));
    }
}

#[test]
fn layers_blend_in_order_by_their_weights_and_masks() {
    let bent = Quat::from_rotation_z(-FRAC_PI_2);
    let (mut studio, id, clips) = one_arm([
        clip([held(0, bent), held(1, bent)]),
        clip([glide(0, Vec3::Z * 4.0, Vec3::Z * 4.0)]),
        clip([
            glide(0, Vec3::X * 9.0, Vec3::X * 11.0),
            track(Target::Rotation(1), &[&bent.to_array(), &(bent * bent).to_array()]),
        ]),
    ]);
    let [bend, shift, nod] = [0, 1, 2].map(|clip| Layer::new(clips[clip], 0.0));
    let [elbow, shoulder] =
        [&[(1, 1.0)][..], &[(0, 0.5), (1, 0.0)]].map(|mask| studio.add_mask(id.model(), mask).unwrap());
    let slant = vec3(1.0, 1.0, 0.0).normalize();
    for (layers, wanted) in [
        (&[bend][..], vec3(1.0, -1.0, 0.0)),
        (&[bend.with_weight(0.5)], slant + Vec3::X),
        (&[bend.masked(elbow)], vec3(1.0, 1.0, 0.0)),
        (&[bend.masked(shoulder)], 2.0 * slant),
        (&[bend, shift], HAND + Vec3::Z * 4.0),
        (&[shift, bend.with_weight(0.5)], slant + vec3(1.0, 0.0, 2.0)),
        (&[shift, bend.masked(elbow)], vec3(1.0, 1.0, 4.0)),
        (&[shift, nod.additive().once()], vec3(3.0, 1.0, 4.0)),
        (&[bend, nod.additive().once().with_weight(0.5)], vec3(2.0, 0.0, 0.0) - slant),
        (&[], HAND),
    ] {
        studio.set_layers(id, layers).unwrap();
        assert_hand(&mut studio, id, 1.0, wanted);
    }
}

#[test]
fn layers_blend_morphs_and_a_masked_one_moves_only_its_own() {
    let mut model =
        Arc::unwrap_or_clone(arm(1e-3, [0, 1].map(|morph| clip([track(Target::Morph(morph), &[&[0.5], &[1.0]])]))));
    let morph = |position| {
        let deltas = (0..model.vertices.len() as u32).map(|vertex| MorphDelta { vertex, position, normal: Vec3::ZERO });
        Morph { deltas: deltas.collect(), ..Morph::default() }
    };
    model.morphs = vec![morph(Vec3::X), morph(Vec3::Z)];
    let mut studio = Studio::new();
    let (model, clips) = add(&mut studio, &Arc::new(model));
    let id = studio.add_instance(model, &InstanceState { clip: Some(clips[0]), ..InstanceState::default() }).unwrap();
    let (mask, layer) = (studio.add_mask(model, &[(1, 1.0)]).unwrap(), Layer::new(clips[1], 0.0).with_weight(0.4));
    for (layer, x, z) in [(layer, 0.45, 0.3), (layer.masked(mask), 0.75, 0.3), (layer.additive(), 0.75, 0.1)] {
        studio.set_layers(id, &[layer]).unwrap();
        let got = drawn_bounds(&mut studio, 0.5).center();
        assert!(got.abs_diff_eq(vec3(x, 2.0, z), 1e-3), "{got}");
    }
}

#[test]
fn cross_fades_ease_never_jump_and_keep_overlays_on_top() {
    let (mut studio, id, clips) = one_arm([1.0, 2.0, 3.0].map(|x| clip([glide(0, Vec3::X * x, Vec3::X * x)])));
    studio.cross_fade(id, Layer::new(clips[1], 10.3), 10.3, 2.0).unwrap();
    for (time, x) in [(10.3, 0.0), (10.8, 0.3125), (11.3, 1.0), (12.3, 2.0), (1e6, 2.0)] {
        assert_hand(&mut studio, id, time, HAND.with_x(x));
    }
    let overlay = Layer::new(clips[2], 0.0).additive();
    studio.cross_fade(id, overlay, 20.0, 0.0).unwrap();
    let (rng, mut now) = (&mut Rng::with_seed(3), 20.0);
    for _ in 0..300 {
        now += 0.1 + 0.3 * rng.f64();
        let before = studio.joint(id, 2, now).unwrap();
        studio.cross_fade(id, Layer::new(clips[rng.usize(..3)], now), now, 0.2 + 0.4 * rng.f32()).unwrap();
        assert!(studio.joint(id, 2, now).unwrap().abs_diff_eq(before, 1e-3));
        let layers = studio.layers(id).unwrap();
        assert!(
            layers.len() <= 6
                && layers[layers.len() - 1].plays(clips[2])
                && layers[layers.len() - 1].weight(now) == 1.0
        );
    }
    // More fades at once than there are layers.
    (0..20).for_each(|count| studio.cross_fade(id, Layer::new(clips[count % 3], now), now, 5.0).unwrap());
    assert_hand(&mut studio, id, now + 5.1, HAND.with_x(2.0));
}

#[test]
fn masked_and_additive_cross_fades_never_run_out_of_layers() {
    let (mut studio, id, clips) = one_arm([1.0, 2.0, 3.0].map(|x| clip([glide(0, Vec3::X * x, Vec3::X * x)])));
    let masks = [1.0, 0.5].map(|weight| studio.add_mask(id.model(), &[(0, weight)]).unwrap());
    for mask in masks {
        studio.set_layers(id, &[]).unwrap();
        for count in 0..20 {
            let (now, before) = (count as f64, studio.joint(id, 2, count as f64).unwrap());
            studio.cross_fade(id, Layer::new(clips[count % 3], now).masked(mask), now, 0.3).unwrap();
            assert!(studio.joint(id, 2, now).unwrap().abs_diff_eq(before, 1e-3));
            assert!(studio.layers(id).unwrap().len() <= 3);
        }
    }
    // A fade from nothing to nothing is as good as over.
    let wave = Layer::new(clips[0], 0.0).masked(masks[0]);
    studio.set_layers(id, &[wave.with_weight(0.0).fading_to(0.0, 0.0, 1.0); 3]).unwrap();
    studio.cross_fade(id, wave, 0.0, 1.0).unwrap();
    assert_eq!(studio.layers(id).unwrap().len(), 1);

    let (rng, mut now) = (&mut Rng::with_seed(5), 0.0);
    for _ in 0..500 {
        now += 0.2 * rng.f64();
        let clip = clips[rng.usize(..3)];
        let layer = Layer::new(clip, now).with_speed(1.0 + rng.f32(), now);
        let layer = [layer, layer.additive(), layer.masked(masks[0]), layer.masked(masks[1])][rng.usize(..4)];
        studio.cross_fade(id, layer, now, 0.1 + 2.0 * rng.f32()).unwrap();
        let is_fading_in = |new: &Layer| new.plays(clip) && new.speed() == layer.speed() && new.weight(now) < 0.01;
        assert!(studio.layers(id).unwrap().iter().any(is_fading_in));
    }
}

#[test]
fn a_mask_is_only_for_its_own_model() {
    let (mut studio, id, clips) = one_arm([clip([])]);
    // The two are alike, so that their masks lie at the same place.
    let (twin, _) = add(&mut studio, &arm(1e-3, [clip([])]));
    let [own, foreign] = [id.model(), twin].map(|model| studio.add_mask(model, &[(1, 1.0)]).unwrap());
    let mut layer = Layer::new(clips[0], 0.0);
    assert!(own != foreign && studio.set_layers(id, &[layer.masked(foreign).masked(foreign)]).is_err());
    for _ in 0..5 {
        assert!(studio.set_layers(id, &[layer.masked(foreign)]).is_err());
        layer = layer.masked(own);
        studio.set_layers(id, &[layer]).unwrap();
        assert!(layer.plays(clips[0]));
        assert!(studio.update_layers(id.model(), |_, layers| layers[0] = layers[0].masked(foreign)).is_err());
    }
}

#[test]
fn faulty_controls_are_errors_and_change_nothing() {
    let ((mut studio, id, _), style) = (one_arm([]), flat());
    let posed = |offset| Controls { pose: Some([(1, offset)].into()), ..Controls::default() };
    studio.set_controls(id, Some(&posed(Transform { translation: Vec3::X, ..Transform::IDENTITY }))).unwrap();
    for controls in [
        Controls { morphs: [("smile".into(), f32::NAN)].into(), ..Controls::default() },
        Controls { expressions: [("happy".into(), f32::INFINITY)].into(), ..Controls::default() },
        Controls { look_at: glam::Vec2::NAN, ..Controls::default() },
        posed(Transform { translation: Vec3::NAN, ..Transform::IDENTITY }),
        posed(Transform { scale: Vec3::INFINITY, ..Transform::IDENTITY }),
        posed(Transform { rotation: Quat::from_xyzw(0.0, 0.0, 0.0, 0.0), ..Transform::IDENTITY }),
    ] {
        assert!(studio.set_controls(id, Some(&controls)).is_err());
        assert!(studio.render(&Frame { controls: &[controls], ..frame(&style) }).is_err());
    }
    assert_hand(&mut studio, id, 0.0, HAND.with_x(1.0));
}

#[test]
fn joints_turn_about_the_models_axes_and_look_at_points_within_their_limits() {
    let mut model = Arc::unwrap_or_clone(arm(1e-3, []));
    // The elbow's own axes are not the model's, and the hand is ahead of it.
    let twist = Quat::from_scaled_axis(vec3(0.4, 2.0, -1.0));
    (model.nodes[1].rest.rotation, model.nodes[2].rest.translation) = (twist, twist.inverse() * Vec3::Z);
    let mut studio = Studio::new();
    let (model, _) = add(&mut studio, &Arc::new(model));
    let state = InstanceState {
        translation: Vec3::X * 5.0,
        rotation: Quat::from_rotation_y(1.0),
        scale: 2.0,
        ..Default::default()
    };
    let (id, place) = (studio.add_instance(model, &state).unwrap(), state.world_from_model());
    let look = |way: Vec3, limit| Turn::looking_at(1, place.transform_point3(Vec3::Y + 7.0 * way), limit);
    let (aside, slant) = (vec3(-2.0, 1.0, 2.0) / 3.0, vec3(1.0, 0.0, 1.0).normalize());
    for (turn, way) in [
        (Turn::by(1, Quat::from_rotation_x(FRAC_PI_2)), Vec3::NEG_Y),
        (Turn::by(1, Quat::from_rotation_y(FRAC_PI_2)).with_weight(0.5), slant),
        (look(aside, 2.0), aside),
        (look(Vec3::X, FRAC_PI_4), slant),
        (look(Vec3::X, 2.0).with_weight(0.5), slant),
    ] {
        studio.set_turns(id, &[turn]).unwrap();
        assert_hand(&mut studio, id, 0.0, place.transform_point3(Vec3::Y + way));
    }
    studio.set_turns(id, &[look(aside, 2.0)]).unwrap();
    let ear = studio.joint(id, 1, 0.0).unwrap().transform_vector3(twist.inverse() * Vec3::X);
    assert!(ear.y.abs() < 1e-4, "a head that looks must stay level");
}

#[test]
fn given_joints_replace_the_clip_until_they_are_taken_away() {
    let (mut studio, id, clips) = one_arm([clip([glide(0, Vec3::X, Vec3::X)])]);
    studio.set_instance(id, &InstanceState { clip: Some(clips[0]), ..InstanceState::default() }).unwrap();
    let joint = Transform { translation: Vec3::Z, scale: Vec3::splat(2.0), ..Transform::IDENTITY };
    studio.set_joints(id, Some(&[joint; 3])).unwrap();
    assert_hand(&mut studio, id, 0.0, Vec3::Z * 7.0);
    let mirrored = Transform { scale: vec3(-400.0, 400.0, 400.0), ..Transform::IDENTITY };
    studio.set_joints(id, Some(&[mirrored, Transform::IDENTITY, Transform::IDENTITY])).unwrap();
    let mesh = studio.posed_mesh(&frame(&flat())).unwrap();
    let corners = mesh.triangles.iter().map(|corners| corners.map(|corner| mesh.positions[corner as usize]));
    assert!(corners.map(|[a, b, c]| a.dot(b.cross(c))).sum::<f32>() > 0.1, "a mirror must not turn it inside out");
    studio.set_joints(id, None).unwrap();
    assert_hand(&mut studio, id, 0.0, HAND.with_x(1.0));
}

#[test]
fn root_motion_that_is_handed_back_gives_the_clip_as_it_was() {
    // A quarter of a circle in each round, with a hop.
    let steps = || (0..=30).map(|step| step as f32 / 30.0);
    let places = Vec::from_iter(
        steps().map(|t| [3.0 * (1.0 - (t * FRAC_PI_2).cos()), t * (1.0 - t), 3.0 * (t * FRAC_PI_2).sin()]),
    );
    let turns = Vec::from_iter(steps().map(|t| Quat::from_rotation_y(t * FRAC_PI_2).to_array()));
    let curve = clip([
        track(Target::Translation(0), &Vec::from_iter(places.iter().map(|place| &place[..]))),
        track(Target::Rotation(0), &Vec::from_iter(turns.iter().map(|turn| &turn[..]))),
    ]);
    let (mut studio, original, clips) = one_arm([curve, clip([glide(0, Vec3::ZERO, Vec3::Z * 2.0)])]);
    let [curve, straight] = [0, 1].map(|clip| studio.take_root_motion(clips[clip]).unwrap());
    let start = InstanceState { rotation: Quat::from_rotation_y(0.5), scale: 2.0, ..InstanceState::default() };
    studio.set_instance(original, &InstanceState { clip: Some(clips[0]), ..start }).unwrap();
    let id = studio.add_instance(original.model(), &InstanceState { clip: Some(curve), ..start }).unwrap();
    let at_once = studio.root_motion(id, 0.0, 6.0).unwrap();
    for step in 1..=60 {
        let (from, to) = (f64::from(step - 1) / 10.0, f64::from(step) / 10.0);
        let moved = studio.root_motion(id, from, to).unwrap();
        studio.set_instance(id, &moved).unwrap();
        let [got, wanted] = [id, original].map(|id| studio.joint(id, 2, to).unwrap());
        assert!(step >= 10 || got.abs_diff_eq(wanted, 0.02), "{got} is not {wanted}");
        assert!(
            moved.translation.y == 0.0 && Vec3::from(got.translation).with_y(0.0).distance(moved.translation) < 1.0
        );
    }
    // Six quarters end across the circle.
    for state in [at_once, studio.instance(id).unwrap()] {
        assert!(state.translation.abs_diff_eq(start.rotation * Vec3::X * 12.0, 0.02), "{state:?}");
        assert!((state.rotation * Vec3::Z).abs_diff_eq(start.rotation * Vec3::NEG_Z, 1e-3));
    }

    studio.set_instance(id, &InstanceState::default()).unwrap();
    let walk = Layer::new(straight, 0.0);
    for (layer, z) in
        [(walk, 5.0), (walk.once(), 2.0), (walk.with_weight(0.5), 2.5), (walk.with_speed(-1.0, 0.0), -5.0)]
    {
        studio.set_layers(id, &[layer]).unwrap();
        assert!(studio.root_motion(id, 0.0, 2.5).unwrap().translation.abs_diff_eq(Vec3::Z * z, 1e-3));
    }
}

#[test]
fn faulty_requests_are_errors_and_change_nothing() {
    let (mut studio, id, clips) = one_arm([clip([glide(0, Vec3::X, Vec3::X)]), clip([])]);
    let (other, foreign) = add(&mut studio, &arm(0.1, [clip([])]));
    let (good, mask) = (Layer::new(clips[0], 0.0), studio.add_mask(other, &[(0, 1.0)]).unwrap());
    studio.set_layers(id, &[good]).unwrap();
    studio.remove_clip(clips[1]).unwrap();
    assert!(studio.remove_clip(clips[0]).is_err());
    let faulty = [
        Layer::new(foreign[0], 0.0),
        Layer::new(clips[1], 0.0),
        Layer::new(clips[0], f64::NAN),
        Layer::new(clips[0], 1e12),
        good.masked(mask),
        good.with_weight(f32::NAN),
        good.with_speed(f32::INFINITY, 0.0),
        good.fading_to(0.0, 0.0, 31.0),
        good.fading_to(0.0, f64::NEG_INFINITY, 1.0),
    ];
    for layer in faulty {
        assert!(
            studio.set_layers(id, &[layer]).is_err()
                && studio.cross_fade(id, layer.with_weight(1.0), 0.0, 1.0).is_err()
        );
        assert!(studio.update_layers(id.model(), |_, layers| layers[0] = layer).is_err());
    }
    let bent = Transform { rotation: Quat::from_xyzw(1.0, 1.0, 1.0, 1.0), ..Transform::IDENTITY };
    let results = [
        studio.set_layers(id, &[good; Layer::MAX + 1]),
        studio.cross_fade(id, good, 0.0, -1.0),
        studio.add_mask(id.model(), &[(3, 1.0)]).map(drop),
        studio.add_mask(id.model(), &[(0, 1.5)]).map(drop),
        studio.set_turns(id, &[Turn::by(3, Quat::IDENTITY)]),
        studio.set_turns(id, &[Turn::by(0, bent.rotation)]),
        studio.set_turns(id, &[Turn::looking_at(0, Vec3::NAN, 1.0)]),
        studio.set_joints(id, Some(&[Transform::IDENTITY; 2])),
        studio.set_joints(id, Some(&[bent; 3])),
        studio.joint(id, 3, 0.0).map(drop),
        studio.joint(id, 0, f64::NAN).map(drop),
        studio.root_motion(id, 0.0, f64::INFINITY).map(drop),
    ];
    assert!(results.iter().all(Result::is_err), "{results:?}");
    assert_hand(&mut studio, id, 0.0, HAND.with_x(1.0));

    // The next to take its row has nothing of it.
    studio.remove_instance(id).unwrap();
    assert!(studio.set_layers(id, &[good]).is_err());
    let id = studio.add_instance(id.model(), &InstanceState::default()).unwrap();
    assert_hand(&mut studio, id, 0.0, HAND);
}
