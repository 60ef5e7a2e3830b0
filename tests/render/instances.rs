//! Models, clips and instances, by their handles.

use crate::{builder::Shape, skinning::signed, studio::*};
use fastrand::Rng;
use glam::{Quat, Vec3, Vec4, vec3};
use inkhull::{
    model::*,
    render::{
        Error, Frame, InstanceState, Limits, Measure, Needs, Options, Pipeline, PreparedClip, PreparedModel, Timing,
    },
    scene::{Instance, Scene},
};
use std::sync::Arc;

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const WHITE: [u8; 4] = [255; 4];
const PIPELINES: [Pipeline; 3] = [Pipeline::Vertex, Pipeline::Compute, Pipeline::Culled];

/// Moves node 0 by `way` in a second.
fn glide(way: Vec3) -> Clip {
    let values = [[0.0; 3], way.to_array()].concat();
    let track =
        Track { target: Target::Translation(0), interpolation: Interpolation::Linear, times: vec![0.0, 1.0], values };
    Clip { name: "glide".into(), duration: 1.0, tracks: vec![track] }
}

fn small_ball(color: [f32; 4]) -> Arc<Model> {
    Arc::new(Model { clips: vec![glide(Vec3::Y)], ..model(&scaled(Shape::sphere(12), 0.2), colored(color)) })
}

fn at(x: f32, y: f32) -> InstanceState {
    InstanceState { translation: vec3(x, y, 0.0), ..InstanceState::default() }
}

#[test]
fn an_empty_scene_is_its_background() {
    let style = style("default", "cast_shadows.enabled=true ground.enabled=true");
    let mut studio = Studio::new();
    for scene in
        [None, Some(Scene::default()), Some(Scene { models: vec![small_ball([1.0; 4])], instances: Vec::new() })]
    {
        scene.iter().for_each(|scene| studio.set_scene(scene).unwrap());
        for pipeline in PIPELINES {
            studio.pick([0, 0]).unwrap();
            assert_eq!(count(&in_pipeline(&mut studio, &frame(&style), pipeline), BACKGROUND), (SIDE * SIDE) as usize);
            assert_eq!(studio.take_picks()[0].hit, None);
        }
        assert!(studio.posed_mesh(&frame(&style)).unwrap().triangles.is_empty());
    }
}

#[test]
fn any_run_of_changes_gives_the_picture_of_the_scene_that_it_comes_to() {
    let style = style("default", "cast_shadows.enabled=true cast_shadows.resolution=256 ground.enabled=true");
    let models = vec![small_ball([1.0, 0.0, 0.0, 1.0]), small_ball([0.0, 0.0, 1.0, 1.0])];
    let mut studio = Studio::new();
    let mut fresh = inkhull::Renderer::new(studio.gpu()).unwrap();
    let prepared = std::thread::scope(|threads| {
        threads
            .spawn(|| Vec::from_iter(models.iter().map(|model| PreparedModel::new(model.clone(), Needs::default()))))
            .join()
    });
    let ids: Vec<_> = prepared.unwrap().into_iter().map(|model| studio.add_model(model.unwrap()).unwrap()).collect();

    let (rng, mut on_stage) = (&mut Rng::with_seed(1), Vec::new());
    for round in 0..24 {
        for _ in 0..[60, 1, 3, 25][round % 4] {
            let (change, index) = (rng.u8(..if round < 12 { 4 } else { 6 }), rng.usize(..on_stage.len().max(1)));
            let changed = on_stage.get(index).copied().filter(|_| change > 1);
            let instance = Instance {
                model: changed.map_or(rng.usize(..2), |(_, instance): (_, Instance)| instance.model),
                clip: rng.bool().then_some(0),
                time_offset: rng.f32(),
                translation: signed(rng),
                rotation: Quat::from_scaled_axis(signed(rng)),
                scale: 0.5 + rng.f32(),
            };
            let Instance { time_offset, translation, rotation, scale, .. } = instance;
            let clip = instance.clip.and_then(|clip| studio.clip(ids[instance.model], clip));
            let state = InstanceState { clip, time_offset, translation, rotation, scale, ..Default::default() };
            match changed {
                None => on_stage.push((studio.add_instance(ids[instance.model], &state).unwrap(), instance)),
                Some((id, _)) if change == 2 => {
                    on_stage[index] = studio.set_instance(id, &state).map(|()| (id, instance)).unwrap()
                }
                Some(_) => studio.remove_instance(on_stage.swap_remove(index).0).unwrap(),
            }
        }
        fresh.set_scene(&Scene::default()).unwrap();
        fresh
            .set_scene(&Scene { models: models.clone(), instances: on_stage.iter().map(|placed| placed.1).collect() })
            .unwrap();
        let (frame, pipeline) = (Frame { time: 0.3, ..frame(&style) }, PIPELINES[round % 3]);
        assert_eq!(
            differing(&in_pipeline(&mut studio, &frame, pipeline), &in_pipeline(&mut fresh, &frame, pipeline)),
            0,
            "round {round}"
        );
    }
}

