//! Memory, limits, failures and timings.

use crate::{builder::Shape, studio::*};
use glam::Vec3;
use inkhull::{
    gpu,
    model::{Material, Model, Texture},
    render::{Error, Frame, Limits, Measure, Options, Pipeline, Pixels, Renderer},
    scene::{Camera, Crowd, Instance, Scene},
};
use std::sync::Arc;

fn ball(segments: u32) -> Model {
    let material = Material { base_texture: Some(Texture::new(0)), ..Material::default() };
    textured(&Shape::sphere(segments), material, &[image(2, &[[200, 40, 40, 255], [40, 40, 200, 255]])])
}

#[test]
fn each_failed_allocation_is_an_error_that_leaks_nothing_and_does_no_lasting_harm() {
    PIPELINES.into_iter().for_each(fail_each_allocation);
}

fn fail_each_allocation(pipeline: Pipeline) {
    let style = style("default", "cast_shadows.enabled=true cast_shadows.resolution=256");
    let frame = Frame { options: Options { size: [32; 2], pipeline, ..Options::default() }, ..frame(&style) };
    let draw = |renderer: &mut Renderer| -> Result<Pixels, Error> {
        Renderer::new(renderer.gpu())?;
        renderer.set_scene(&Scene::of(ball(8)))?;
        renderer.render(&frame)
    };
    let mut studio = Studio::alone();
    let wanted = draw(&mut studio).unwrap();
    let mut failures = 0;
    loop {
        // Another size and pipeline in between make the frame allocate all its buffers anew.
        let options = Options { size: [700; 2], msaa: 1, pipeline: Pipeline::Vertex, ..frame.options };
        studio.render(&Frame { options, style: &flat(), ..frame }).unwrap();
        studio.gpu().fail_allocation_after(failures);
        match draw(&mut studio) {
            Ok(_) => break,
            Err(error) => assert!(matches!(error, Error::Gpu(gpu::Error::OutOfMemory { .. })), "{error}"),
        }
        assert!(draw(&mut studio).unwrap() == wanted, "after failure {failures}");
        failures += 1;
    }
    assert!(failures > 25, "{failures}");
}

#[test]
fn changes_of_model_size_style_and_pipeline_leave_memory_flat() {
    let styles = [style("default", ""), style("gamestudio", "cast_shadows.enabled=true cast_shadows.resolution=256")];
    let mut studio = Studio::alone();
    let mut round = || {
        for change in 0..12 {
            let crowd = Crowd { count: 1 + change % 4, ..Crowd::default() };
            studio.set_scene(&crowd.scene(&[(Arc::new(ball(8 + 4 * change as u32)), None)])).unwrap();
            let pipeline = [Pipeline::Vertex, Pipeline::Compute, Pipeline::Culled][change % 3];
            let options = Options { size: [40 + 30 * change as u32, 64], pipeline, ..Options::default() };
            (0..4).for_each(|_| studio.draw(&Frame { options, ..frame(&styles[change % 2]) }).unwrap());
        }
        studio.finish().unwrap();
        (studio.gpu().reserved_bytes(), studio.pipeline_count())
    };
    let first = round();
    assert_eq!([round(), round()], [first; 2]);
}

#[test]
fn a_crowd_too_large_is_refused_with_the_count_that_fits() {
    let mut heavy = ball(4);
    heavy.joints = vec![heavy.joints[0]; 60_000];
    let mut studio = Studio::of([ball(8)]);
    let before = studio.shoot(&flat());
    let mut scene = Scene::of(heavy);
    let fits = studio.largest_crowd(&scene.models);
    scene.instances.resize(fits + 1, Instance::default());
    assert!(
        matches!(studio.set_scene(&scene), Err(Error::CrowdTooLarge { count, fits: said }) if (count, said) == (fits + 1, fits))
    );
    assert!(studio.shoot(&flat()) == before);
    scene.instances.pop();
    studio.set_scene(&scene).unwrap();
    assert!(count(&studio.shoot(&flat()), BACKGROUND) < before.rgba.len());
}

