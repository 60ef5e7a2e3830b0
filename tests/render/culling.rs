//! All pipelines give the same picture, whatever the scene, the camera and the size of the batches.

use crate::{builder::Shape, skinning::signed, studio::*};
use fastrand::Rng;
use glam::{Affine2, Quat, U8Vec4, Vec2, Vec3, Vec4};
use inkhull::{
    import,
    model::*,
    render::{Cost, DebugView, Frame, Limits, Options, Pipeline, Pixels, Speeds, Timing},
    scene::{Camera, Crowd, Instance, Scene},
};
use std::{sync::Arc, time::Duration};

fn draw(studio: &mut Studio, frame: &Frame, pipeline: Pipeline) -> (Pixels, Timing) {
    (in_pipeline(studio, frame, pipeline), studio.take_timings().pop().unwrap())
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

/// At most 0.1% of the pixels differ by over 8/255, and the mean is under 0.25/255.
#[track_caller]
fn assert_same_picture(got: &Pixels, wanted: &Pixels, case: impl std::fmt::Debug) {
    let error = |(a, b): (&[u8; 4], &[u8; 4])| {
        (0..4).map(|channel| usize::from(a[channel].abs_diff(b[channel]))).fold(0, usize::max)
    };
    let errors = || got.rgba.iter().zip(&wanted.rgba).map(error);
    let (far_off, sum, all) = (errors().filter(|&error| error > 8).count(), errors().sum::<usize>(), got.rgba.len());
    assert!(far_off <= all / 1000 && sum < all / 4, "{case:?}: of {all} pixels {far_off} differ, by {sum} in all");
}

/// A ball that a morph throws far from where it was bound, and a wall to hide things behind.
fn movers_and_occluders(rng: &mut Rng) -> [(Arc<Model>, Option<usize>); 2] {
    let mut ball = model(&scaled(Shape::sphere(24), 0.3), colored([1.0, 1.0, 0.0, 1.0]));
    let throw = 1.5 * signed(rng);
    let deltas =
        (0..ball.vertices.len() as u32 / 2).map(|vertex| MorphDelta { vertex, position: throw, normal: Vec3::ZERO });
    ball.morphs.push(Morph { name: "throw".into(), weight: 0.0, deltas: deltas.collect(), ..Morph::default() });
    let track = |target, values| Track { target, interpolation: Interpolation::Linear, times: vec![0.0, 1.0], values };
    let tracks = vec![
        track(Target::Morph(0), vec![0.0, 1.0]),
        track(Target::Rotation(0), vec![0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.1]),
    ];
    ball.clips.push(Clip { name: "throw".into(), duration: 1.0, tracks });
    let wall = model(&scaled(card(0.0), 1.2), Material { two_sided: true, ..colored([0.0, 1.0, 1.0, 1.0]) });
    [(Arc::new(ball), Some(0)), (Arc::new(wall), None)]
}

/// Makes the crowd take many waves and submissions, so that nearly every instance can be hidden by another.
const SHORT_SUBMISSIONS: Duration = Duration::from_micros(100);

#[test]
fn culling_never_changes_the_picture() {
    let styles = [
        style("default", ""),
        style("genshin", "outline.units=pixels outline.pixels=12"),
        style("xps", "outline.normals=shading outline.thickness=8 contour.enabled=true contour.curvature=true"),
    ];
    let mascot = (Arc::new(import::mascot()), Some(0));
    let mut studio = Studio::new();
    studio.set_limits(Limits { submission: SHORT_SUBMISSIONS, ..Limits::default() });
    let (mut whole, mut culled, mut covered) = (0, 0, 0);
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let cast = [std::slice::from_ref(&mascot), &oddments(rng)[..], &movers_and_occluders(rng)].concat();
        let mut scene = Crowd { count: 36, spacing: Some(0.9), scale: 1.0 }.scene(&cast);
        scene.instances.iter_mut().for_each(|instance| instance.rotation = Quat::from_rotation_y(7.0 * rng.f32()));
        studio.set_scene(&scene).unwrap();
        // From afar, from among them, and from so near a surface that it crosses the near plane. Each is a cut.
        let eye = match seed % 3 {
            0 => 14.0 * (signed(rng) * Vec3::new(1.0, 0.2, 1.0)).normalize(),
            1 => 2.0 * signed(rng),
            _ => scene.instances[10].translation + 0.605 * signed(rng).normalize(),
        };
        let camera = Camera { eye, target: 0.5 * signed(rng), fov: 30.0 + 70.0 * rng.f32() };
        let options = Options {
            size: [rng.u32(200..300), rng.u32(150..200)],
            msaa: [1, 4][seed as usize % 2],
            ..frame(&styles[0]).options
        };
        let frame = Frame { camera, options, time: rng.f64(), ..frame(&styles[seed as usize / 4]) };

        let (wanted, unculled) = draw(&mut studio, &frame, Pipeline::Compute);
        let (got, timing) = draw(&mut studio, &frame, Pipeline::Culled);
        assert_eq!((unculled.pipeline, timing.pipeline), (Pipeline::Compute, Pipeline::Culled));
        assert_same_picture(&got, &wanted, seed);
        // In one wave nothing is culled for being hidden, and every byte is the same.
        studio.set_limits(Limits::default());
        assert!(draw(&mut studio, &frame, Pipeline::Culled).0 == got, "seed {seed}: two runs differ");
        studio.set_limits(Limits { submission: SHORT_SUBMISSIONS, ..Limits::default() });
        (whole, culled) = (whole + unculled.triangles_drawn, culled + timing.triangles_drawn);
        covered += wanted.rgba.len() - count(&wanted, BACKGROUND);
    }
    assert!(culled * 3 < whole * 2 && covered > 150_000, "{culled} of {whole} triangles, on {covered} pixels");
}

