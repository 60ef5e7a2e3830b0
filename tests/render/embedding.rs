//! What a game needs of a frame: tints, picking, its own matrices, and its own device and images.
#![allow(unsafe_code, reason = "the tests are a host")]

#[path = "../../examples/host/engine.rs"]
mod engine;

use crate::{builder::Shape, skinning::signed, studio::*};
use engine::{Block, COMPLAINTS, Engine, Screen, Vulkan};
use fastrand::Rng;
use glam::{
    Mat4, Quat, Vec2, Vec3, Vec3Swizzles,
    camera::rh::{
        proj::{directx, vulkan},
        view::look_at_mat4,
    },
    vec3,
};
use inkhull::{
    Frame, Gpu, Instance, InstanceState, Pixels, Renderer, Scene, Style, Viewpoint,
    ash::vk,
    gpu::{Features, HostQueue, HostTarget},
    model::*,
    render::{Limits, Options, Pipeline},
};
use std::sync::{Arc, atomic::Ordering};

const PIPELINES: [Pipeline; 3] = [Pipeline::Vertex, Pipeline::Compute, Pipeline::Culled];
const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

fn moved(mut shape: Shape, by: Vec3) -> Shape {
    shape.positions.iter_mut().for_each(|position| *position = (Vec3::from(*position) + by).into());
    shape
}

fn placed(model: Model, places: impl IntoIterator<Item = Vec3>) -> Scene {
    let instances = places.into_iter().map(|translation| Instance { translation, ..Instance::default() }).collect();
    Scene { models: vec![Arc::new(model)], instances }
}

fn see_through(color: [f32; 4]) -> Material {
    Material { alpha: Alpha::Blend { solid_from: 2.0, writes_depth: false }, ..colored(color) }
}

fn through(style: &Style, view: Mat4, projection: Mat4) -> Frame<'_> {
    Frame { options: frame(style).options, ..Frame::through(style, Viewpoint::new(view, projection).unwrap()) }
}

#[test]
fn a_tint_is_a_change_of_the_materials_colours_for_one_instance() {
    let pair = |colors: [Vec3; 2]| {
        let ball = |x, material| model(&moved(scaled(Shape::sphere(16), 0.4), Vec3::X * x), material);
        let mtoon = Some(MToon { shade_color: 0.4 * colors[1], ..MToon::default() });
        joined([
            ball(-0.5, colored(colors[0].extend(1.0))),
            ball(0.5, Material { mtoon, ..colored(colors[1].extend(1.0)) }),
        ])
    };
    let (own, whole, one) = (Vec3::splat(0.8), vec3(1.0, 0.5, 0.25), vec3(0.2, 1.2, 1.0));
    let (style, places) = (style("default", ""), [0.9, 0.0, -0.9].map(|y| Vec3::Y * y));
    let mut studio = Studio::new();
    let models = [[own; 2], [own * whole; 2], [own * whole, own * whole * one]].map(|colors| Arc::new(pair(colors)));
    let instances = (0..3).map(|model| Instance { model, translation: places[model], ..Instance::default() }).collect();
    studio.set_scene(&Scene { models: models.into(), instances }).unwrap();
    let wanted = studio.shoot(&style);

    let scene = placed(pair([own; 2]), places);
    studio.set_scene(&scene).unwrap();
    let (plain, ids) = (studio.shoot(&style), studio.scene_instances().to_vec());
    assert!(differing(&plain, &wanted) > 2000);
    studio.set_tint(ids[1], whole).unwrap();
    studio.set_material_tint(ids[2], 1, one).unwrap();
    studio.update_tints(ids[0].model(), |id, tint| *tint *= if id == ids[2] { whole } else { Vec3::ONE }).unwrap();
    let faulty = [
        studio.set_tint(ids[0], Vec3::NEG_X),
        studio.set_material_tint(ids[0], 2, Vec3::ONE),
        studio.update_tints(ids[0].model(), |_, tint| *tint = Vec3::NAN),
    ];
    assert!(faulty.iter().all(Result::is_err));
    for pipeline in PIPELINES {
        assert!(differing(&in_pipeline(&mut studio, &frame(&style), pipeline), &wanted) < 10, "{pipeline}");
    }

    // Neither those who take their rows, nor a new scene, have their tints.
    for (&id, translation) in ids.iter().zip(places).skip(1) {
        studio.remove_instance(id).unwrap();
        studio.add_instance(id.model(), &InstanceState { translation, ..InstanceState::default() }).unwrap();
    }
    assert_eq!(differing(&studio.shoot(&style), &plain), 0);
    studio.set_tint(ids[0], whole).unwrap();
    studio.set_scene(&scene).unwrap();
    assert_eq!(differing(&studio.shoot(&style), &plain), 0);
}

