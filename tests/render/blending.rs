//! See-through surfaces lie in the order of their depths, in every pipeline.

use crate::{builder::Shape, studio::*};
use glam::{Vec3, Vec4};
use inkhull::{
    model::{Alpha, Material, Model, Texture},
    render::{Frame, History, Limits, Options},
    scene::Camera,
};

fn pane(z: f32, color: impl Into<Vec4>, render_queue: i32) -> Model {
    model(&card(z), Material { alpha: Alpha::BLEND, two_sided: true, render_queue, ..colored(color) })
}

#[test]
fn the_nearer_layer_lies_on_top_from_any_side_unless_a_render_queue_says_otherwise() {
    let (red_on_top, blue_on_top) = ([128, 64, 64, 255], [64, 64, 128, 255]);
    let (mut studio, style) = (Studio::new(), flat());
    for (red_queue, from_behind) in [(0, blue_on_top), (1, red_on_top)] {
        studio.show([joined([pane(0.2, [1.0, 0.0, 0.0, 0.5], red_queue), pane(-0.2, [0.0, 0.0, 1.0, 0.5], 0)])]);
        for ((z, wanted), pipeline) in [(6.0, red_on_top), (-6.0, from_behind)].into_iter().flat_map(in_each_pipeline) {
            let frame = Frame { camera: Camera { eye: Vec3::Z * z, ..FRONT }, ..frame(&style) };
            assert_near(seen_at(&in_pipeline(&mut studio, &frame, pipeline), Vec3::ZERO), wanted);
        }
    }
}

#[test]
fn random_stacks_of_panes_are_blended_from_far_to_near() {
    let (mut studio, style, mut random) = (Studio::new(), flat(), fastrand::Rng::with_seed(18));
    // So little room that the picture takes many bands.
    studio.set_limits(Limits { visibility_bytes: 1 << 18, ..Limits::default() });
    for _ in 0..4 {
        let mut color =
            || Vec3::from_array([(); 3].map(|()| f32::from(random.bool()))).extend(0.1 + 0.9 * random.f32());
        let mut panes: Vec<_> = (0..6).map(|depth| (0.1 * depth as f32, color())).collect();
        let wanted = panes.iter().fold(Vec3::Y, |under, (_, color)| under.lerp(color.truncate(), color.w));
        random.shuffle(&mut panes);
        studio.show(panes.iter().map(|&(z, color)| pane(z, color, 0)));
        for (msaa, pipeline) in [1, 4].into_iter().flat_map(in_each_pipeline) {
            let frame = Frame { options: Options { msaa, ..frame(&style).options }, ..frame(&style) };
            let pixels = in_pipeline(&mut studio, &frame, pipeline);
            (-4..5).for_each(|step| assert_near(seen_at(&pixels, [0.1, 0.2 * step as f32, 0.0]), pixel(wanted)));
        }
    }
}

#[test]
fn a_live_frame_that_lacks_room_for_its_layers_keeps_the_picture_before_it() {
    let (mut studio, style) = (Studio::new(), flat());
    let far = Frame { camera: Camera { eye: Vec3::Z * 60.0, ..FRONT }, history: History::Live, ..frame(&style) };
    let near = Frame { camera: FRONT, ..far };
    let stack = || joined((0..32).map(|depth| pane(0.01 * depth as f32, [1.0, 0.0, 0.0, 0.05], 0)));
    for pipeline in PIPELINES {
        studio.show([stack()]);
        let [far, near] = [far, near].map(|frame| Frame { options: Options { pipeline, ..frame.options }, ..frame });
        let before = studio.render(&far).unwrap();
        // The second is planned before anything is known of the first.
        (0..2).for_each(|_| studio.draw(&near).unwrap());
        assert_eq!(differing(&studio.pixels().unwrap(), &before), 0);
        studio.draw(&near).unwrap();
        let after = studio.pixels().unwrap();
        assert!(differing(&after, &before) > 5000);

        studio.show([stack()]);
        let still = Frame { history: History::Still, ..near };
        (0..2).for_each(|_| studio.draw(&still).unwrap());
        assert!(studio.pixels().is_err());
        assert_eq!(differing(&studio.render(&still).unwrap(), &after), 0);
    }
}

#[test]
fn crossing_panes_change_places_where_they_cross() {
    let leaning = |slope: f32, color: [f32; 4]| {
        let shape = Shape::grid(2, 2, |x, y| (Vec3::new(2.0 * x - 1.0, 2.0 * y - 1.0, slope * (x - 0.5)), Vec3::Z));
        model(&shape, Material { alpha: Alpha::BLEND, ..colored(color) })
    };
    let mut studio = Studio::of([joined([leaning(1.0, [1.0, 0.0, 0.0, 0.5]), leaning(-1.0, [0.0, 0.0, 1.0, 0.5])])]);
    for pipeline in PIPELINES {
        let pixels = in_pipeline(&mut studio, &frame(&flat()), pipeline);
        assert_near(seen_at(&pixels, [0.5, 0.0, 0.0]), [128, 64, 64, 255]);
        assert_near(seen_at(&pixels, [-0.5, 0.0, 0.0]), [64, 64, 128, 255]);
    }
}

#[test]
fn a_later_decal_stays_on_an_earlier_one_in_the_same_plane() {
    let decal = |cells, color: [f32; 4]| {
        let shape = Shape::grid(cells, cells, |x, y| (Vec3::new(2.0 * x - 1.0, 2.0 * y - 1.0, x + 0.3 * y), Vec3::Z));
        model(&shape, Material { alpha: Alpha::BLEND, ..colored(color) })
    };
    let mut studio = Studio::of([joined([decal(3, [0.0, 0.0, 1.0, 0.5]), decal(7, [1.0, 0.0, 0.0, 0.5])])]);
    for pipeline in PIPELINES {
        let pixels = in_pipeline(&mut studio, &frame(&flat()), pipeline);
        let count = |color| pixels.rgba.iter().filter(|&&pixel| is_near(pixel, color)).count();
        assert!(count([128, 64, 64, 255]) > 5000 && count([64, 64, 128, 255]) == 0);
    }
}

#[test]
fn the_solid_texels_of_a_blended_surface_hide_what_is_behind_them() {
    let material = Material { alpha: Alpha::BLEND, base_texture: Some(Texture::new(0)), ..Material::default() };
    let (red, clear) = ([255, 0, 0, 255], [255, 0, 0, 0]);
    let hair = textured(&card(0.0), material, &[image(4, &[red, red, clear, clear])]);
    let pixels = Studio::of([hair, pane(-0.5, [0.0, 0.0, 1.0, 0.5], 0)]).shoot(&flat());
    assert_near(seen_at(&pixels, [-0.5, 0.0, 0.0]), red);
    assert_near(seen_at(&pixels, [0.5, 0.0, 0.0]), [0, 128, 128, 255]);
}