#[test]
fn a_wall_hides_a_crowd_before_it_is_rasterised_unless_it_has_holes() {
    let speckled = [[255; 4], [255, 255, 255, 0]];
    let mut studio = Studio::new();
    studio.set_limits(Limits { submission: SHORT_SUBMISSIONS, ..Limits::default() });
    let mut share_drawn = |alpha, texels: &[[u8; 4]]| {
        let wall = textured(
            &scaled(card(2.0), 1.5),
            Material { alpha, base_texture: Some(Texture::new(0)), ..Material::default() },
            &[image(2, texels)],
        );
        let mut scene = Crowd { count: 100, spacing: Some(0.2), scale: 0.1 }
            .scene(&[(Arc::new(model(&Shape::sphere(48), Material::default())), None)]);
        scene.models.push(Arc::new(wall));
        scene.instances.push(Instance { model: 1, ..Instance::default() });
        studio.set_scene(&scene).unwrap();
        let timing = draw(&mut studio, &frame(&flat()), Pipeline::Culled).1;
        timing.triangles_drawn as f64 / timing.triangles_in as f64
    };
    let mask = Alpha::Mask { cutoff: 0.5 };
    // The last has to be alpha-tested, and passes everywhere.
    for (alpha, texels) in [(Alpha::Opaque, speckled), (mask, [[255; 4]; 2]), (mask, [[255, 255, 255, 200]; 2])] {
        let share = share_drawn(alpha, &texels);
        assert!(share < 0.15, "{alpha:?} {texels:?}: {share}");
    }
    // Behind a wall with holes, the crowd still hides some of itself.
    for alpha in [mask, Alpha::BLEND] {
        let share = share_drawn(alpha, &speckled);
        assert!(share > 0.25, "{alpha:?}: {share}");
    }
}

#[test]
fn any_number_of_see_through_layers_is_blended() {
    let pane = |index: u8| {
        let color = [f32::from(index % 3) / 2.0, f32::from(index % 5) / 4.0, f32::from(index) / 40.0, 0.1];
        model(&scaled(card(f32::from(index * 3 % 7) / 10.0), 1.4), Material { alpha: Alpha::BLEND, ..colored(color) })
    };
    let mut studio = Studio::of([joined((0..40).map(pane))]);
    let wanted = draw(&mut studio, &frame(&flat()), Pipeline::Compute).0;
    // They need more room than there is at first, and then more than fits in one band.
    for visibility_bytes in [Limits::default().visibility_bytes, 1 << 20] {
        studio.set_limits(Limits { visibility_bytes, ..Limits::default() });
        assert_eq!(differing(&draw(&mut studio, &frame(&flat()), Pipeline::Culled).0, &wanted), 0);
    }
}

#[test]
fn more_large_triangles_than_the_queue_holds_are_all_drawn() {
    // Strips that pass under the eye, and so cross the near plane. Only the last ones reach into the picture's left.
    let strip = |index: u16| {
        let x = 1.0 - f32::from(index) / 10_000.0;
        Shape::grid(1, 1, |across, along| (Vec3::new(x + across * 1e-4, -0.3, 8.0 - 16.0 * along), Vec3::Y))
    };
    let mut studio = Studio::of([model(&(1..20_000).map(strip).fold(strip(0), Shape::and), Material::default())]);
    let style = flat();
    let frame = Frame { options: Options { size: [16; 2], ..frame(&style).options }, ..frame(&style) };
    let wanted = draw(&mut studio, &frame, Pipeline::Compute).0;
    assert!(count(&wanted, [255; 4]) > 40 && differing(&draw(&mut studio, &frame, Pipeline::Culled).0, &wanted) <= 2);
}