#[test]
fn a_pick_finds_what_the_picture_shows() {
    // Each has a solid ball, before that a card that is half cut away, and before that a faint veil.
    let texture = Some(Texture::new(0));
    let cut = Material { alpha: Alpha::Mask { cutoff: 0.5 }, base_texture: texture, ..colored([0.0, 1.0, 0.0, 1.0]) };
    let texels = Vec::from_iter((0..64).map(|index| [255, 255, 255, if index % 8 < 4 { 255 } else { 0 }]));
    let figure = joined([
        textured(&moved(scaled(card(0.0), 0.3), Vec3::Z * 0.4), cut, &[image(8, &texels)]),
        model(&scaled(Shape::sphere(12), 0.35), colored([1.0, 0.0, 0.0, 1.0])),
        model(&moved(scaled(card(0.0), 0.4), Vec3::Z * 0.5), see_through([1.0, 1.0, 1.0, 0.004])),
    ]);
    let rng = &mut Rng::with_seed(5);
    let scene = placed(figure, (0..12).map(|_| 1.2 * signed(rng)));
    let mut studio = Studio::new();
    studio.set_scene(&scene).unwrap();
    let ids = studio.scene_instances().to_vec();
    // An instance's number is in the brightness of its colours.
    let level = |index: usize| Vec3::splat(0.2 + 0.06 * index as f32);
    ids.iter().enumerate().for_each(|(index, &id)| studio.set_tint(id, level(index)).unwrap());

    let (style, view) = (flat(), look_at_mat4(vec3(1.0, 1.0, 6.0), Vec3::ZERO, vec3(0.3, 1.0, 0.0)));
    let projections =
        [directx::perspective(0.5, 1.0, 0.5, 50.0), directx::orthographic(-1.0, 2.0, -1.5, 1.5, 0.0, 20.0)];
    for (pipeline, projection) in PIPELINES.into_iter().zip(projections.into_iter().cycle()) {
        let pixels: Vec<_> = (0..60).map(|_| [rng.u32(..SIDE), rng.u32(..SIDE)]).chain([[SIDE, 0]]).collect();
        pixels.iter().for_each(|&pixel| studio.pick(pixel).unwrap());
        let picture = in_pipeline(&mut studio, &through(&style, view, projection), pipeline);
        let (picks, mut by_material) = (studio.take_picks(), [0; 3]);
        assert!(picks.iter().map(|pick| pick.pixel).eq(pixels) && picks[60].hit.is_none());
        for pick in &picks[..60] {
            let [x, y] = pick.pixel;
            let Some(hit) = pick.hit else {
                assert!(picture.at(x, y)[1] > 250, "{pick:?}");
                continue;
            };
            by_material[hit.material] += 1;
            let index = ids.iter().position(|&id| id == hit.instance).unwrap();
            let color = pixel(encode(level(index) * [Vec3::Y, Vec3::X][hit.material]));
            assert!(picture.at(x, y).iter().zip(color).all(|(a, b)| a.abs_diff(b) <= 4), "{pick:?}");
            let own = hit.point - scene.instances[index].translation;
            assert!([own.z - 0.4, own.length() - 0.345][hit.material].abs() < 0.02, "{own}");
            let seen = ((projection * view).project_point3(hit.point).xy() * Vec2::new(0.5, -0.5) + 0.5) * SIDE as f32;
            assert!(seen.abs_diff_eq(Vec2::new(x as f32, y as f32) + 0.5, 0.01), "{seen} {pick:?}");
        }
        assert!(by_material[0] > 1 && by_material[1] > 1, "{by_material:?}");
    }
}

