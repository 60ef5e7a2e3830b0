//! All pipelines give the same picture, whatever the scene, the camera and the size of the batches.

use crate::{builder::Shape, skinning::signed, studio::*};
use fastrand::Rng;
use glam::{Affine2, Vec2, Vec3};
use inkhull::{
    import,
    model::{Alpha, Material, Model, Texture},
    render::{Frame, Limits, Options, Pipeline, Pixels, Timing},
    scene::{Camera, Crowd, Scene},
};
use std::sync::Arc;

fn draw(studio: &mut Studio, frame: &Frame, pipeline: Pipeline) -> (Pixels, Timing) {
    let pixels = studio.render(&Frame { options: Options { pipeline, ..frame.options }, ..*frame }).unwrap();
    studio.finish().unwrap();
    (pixels, studio.take_timings().pop().unwrap())
}

/// Small shapes of every kind of material, some mirrored, and two that lie in one plane.
fn oddments(rng: &mut Rng) -> Vec<(Arc<Model>, Option<usize>)> {
    let speckles: Vec<_> =
        (0..64).map(|_| [rng.u8(..), rng.u8(..), rng.u8(..), rng.choice([0, 100, 160, 255, 255]).unwrap()]).collect();
    let fine_card = |across| Shape::grid(across, 17, |x, y| (Vec3::new(x - 0.5, y, 0.3 * x), Vec3::Z));
    let mut oddment = |(shape, alpha): (Shape, Alpha)| {
        let base_texture = Some(Texture { transform: Affine2::from_scale(Vec2::splat(2.0)), ..Texture::new(0) });
        let material = Material { alpha, two_sided: rng.bool(), base_texture, ..Material::default() };
        let mut model = textured(&scaled(shape, 0.6), material, &[image(8, &speckles)]);
        if rng.bool() {
            model.nodes[0].rest.scale = Vec3::new(-1.0, 1.3, 0.8);
            model.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        model
    };
    let kinds = [
        (Shape::sphere(40), Alpha::Opaque),
        (Shape::sphere(32), Alpha::Mask { cutoff: 0.5 }),
        (Shape::sphere(24), Alpha::BLEND),
        (Shape::cube(), Alpha::Opaque),
        (fine_card(20), Alpha::Blend { solid_from: 0.8, writes_depth: true }),
    ];
    let coplanar = joined([
        model(&fine_card(19), colored([1.0, 0.0, 0.0, 1.0])),
        model(&fine_card(19), colored([0.0, 0.0, 1.0, 1.0])),
    ]);
    kinds.into_iter().map(&mut oddment).chain([coplanar]).map(|model| (Arc::new(model), None)).collect()
}

#[test]
fn culling_never_changes_the_picture() {
    let styles = [
        style("default", ""),
        style("genshin", "outline.units=pixels"),
        style("xps", "outline.normals=shading contour.enabled=true contour.curvature=true"),
    ];
    let mascot = (Arc::new(import::mascot()), Some(0));
    let mut studio = Studio::new();
    let (mut whole, mut culled, mut covered) = (0, 0, 0);
    for seed in 0..18 {
        let rng = &mut Rng::with_seed(seed);
        let mut cast = oddments(rng);
        cast.insert(0, mascot.clone());
        let scene = Crowd { count: 25, spacing: Some(0.9), scale: 1.0 }.scene(&cast);
        studio.set_scene(&scene).unwrap();
        // From afar, from among them, and from so near a surface that it crosses the near plane.
        let eye = match seed % 3 {
            0 => 14.0 * signed(rng).normalize(),
            1 => 2.0 * signed(rng),
            _ => scene.instances[8].translation + 0.605 * signed(rng).normalize(),
        };
        let camera = Camera { eye, target: 0.5 * signed(rng), fov: 30.0 + 70.0 * rng.f32() };
        let options = Options {
            size: [rng.u32(200..300), rng.u32(150..200)],
            msaa: [1, 4][seed as usize % 2],
            ..frame(&styles[0]).options
        };
        let frame = Frame { camera, options, time: rng.f64(), ..frame(&styles[seed as usize / 6]) };

        let (wanted, unculled) = draw(&mut studio, &frame, Pipeline::Compute);
        let (got, timing) = draw(&mut studio, &frame, Pipeline::Culled);
        assert_eq!((unculled.pipeline, timing.pipeline), (Pipeline::Compute, Pipeline::Culled));
        assert!(
            differing(&got, &wanted) <= wanted.rgba.len() / 10_000,
            "seed {seed}: {} pixels differ",
            differing(&got, &wanted)
        );
        assert!(draw(&mut studio, &frame, Pipeline::Culled).0 == got, "seed {seed}: two runs differ");
        (whole, culled) = (whole + unculled.triangles_drawn, culled + timing.triangles_drawn);
        covered += wanted.rgba.len() - count(&wanted, BACKGROUND);
    }
    assert!(culled * 10 < whole && covered > 200_000, "{culled} of {whole} triangles, on {covered} pixels");
}

#[test]
fn every_pipeline_and_batch_size_gives_one_picture() {
    let mut cast = oddments(&mut Rng::with_seed(1));
    cast.insert(0, (Arc::new(import::mascot()), Some(2)));
    let scene = Crowd { count: 16, spacing: Some(0.8), scale: 1.0 }.scene(&cast);
    let mut studio = Studio::new();
    studio.set_scene(&scene).unwrap();
    let style = style("default", "cast_shadows.enabled=true cast_shadows.resolution=256 ground.enabled=true");
    let options = Options { size: [200, 150], ..Options::default() };
    let controls = [inkhull::model::Controls {
        morphs: scene.models[0].morphs.iter().map(|morph| (morph.name.clone(), 1.0)).collect(),
        ..Default::default()
    }];
    let frame = Frame {
        options,
        time: 0.4,
        controls: &controls,
        ..Frame::new(&style, Camera::framing(scene.bounds(&[]), options.aspect(), 30.0))
    };

    let wanted = draw(&mut studio, &frame, Pipeline::Compute).0;
    assert!(differing(&draw(&mut studio, &frame, Pipeline::Vertex).0, &wanted) <= 3);
    let culled = draw(&mut studio, &frame, Pipeline::Culled).0;
    assert!(differing(&culled, &wanted) <= 3);
    studio.set_limits(Limits { batch_bytes: 100_000, visibility_bytes: 100_000, ..Limits::default() });
    assert!(differing(&draw(&mut studio, &frame, Pipeline::Compute).0, &wanted) <= 3);
    let (in_batches, timing) = draw(&mut studio, &frame, Pipeline::Culled);
    assert!(differing(&in_batches, &culled) <= 3 && timing.triangles_drawn > 10 * 100_000 / 144);
}

fn far_crowd(studio: &mut Studio) -> Camera {
    let scene: Scene = Crowd { count: 100, ..Crowd::default() }.scene(&[(Arc::new(import::mascot()), Some(0))]);
    studio.set_scene(&scene).unwrap();
    Camera::framing(scene.bounds(&[]), 1.0, 30.0)
}

#[test]
fn auto_goes_by_the_scene_and_not_by_the_camera() {
    let mut studio = Studio::of([model(&Shape::cube(), Material::default())]);
    let style = flat();
    assert_eq!(draw(&mut studio, &frame(&style), Pipeline::Auto).1.pipeline, Pipeline::Compute);
    let far = far_crowd(&mut studio);
    for camera in [far, FRONT] {
        assert_eq!(draw(&mut studio, &Frame { camera, ..frame(&style) }, Pipeline::Auto).1.pipeline, Pipeline::Culled);
    }
}

#[test]
fn levels_of_detail_thin_only_what_is_far_and_keep_its_shape() {
    let mut studio = Studio::new();
    let silhouettes = "shading.model=steps contour.enabled=true contour.lit=1 contour.unlit=1 outline.thickness=0";
    let style = style("xps", silhouettes);
    let far = Frame { camera: far_crowd(&mut studio), ..frame(&style) };
    let simpler = |frame: Frame<'_>| Options { lod: 1.0, ..frame.options };
    let (full, before) = draw(&mut studio, &far, Pipeline::Compute);
    let (thinned, after) = draw(&mut studio, &Frame { options: simpler(far), ..far }, Pipeline::Compute);
    assert!(after.triangles_drawn * 10 < before.triangles_drawn && after.triangles_in == before.triangles_in);
    // Each pixel that is solidly in or out, with all its neighbours, stays so.
    let settled = |&(x, y): &(u32, u32)| (0..9).all(|at| full.at(x + at % 3 - 1, y + at / 3 - 1) == full.at(x, y));
    let inner: Vec<_> = (1..SIDE - 1).flat_map(|y| (1..SIDE - 1).map(move |x| (x, y))).filter(settled).collect();
    let moved = inner.iter().filter(|&&(x, y)| thinned.at(x, y) != full.at(x, y)).count();
    assert!(
        moved * 500 < inner.len() && count(&thinned, BACKGROUND) < thinned.rgba.len() * 9 / 10,
        "{moved} of {}",
        inner.len()
    );
    assert!(differing(&draw(&mut studio, &Frame { options: simpler(far), ..far }, Pipeline::Culled).0, &thinned) <= 1);

    studio.show([import::mascot()]);
    let near = Frame { camera: Camera { eye: Vec3::new(0.0, 1.2, 1.5), target: Vec3::Y, ..FRONT }, ..frame(&style) };
    assert!(
        draw(&mut studio, &near, Pipeline::Compute).0
            == draw(&mut studio, &Frame { options: simpler(near), ..near }, Pipeline::Compute).0
    );
}

#[test]
fn a_frozen_cull_camera_shows_what_was_left_out() {
    let mut studio = Studio::of([model(&Shape::sphere(64), Material::default())]);
    let style = flat();
    let options = Options { cull_camera: Some(Camera { eye: Vec3::X * 6.0, ..FRONT }), ..frame(&style).options };
    let pixels = studio.render(&Frame { options, ..frame(&style) }).unwrap();
    assert_eq!([-0.6, 0.8].map(|x| seen_at(&pixels, [x, 0.0, 0.6])), [BACKGROUND, [255; 4]]);
}