#[test]
fn all_instances_of_a_model_can_be_changed_at_once() {
    let mut studio = Studio::new();
    let behind = Instance { translation: Vec3::Z * 9.0, ..Instance::default() };
    studio.set_scene(&Scene { models: vec![small_ball([1.0; 4])], instances: vec![behind; 9000] }).unwrap();
    let ids = studio.scene_instances().to_vec();
    let (model, clip) = (ids[0].model(), studio.clip(ids[0].model(), 0));
    studio.remove_instance(ids[1]).unwrap();
    studio.shoot(&flat());
    let result = studio.update_instances(model, |id, state| match id.index() {
        1 => unreachable!("it has been removed"),
        2 => *state = at(f32::NAN, 0.0),
        5000 => *state = at(-1.0, 0.0),
        8999 => *state = InstanceState { clip, time_offset: 0.5, ..at(1.0, 0.0) },
        index => assert!(id == ids[index] && state.translation.z == 9.0),
    });
    assert!(matches!(result, Err(Error::Invalid(_))) && studio.remove_clip(clip.unwrap()).is_err());
    let pixels = studio.shoot(&flat());
    assert_eq!(
        [[-1.0, 0.0, 0.0], [1.0, 0.5, 0.0], [0.0; 3]].map(|place| seen_at(&pixels, place)),
        [WHITE, WHITE, BACKGROUND]
    );
}

#[test]
fn a_frame_uploads_only_after_a_change() {
    let mut studio = Studio::new();
    let scene = Scene { models: vec![small_ball([1.0; 4])], instances: vec![Instance::default(); 9] };
    let uploads = |studio: &mut Studio, changes| {
        studio.shoot(&style("xps", changes));
        studio.take_timings().pop().unwrap().passes.iter().any(|pass| pass.0 == "upload")
    };
    studio.set_scene(&scene).unwrap();
    assert!(uploads(&mut studio, ""));
    let instances = studio.scene_instances().to_vec();
    studio.set_scene(&scene).unwrap();
    assert!(!uploads(&mut studio, "") && studio.scene_instances() == instances);
    assert!(!uploads(&mut studio, "outline.thickness=2 shadow.brightness=0.1 shadow.tint=0.3 bands.softness=1"));
    assert!(uploads(&mut studio, "rim.power=1"));
    studio.set_instance(instances[3], &at(1.0, 0.0)).unwrap();
    assert!(uploads(&mut studio, "rim.power=1"));
}