#[test]
fn a_pick_waits_for_nothing_and_never_names_one_who_came_later() {
    let (mut studio, style) = (Studio::of([model(&card(0.0), Material::default())]), flat());
    let id = studio.scene_instances()[0];
    for is_replaced in [false, true] {
        studio.pick([SIDE / 2; 2]).unwrap();
        studio.draw(&frame(&style)).unwrap();
        if is_replaced {
            studio.remove_instance(id).unwrap();
            studio.add_instance(id.model(), &InstanceState::default()).unwrap();
        }
        studio.draw(&frame(&style)).unwrap();
        assert!(studio.take_picks().is_empty());
        studio.draw(&frame(&style)).unwrap();
        assert_eq!(studio.take_picks()[0].hit.map(|hit| hit.instance), (!is_replaced).then_some(id));
    }
    assert_eq!((0..70).filter(|_| studio.pick([0, 0]).is_ok()).count(), 64);
}

#[test]
fn matrices_put_things_where_they_say_and_clip_at_their_near_plane() {
    let rng = &mut Rng::with_seed(2);
    let (mut studio, style) = (Studio::new(), flat());
    let ball = Arc::new(model(&scaled(Shape::sphere(12), 0.1), colored([1.0, 0.0, 0.0, 1.0])));
    let projections = [
        (vulkan::perspective(0.6, 1.0, 3.0, 50.0), 1.0),
        (directx::perspective_infinite_reverse(0.5, 1.7, 3.0), -1.0),
        (vulkan::frustum(-0.2, 1.5, -1.2, 0.3, 3.0, 50.0), 1.0),
        (directx::frustum(-0.2, 1.5, -1.2, 0.3, 3.0, 50.0), -1.0),
        (vulkan::orthographic(-1.0, 2.0, -0.5, 1.5, 3.0, 9.0), 1.0),
        (directx::orthographic(-2.0, 1.0, -0.5, 1.5, 9.0, 3.0), -1.0),
    ];
    for (index, (projection, down)) in projections.into_iter().enumerate() {
        let view = Mat4::from_rotation_translation(Quat::from_scaled_axis(2.0 * signed(rng)), 9.0 * signed(rng));
        let at = |place: Vec2, distance: f32| {
            let depth = projection.project_point3(Vec3::NEG_Z * distance).z;
            let clip = (place / SIDE as f32 * 2.0 - 1.0) * Vec2::new(1.0, down);
            let translation = (projection * view).inverse().project_point3(clip.extend(depth));
            Instance { translation, ..Instance::default() }
        };
        let place = 64.0 + 50.0 * signed(rng).xy();
        // The second is before the near plane, and the third beyond an orthographic far plane.
        let instances = [at(place, 4.0), at(Vec2::splat(20.0), 2.8), at(Vec2::splat(90.0), 9.2)];
        studio.set_scene(&Scene { models: vec![ball.clone()], instances: instances[..2 + index / 4].into() }).unwrap();
        for pipeline in [Pipeline::Compute, Pipeline::Culled] {
            let picture = in_pipeline(&mut studio, &through(&style, view, projection), pipeline);
            let red = (0..SIDE * SIDE).filter(|&at| picture.rgba[at as usize] == RED);
            let sum: Vec3 = red.map(|at| vec3((at % SIDE) as f32 + 0.5, (at / SIDE) as f32 + 0.5, 1.0)).sum();
            assert!((sum.xy() / sum.z).abs_diff_eq(place, 0.4), "{index} {pipeline}: {sum} is not at {place}");
        }
    }
    let (view, lens) = (Mat4::IDENTITY, projections[0].0);
    let mirror = Mat4::from_scale(vec3(-1.0, 1.0, 1.0));
    let left_handed = lens * Mat4::from_scale(vec3(1.0, 1.0, -1.0));
    let faulty = [
        (mirror, lens),
        (view * 2.0, lens),
        (Mat4::NAN, lens),
        (view, Mat4::ZERO),
        (view, Mat4::NAN),
        (view, left_handed),
        (view, mirror * lens),
    ];
    assert!(faulty.into_iter().all(|(view, lens)| Viewpoint::new(view, lens).is_err()));
}