#[test]
fn what_a_pose_or_a_morph_brings_into_view_is_drawn_and_a_slight_one_still_lets_it_be_culled() {
    let mut tiny = model(&scaled(Shape::sphere(16), 0.003), Material::default());
    tiny.nodes[0].rest.scale = Vec3::splat(100.0);
    let deltas = (0..tiny.vertices.len() as u32).map(|vertex| MorphDelta {
        vertex,
        position: Vec3::X * 0.05,
        normal: Vec3::ZERO,
    });
    tiny.morphs.push(Morph { name: "throw".into(), weight: 0.0, deltas: deltas.collect(), ..Morph::default() });
    // It hangs five units from its root, out of view.
    tiny.nodes.insert(0, Node::default());
    (tiny.nodes[1].parent, tiny.nodes[1].rest.translation, tiny.joints[0].node) = (Some(0), Vec3::X * -5.0, 1);
    let mut studio = Studio::of([tiny]);

    let posed = |node, offset| Controls { pose: Some([(node, offset)].into()), ..Controls::default() };
    let turned = |angle| posed(0, Transform { rotation: Quat::from_rotation_y(angle), ..Transform::IDENTITY });
    let style = flat();
    for (controls, seen) in [
        (Controls { morphs: [("throw".into(), 1.0)].into(), ..Controls::default() }, true),
        (posed(1, Transform { translation: Vec3::X * 5.0, ..Transform::IDENTITY }), true),
        (posed(1, Transform { scale: Vec3::splat(16.0), ..Transform::IDENTITY }), true),
        (turned(-1.5), true),
        (turned(0.02), false),
    ] {
        let (pixels, timing) =
            draw(&mut studio, &Frame { controls: std::slice::from_ref(&controls), ..frame(&style) }, Pipeline::Culled);
        assert_eq!([count(&pixels, [255; 4]) > 30, timing.triangles_drawn > 0], [seen; 2], "{controls:?}");
    }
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
    let controls = [Controls {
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
    assert_same_picture(&culled, &wanted, "culled");
    studio.set_limits(Limits {
        batch_bytes: 100_000,
        visibility_bytes: 200_000,
        submission: SHORT_SUBMISSIONS,
        ..Default::default()
    });
    for (pipeline, wanted) in [(Pipeline::Vertex, &wanted), (Pipeline::Compute, &wanted), (Pipeline::Culled, &culled)] {
        assert!(differing(&draw(&mut studio, &frame, pipeline).0, wanted) <= 3, "{pipeline}");
    }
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
fn auto_follows_the_devices_speeds_and_does_not_flicker_between_close_ones() {
    let ball = model(&Shape::sphere(16), Material::default());
    // The two cost the same with ten balls.
    let even = 10.0 * ball.triangles.len() as f64 / f64::from(SIDE * SIDE);
    let mut studio = Studio::of([ball]);
    studio
        .set_speeds(Speeds {
            compute: Cost { per_sample: 0.0, per_triangle: 2.0 },
            culled: Cost { per_sample: even, per_triangle: 1.0 },
        })
        .unwrap();
    let (model, mut others) = (studio.models()[0], Vec::new());
    let culls = [1, 11, 9, 20, 9, 11, 4].map(|count: usize| {
        others.extend((others.len() + 1..count).map(|_| studio.add_instance(model, &Default::default()).unwrap()));
        others.drain(count - 1..).for_each(|other| studio.remove_instance(other).unwrap());
        draw(&mut studio, &frame(&flat()), Pipeline::Auto).1.pipeline == Pipeline::Culled
    });
    assert_eq!(culls, [false, false, false, true, true, true, false]);
}

#[test]
fn a_fallback_is_reported() {
    let mut studio = Studio::of([model(&Shape::cube(), Material::default())]);
    let style = flat();
    assert_eq!(draw(&mut studio, &frame(&style), Pipeline::Culled).1.fallback, None);
    let options = Options { debug_view: DebugView::Wireframe, ..frame(&style).options };
    let timing = draw(&mut studio, &Frame { options, ..frame(&style) }, Pipeline::Culled).1;
    assert!(timing.pipeline == Pipeline::Compute && timing.fallback.unwrap().contains("wireframe"));
}

#[test]
fn a_crowd_of_specks_keeps_its_cover_and_its_colour_under_levels_of_detail() {
    let mut studio = Studio::new();
    let style = style("default", "");
    let camera = far_crowd(&mut studio);
    let options = Options { size: [40; 2], background: None, ..Options::default() };
    let mut sums = |lod: f32| {
        let pixels = draw(
            &mut studio,
            &Frame { camera, options: Options { lod, ..options }, ..frame(&style) },
            Pipeline::Culled,
        )
        .0;
        let colors = pixels.rgba.iter().map(|&pixel| U8Vec4::from(pixel).as_vec4() / 255.0);
        colors.map(|color| (color.truncate() * color.w).extend(color.w)).sum::<Vec4>()
    };
    let (whole, simple) = (sums(0.0), sums(1.0));
    assert!(whole.w > 50.0 && (simple.w / whole.w - 1.0).abs() < 0.1, "{simple} against {whole}");
    assert!((simple / simple.w).abs_diff_eq(whole / whole.w, 0.06), "{simple} against {whole}");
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