#[test]
fn copies_of_a_model_have_their_own_clips_poses_morphs_expressions_and_items() {
    let (face, hat) = (scaled(card(0.0), 0.1), scaled(card(0.0), 0.1).moved(Vec3::Y * 0.25));
    let mut model = joined([model(&face, Material::default()), model(&hat, colored([0.0, 0.0, 1.0, 1.0]))]);
    (model.items, model.parts[1].item) = (vec![Item { name: "hat".into(), shown: false, ..Item::default() }], Some(0));
    let deltas =
        model.parts[0].vertices.clone().map(|vertex| MorphDelta { vertex, position: Vec3::NEG_Y, normal: Vec3::ZERO });
    model.morphs.push(Morph { name: "sink".into(), weight: 0.0, deltas: deltas.collect(), ..Morph::default() });
    model.morphs.push(Morph::default());
    let value = Vec4::new(0.0, -1.0, -1.0, 0.0);
    model.materials[0].morphs.changes.push(MaterialMorph {
        morph: 1,
        property: MorphedProperty::Color,
        adds: true,
        value,
    });
    model.avatar = Some(Avatar {
        expressions: vec![Expression { name: "blush".into(), morphs: vec![(1, 1.0)], ..Default::default() }],
        ..Default::default()
    });

    let (model, mut studio) = (Arc::new(model), Studio::new());
    let id = studio.add_model(PreparedModel::new(model.clone(), Needs::default()).unwrap()).unwrap();
    let rise = studio.add_clip(id, PreparedClip::new(&model, glide(Vec3::Y * 2.0)).unwrap()).unwrap();
    let columns = [-1.25, -0.75, -0.25, 0.25, 0.75, 1.25];
    let copies = columns.map(|x| studio.add_instance(id, &at(x, 0.0)).unwrap());
    studio
        .set_instance(copies[1], &InstanceState { clip: Some(rise), time_offset: 0.5, ..at(columns[1], 0.0) })
        .unwrap();
    let own = [
        Controls {
            pose: Some([(0, Transform { translation: Vec3::Y, ..Transform::IDENTITY })].into()),
            ..Default::default()
        },
        Controls { morphs: [("sink".into(), 1.0)].into(), ..Default::default() },
        Controls { expressions: [("blush".into(), 1.0)].into(), ..Default::default() },
        Controls { items: [("hat".into(), true)].into(), ..Default::default() },
    ];
    copies[2..].iter().zip(&own).for_each(|(&copy, controls)| studio.set_controls(copy, Some(controls)).unwrap());

    let seen = |studio: &mut Studio, controls: &[Controls], pipeline| {
        let pixels = in_pipeline(studio, &Frame { controls, ..frame(&flat()) }, pipeline);
        columns.map(|x| {
            Vec::from_iter(
                [-1.0, 0.0, 0.25, 1.0]
                    .map(|y| (y, seen_at(&pixels, [x, y, 0.0])))
                    .into_iter()
                    .filter(|seen| seen.1 != BACKGROUND),
            )
        })
    };
    let wanted: [&[_]; 6] = [
        &[(0.0, WHITE)],
        &[(1.0, WHITE)],
        &[(1.0, WHITE)],
        &[(-1.0, WHITE)],
        &[(0.0, RED)],
        &[(0.0, WHITE), (0.25, BLUE)],
    ];
    for pipeline in PIPELINES {
        assert_eq!(seen(&mut studio, &[], pipeline), wanted, "{pipeline}");
    }
    assert_eq!(studio.posed_mesh(&frame(&flat())).unwrap().triangles.len(), 7 * face.triangles.len());

    // The frame's controls are for those that have none of their own.
    studio.set_controls(copies[3], None).unwrap();
    let shared = seen(&mut studio, &own[2..3], Pipeline::Culled);
    assert_eq!([&shared[0][..], &shared[2], &shared[3]], [wanted[4], wanted[2], wanted[4]]);
}

#[test]
fn a_handle_of_something_that_is_gone_is_an_error_and_never_anothers() {
    let is_invalid = |result: Result<(), Error>| matches!(result, Err(Error::Invalid(_)));
    let (ball, other_ball, mut studio) = (small_ball([1.0; 4]), small_ball([1.0; 4]), Studio::new());
    let [model, other] = [&ball, &other_ball]
        .map(|model| studio.add_model(PreparedModel::new(model.clone(), Needs::default()).unwrap()).unwrap());
    let prepared = || PreparedClip::new(&ball, glide(Vec3::X)).unwrap();
    assert!(is_invalid(studio.add_clip(other, prepared()).map(drop)));
    let mut broken = glide(Vec3::X);
    broken.tracks[0].target = Target::Translation(9);
    assert!(is_invalid(PreparedClip::new(&ball, broken).map(drop)));

    let clip = studio.add_clip(model, prepared()).unwrap();
    let playing = InstanceState { clip: Some(clip), ..InstanceState::default() };
    let gone = studio.add_instance(model, &playing).unwrap();
    assert!(is_invalid(studio.add_instance(other, &playing).map(drop)) && is_invalid(studio.remove_clip(clip)));
    studio.remove_instance(gone).unwrap();
    studio.remove_clip(clip).unwrap();

    // These take the places that have just become free.
    studio.add_clip(model, prepared()).unwrap();
    let heir = studio.add_instance(model, &at(1.0, 0.0)).unwrap();
    assert!(is_invalid(studio.set_instance(gone, &at(0.0, 0.0))) && is_invalid(studio.remove_instance(gone)));
    assert!(
        is_invalid(studio.set_instance(heir, &playing)) && is_invalid(studio.set_instance(heir, &at(f32::NAN, 0.0)))
    );
    assert_eq!(seen_at(&studio.shoot(&flat()), Vec3::X), WHITE);

    studio.remove_model(model).unwrap();
    assert!(is_invalid(studio.teleport(heir)) && is_invalid(studio.remove_model(model)) && studio.models() == [other]);
    assert_eq!(count(&studio.shoot(&flat()), WHITE), 0);
}