#[test]
fn a_camera_is_its_matrices_and_an_orthographic_view_is_that_from_far_away() {
    let mut studio = Studio::of([inkhull::import::mascot()]);
    let style = style("default", "cast_shadows.enabled=true cast_shadows.resolution=512 ground.enabled=true");
    let (target, way) = (Vec3::Y * 0.9, vec3(0.3, 0.4, 1.0).normalize());
    let from = |distance: f32| inkhull::Camera {
        eye: target + way * distance,
        target,
        fov: 2.0 * (1.1 / distance).atan().to_degrees(),
    };
    let options = Options { size: [256; 2], background: Some([190; 3]), ..frame(&style).options };
    let view = look_at_mat4(target + way * 5.0, target, Vec3::Y);
    let lenses = [
        (vulkan::perspective(from(5.0).fov.to_radians(), 1.0, 0.1, 50.0), 5.0, 30),
        (vulkan::orthographic(-1.1, 1.1, -1.1, 1.1, -10.0, 20.0), 500.0, 1200),
    ];
    for (lens, distance, most) in lenses {
        let wanted =
            in_pipeline(&mut studio, &Frame { camera: from(distance), options, ..frame(&style) }, Pipeline::Compute);
        let [whole, culled] = [Pipeline::Compute, Pipeline::Culled]
            .map(|pipeline| in_pipeline(&mut studio, &Frame { options, ..through(&style, view, lens) }, pipeline));
        assert!(
            differing(&whole, &wanted) < most && differing(&whole, &culled) < 60,
            "{} {}",
            differing(&whole, &wanted),
            differing(&whole, &culled)
        );
    }
}