#[test]
fn broken_scenes_and_frames_are_errors() {
    let style = flat();
    let mut studio = Studio::new();
    assert!(studio.pixels().is_err());

    let good = Scene::of(ball(8));
    let one = Instance::default();
    let instances = [
        Instance { model: 1, ..one },
        Instance { clip: Some(0), ..one },
        Instance { scale: -1.0, ..one },
        Instance { translation: Vec3::NAN, ..one },
    ];
    let mut out_of_range = ball(8);
    out_of_range.vertices[0].joints[3] = 9;
    let scenes = instances.map(|instance| Scene { instances: vec![instance], ..good.clone() });
    for scene in scenes.into_iter().chain([Scene::of(out_of_range)]) {
        assert!(matches!(studio.set_scene(&scene), Err(Error::Invalid(_))));
    }

    studio.set_scene(&good).unwrap();
    let fine = frame(&style);
    let with = |options| Frame { options, ..fine };
    for frame in [
        with(Options { size: [0, 8], ..fine.options }),
        with(Options { size: [8, 8193], ..fine.options }),
        with(Options { msaa: 2, ..fine.options }),
        Frame { camera: Camera { target: FRONT.eye, ..FRONT }, ..fine },
        Frame { time: f64::NAN, ..fine },
    ] {
        assert!(matches!(studio.draw(&frame), Err(Error::Invalid(_))));
    }
}

#[test]
fn each_frame_reports_its_passes_and_counts() {
    let model = ball(16);
    let (triangles, vertices) = (model.triangles.len() as u64, model.vertices.len() as u64);
    let mut studio = Studio::of([model]);
    let style = style("xps", "");
    let cases = [
        (Pipeline::Vertex, Measure::Times),
        (Pipeline::Compute, Measure::Statistics),
        (Pipeline::Culled, Measure::Times),
        (Pipeline::Compute, Measure::Nothing),
    ];
    for (pipeline, measure) in cases {
        studio
            .draw(&Frame { options: Options { pipeline, measure, ..frame(&style).options }, ..frame(&style) })
            .unwrap();
    }
    assert_eq!(studio.take_timings().len(), 2, "two frames are in flight");
    studio.finish().unwrap();
    let [culled, unmeasured] = &studio.take_timings()[..] else { panic!("two frames were left") };
    let mut passes: Vec<_> = culled.passes.iter().map(|pass| pass.0).collect();
    passes.retain(|&name| name != "clear");
    assert_eq!(passes, ["cull", "pose", "visibility", "backdrop", "bin", "shade", "resolve"]);
    assert!(
        culled.gpu_ms().unwrap() > 0.0 && culled.triangles_in == triangles && culled.triangles_drawn == 2 * triangles
    );
    assert_eq!(
        (unmeasured.gpu_ms(), unmeasured.triangles_drawn, unmeasured.vertices_skinned),
        (None, 2 * triangles, vertices)
    );
}

#[test]
fn samples_last_from_batch_to_batch_and_resolve_as_in_culled() {
    let (mut studio, style) = (Studio::new(), style("xps", ""));
    let place = |x| Instance { translation: Vec3::X * x, scale: 0.4, ..Instance::default() };
    studio.set_scene(&Scene { instances: [-1.0, 0.0, 1.0].map(place).into(), ..Scene::of(ball(16)) }).unwrap();
    let frame = Frame { options: Options { msaa: 4, background: None, ..frame(&style).options }, ..frame(&style) };
    let wanted = in_pipeline(&mut studio, &frame, Pipeline::Culled);
    assert!(wanted.rgba.iter().filter(|pixel| (1..255).contains(&pixel[3])).count() > 50);
    for batch_bytes in [1, u64::MAX] {
        studio.set_limits(Limits { batch_bytes, ..Limits::default() });
        assert!(differing(&in_pipeline(&mut studio, &frame, Pipeline::Compute), &wanted) <= 3);
    }
}

#[test]
fn a_renderer_that_does_not_block_gets_ready_over_several_frames() {
    let images = [(); 2].map(|()| image(4096, &vec![[255, 0, 0, 255]; 1 << 23]));
    let [base_texture, emissive_texture] = [0, 1].map(|index| Some(Texture::new(index)));
    let ball =
        textured(&Shape::sphere(24), Material { base_texture, emissive_texture, ..Material::default() }, &images);
    let (mut studio, style) = (Studio::alone(), flat());
    let empty = studio.shoot(&style);
    studio.set_blocking(false);
    studio.set_scene(&Scene::of(ball)).unwrap();
    let detailed = Frame { options: Options { lod: 1.0, ..frame(&style).options }, ..frame(&style) };
    let mut refusals = 0;
    while let Err(error) = studio.draw(&detailed) {
        assert!(matches!(error, Error::NotReady) && differing(&studio.pixels().unwrap(), &empty) == 0);
        refusals += 1;
    }
    // One at least for the textures and levels of detail, and one for the shaders.
    assert!(refusals >= 2);
    assert_near(seen_at(&studio.pixels().unwrap(), Vec3::ZERO), [255, 0, 0, 255]);
}