#[test]
fn a_fan_of_many_triangles_is_prepared_and_drawn_whole() {
    const BLADES: u32 = 100_000;
    let rim =
        (0..=BLADES).map(|blade| Quat::from_rotation_z(std::f32::consts::TAU * blade as f32 / BLADES as f32) * Vec3::X);
    let positions = [Vec3::ZERO].into_iter().chain(rim).map(Into::into).collect();
    let fan =
        Shape { positions, normals: Vec::new(), triangles: (1..=BLADES).map(|blade| [0, blade, blade + 1]).collect() };
    let mut studio = Studio::of([model(&fan, Material::default())]);
    assert_eq!(studio.posed_mesh(&frame(&flat())).unwrap().triangles.len(), BLADES as usize);
}

#[test]
fn the_cpu_records_as_much_for_a_large_crowd_as_for_a_small_one_and_still_draws_what_changes() {
    let glass =
        Material { alpha: Alpha::Blend { solid_from: 2.0, writes_depth: false }, ..colored([0.0, 0.0, 1.0, 0.5]) };
    let models = [small_ball([1.0, 0.0, 0.0, 1.0]), Arc::new(model(&scaled(Shape::sphere(12), 0.2), glass))];
    let mut style = style("xps", "cast_shadows.enabled=true cast_shadows.resolution=256");
    let mut studio = Studio::new();
    let (whole, small) = (studio.limits(), Limits { batch_bytes: 1 << 12, ..studio.limits() });
    let mut recorded = Vec::new();
    for (count, thickness) in [(24, 1), (262, 1), (262, 3)] {
        style.set(&format!("outline.thickness={thickness}")).unwrap();
        let place = |index: usize| Instance {
            model: index % 2,
            translation: vec3((index % 17) as f32 - 8.0, (index / 17) as f32 - 8.0, 0.0) * 0.17,
            scale: 0.5,
            ..Instance::default()
        };
        studio.set_scene(&Scene { models: models.to_vec(), instances: (0..count).map(place).collect() }).unwrap();
        let options = Options { pipeline: Pipeline::Compute, measure: Measure::Statistics, ..frame(&style).options };
        let frame = Frame { options, ..frame(&style) };

        studio.set_limits(small);
        let first = studio.render(&frame).unwrap();
        (0..5).for_each(|_| studio.draw(&frame).unwrap());
        // An edit that is uploaded changes no batch.
        let first_one = studio.scene_instances()[0];
        studio.teleport(first_one).unwrap();
        (0..3).for_each(|_| studio.draw(&frame).unwrap());
        let before = studio.recorded_count();
        let replayed = studio.render(&frame).unwrap();
        recorded.push(studio.recorded_count() - before);
        let timings = studio.take_timings();
        let passes = |timing: &Timing| Vec::from_iter(timing.passes.iter().map(|pass| pass.0));
        let last = timings.last().unwrap();
        assert!(["skin", "toon", "outline", "blend"].iter().all(|pass| passes(last).contains(pass)));

        studio.set_limits(whole);
        let wanted = studio.render(&frame).unwrap();
        assert_eq!(studio.take_timings().last().unwrap().statistics[0], last.statistics[0]);
        assert!(differing(&first, &wanted) <= 3 && differing(&replayed, &first) == 0, "{count}, {thickness}");
        // The next round starts with a replay that is stale.
        studio.set_limits(small);
        (0..6).for_each(|_| studio.draw(&frame).unwrap());
    }
    assert!(recorded.iter().all(|&count| count == recorded[0]), "{recorded:?}");
}