#[test]
fn a_host_and_the_characters_hide_each_other() {
    // It takes this thread's turn at the validation layer.
    drop(Studio::new());
    let vulkan = Vulkan::new(true).unwrap();
    let (style, view) = (flat(), look_at_mat4(FRONT.eye, FRONT.target, Vec3::Y));
    // In four rows: solid and see-through cards, before and behind the plane of the host's wall.
    let strip = |y: f32, z: f32, material| {
        let shape = Shape::grid(2, 2, |u, v| (vec3(2.0 * u - 1.0, y + 0.4 * v - 0.2, z), Vec3::Z));
        model(&shape, material)
    };
    let (solid, veil) = (|| colored([1.0, 0.0, 0.0, 1.0]), || see_through([1.0, 0.0, 0.0, 0.5]));
    let cards = joined([
        strip(0.9, 0.1, solid()),
        strip(0.3, -0.1, solid()),
        strip(-0.3, 0.1, veil()),
        strip(-0.9, -0.1, veil()),
    ]);
    let wall = |left: f32, right: f32, color| Block { min: vec3(left, -2.0, -0.01), max: vec3(right, 2.0, 0.0), color };

    let (fov, half) = (FRONT.fov.to_radians(), 3.0 * FRONT.view_height());
    let cases = [
        (
            vk::Format::R8G8B8A8_UNORM,
            vk::Format::D32_SFLOAT,
            vulkan::perspective_infinite_reverse(fov, 1.0, 0.1),
            true,
            4,
        ),
        (vk::Format::R8G8B8A8_SRGB, vk::Format::D32_SFLOAT_S8_UINT, vulkan::perspective(fov, 1.0, 0.1, 50.0), false, 1),
        (
            vk::Format::R8G8B8A8_UNORM,
            vk::Format::D16_UNORM,
            vulkan::orthographic(-half, half, -half, half, 1.0, 9.0),
            false,
            1,
        ),
    ];
    for (index, (color, depth, lens, is_reversed, msaa)) in cases.into_iter().enumerate() {
        // SAFETY: the physical device is the instance's.
        let wanted = unsafe { Features::wanted(&vulkan.instance, vulkan.physical_device) }.unwrap();
        let features = if index == 1 { Features::required() } else { wanted };
        let (mut vulkan12, mut vulkan13) = (features.vulkan12, features.vulkan13);
        let device = vk::DeviceCreateInfo::default().enabled_features(&features.core);
        let screen = Screen { size: [SIDE; 2], color, depth, is_reversed };
        let engine = Engine::new(&vulkan, device.push_next(&mut vulkan12).push_next(&mut vulkan13), screen).unwrap();
        let queue = HostQueue { physical_device: vulkan.physical_device, family: engine.family, queue: engine.queue };
        // SAFETY: the engine outlives the renderer.
        let borrow =
            |features| unsafe { Gpu::borrow(&vulkan.entry, &vulkan.instance, &engine.device, queue, features) };
        let none = Features::default();
        assert!(borrow(&none).err().unwrap().to_string().contains("dynamicRendering"));
        let mut renderer = Renderer::new(&borrow(&features).unwrap()).unwrap();
        let images = [(engine.images[0], color), (engine.images[1], depth)];
        // SAFETY: `finish` submits the commands.
        let target = || unsafe { HostTarget::new(engine.commands, images[0], images[1], screen.size) };

        for pipeline in [Pipeline::Compute, Pipeline::Culled, Pipeline::Culled] {
            // Each frame has a new model, so the last one's is deleted while frames are in flight.
            renderer.set_scene(&placed(cards.clone(), [Vec3::ZERO])).unwrap();
            engine.begin(Vec3::Y).unwrap();
            engine.draw(lens * view, &[wall(-2.0, -0.3, Vec3::Z)]);
            let mut frame = through(&style, view, lens);
            (frame.options.pipeline, frame.options.msaa) = (pipeline, msaa);
            renderer.record(&frame, target()).unwrap();
            // This one is drawn afterwards, against the depth that inkhull has left.
            engine.draw(lens * view, &[wall(0.3, 2.0, Vec3::Z)]);
            let picture = Pixels { size: screen.size, rgba: engine.finish().unwrap() };

            let share = if color == vk::Format::R8G8B8A8_SRGB { 188 } else { 128 };
            let (over_wall, over_sky) = ([share, 0, share, 255], [share, share, 0, 255]);
            let rows = [
                (0.9, [RED; 3]),
                (0.3, [BLUE, RED, BLUE]),
                (-0.3, [over_wall, over_sky, BLUE]),
                (-0.9, [BLUE, over_sky, BLUE]),
            ];
            for (y, colors) in rows.into_iter().chain([(0.0, [BLUE, BACKGROUND, BLUE])]) {
                for (x, wanted) in [-0.7, 0.0, 0.7].into_iter().zip(colors) {
                    let got = seen_at(&picture, [x, y, 0.0]);
                    assert!(is_near(got, wanted), "{index} {pipeline} at {x}, {y}: {got:?} is not {wanted:?}");
                }
            }
        }
        renderer.finish().unwrap();
        let drawn_by = renderer.take_timings().pop().unwrap().pipeline;
        assert_eq!(drawn_by, if index == 1 { Pipeline::Compute } else { Pipeline::Culled });

        // Many batches are recorded once, also here.
        renderer.set_limits(Limits { batch_bytes: 1 << 9, ..renderer.limits() });
        let mut recorded = |count| {
            renderer.set_scene(&placed(cards.clone(), vec![Vec3::ZERO; count])).unwrap();
            let mut frame = through(&style, view, lens);
            (frame.options.pipeline, frame.options.msaa) = (Pipeline::Compute, msaa);
            let counts = [(); 6].map(|()| {
                let before = renderer.recorded_count();
                engine.begin(Vec3::Y).unwrap();
                engine.draw(lens * view, &[]);
                renderer.record(&frame, target()).unwrap();
                let picture = Pixels { size: screen.size, rgba: engine.finish().unwrap() };
                assert!(is_near(seen_at(&picture, [0.0, 0.9, 0.0]), RED));
                renderer.recorded_count() - before
            });
            counts[5]
        };
        assert_eq!(recorded(20), recorded(40));
    }
    drop(vulkan);
    assert_eq!(COMPLAINTS.load(Ordering::Relaxed), 0);
}
