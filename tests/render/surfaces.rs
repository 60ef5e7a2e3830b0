//! Textures, vertex colours, sides and transparency.

use crate::{builder::Shape, studio::*};
use glam::{Affine2, Vec2, Vec3, Vec4, vec3};
use inkhull::{
    model::{Alpha, Material, Model, Sampler, Texture, Wrap},
    render::{Frame, Options, Pipeline, Pixels},
    scene::Camera,
    style::Style,
};

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const WHITE: [u8; 4] = [255; 4];

fn with_texture(texture: Texture, alpha: Alpha, width: u32, texels: &[[u8; 4]]) -> Model {
    textured(
        &card(0.0),
        Material { base_texture: Some(texture), alpha, ..Material::default() },
        &[image(width, texels)],
    )
}

fn with_options(studio: &mut Studio, style: &Style, change: impl Fn(Options) -> Options) -> Pixels {
    let frame = frame(style);
    studio.render(&Frame { options: change(frame.options), ..frame }).unwrap()
}

#[test]
fn factor_texture_and_vertex_colour_multiply_in_linear_light() {
    let mut model = with_texture(Texture::new(0), Alpha::Opaque, 1, &[[188, 188, 255, 0]]);
    model.materials[0].base_color = Vec4::new(0.5, 1.0, 1.0, 0.0);
    model.vertices.iter_mut().for_each(|vertex| vertex.color = Vec4::new(1.0, 0.8, 0.25, 0.0));
    assert_near(seen_at(&Studio::of([model]).shoot(&flat()), Vec3::ZERO), pixel(encode(vec3(0.25, 0.4, 0.25))));
}

#[test]
fn a_light_map_multiplies_the_colour_and_leaves_alpha_alone() {
    let material = Material {
        light_map: Some(Texture { uv_set: 1, ..Texture::new(0) }),
        alpha: Alpha::Mask { cutoff: 0.5 },
        ..colored([1.0, 0.5, 1.0, 1.0])
    };
    let mut model = textured(&card(0.0), material, &[image(2, &[WHITE, [188, 255, 0, 0]])]);
    model.vertices.iter_mut().for_each(|vertex| vertex.uv[1] = Vec2::new(0.75, 0.5));
    let mut studio = Studio::of([model]);
    for pipeline in [Pipeline::Compute, Pipeline::Culled] {
        assert_near(
            seen_at(&in_pipeline(&mut studio, &frame(&flat()), pipeline), [-0.5, 0.0, 0.0]),
            [188, 188, 0, 255],
        );
    }
}

#[test]
fn a_distant_texture_is_its_mean_in_linear_light() {
    let checks: Vec<_> =
        (0..512 * 512).map(|index| if (index + index / 512) % 2 == 0 { WHITE } else { BLACK }).collect();
    let pixels = Studio::of([with_texture(Texture::new(0), Alpha::Opaque, 512, &checks)]).shoot(&flat());
    for step in -8..8 {
        assert!(seen_at(&pixels, [step as f32 / 10.0, 0.3, 0.0])[0].abs_diff(188) < 8);
    }
}

#[test]
fn textures_follow_their_transform_sampler_and_set() {
    let mut studio = Studio::new();
    let mut across = |wrap, uv_set| {
        let sampler = Sampler { wrap: [wrap; 2], nearest: true };
        let mut model = with_texture(Texture::new(0), Alpha::Opaque, 2, &[RED, BLUE]);
        model.materials[0].base_texture =
            Some(Texture { transform: Affine2::from_scale(Vec2::splat(2.0)), sampler, uv_set, ..Texture::new(0) });
        model.vertices.iter_mut().for_each(|vertex| vertex.uv[1] = 1.0 - vertex.uv[0]);
        studio.show([model]);
        let pixels = studio.shoot(&flat());
        [-0.75, -0.25, 0.25, 0.55].map(|x| seen_at(&pixels, [x, 0.0, 0.0]))
    };
    assert_eq!(across(Wrap::Repeat, 0), [RED, BLUE, RED, BLUE]);
    assert_eq!(across(Wrap::Mirror, 0), [RED, BLUE, BLUE, RED]);
    assert_eq!(across(Wrap::Clamp, 0), [RED, BLUE, BLUE, BLUE]);
    assert_eq!(across(Wrap::Repeat, 1), [BLUE, RED, BLUE, RED]);
}

#[test]
fn only_a_two_sided_surface_has_a_back_and_it_is_lit_as_a_front() {
    let style = style("default", "");
    let mut studio = Studio::new();
    let mut middle = |two_sided, z: f32| {
        studio.show([model(&card(0.0), Material { two_sided, ..colored([0.5, 0.2, 0.2, 1.0]) })]);
        seen_at(
            &studio.render(&Frame { camera: Camera { eye: Vec3::Z * z, ..FRONT }, ..frame(&style) }).unwrap(),
            Vec3::ZERO,
        )
    };
    assert_eq!(middle(false, -6.0), BACKGROUND);
    assert_ne!(middle(false, 6.0), BACKGROUND);
    assert_near(middle(true, -6.0), middle(false, 6.0));
}

#[test]
fn emission_adds_in_linear_light_and_unlit_keeps_its_colour() {
    let glowing = Material { emissive: vec3(0.25, 0.0, 0.5), unlit: true, ..colored([0.25, 0.5, 0.0, 1.0]) };
    let pixels = Studio::of([model(&Shape::sphere(32), glowing)]).shoot(&Style::default());
    assert_ball(&pixels, |_| encode(Vec3::splat(0.5)));
}

#[test]
fn a_mask_cuts_at_its_cutoff_and_msaa_smooths_the_cut() {
    let slanted = Texture {
        transform: Affine2::from_angle(0.2),
        sampler: Sampler { wrap: [Wrap::Clamp; 2], nearest: false },
        ..Texture::new(0)
    };
    let mut studio = Studio::of([with_texture(slanted, Alpha::Mask { cutoff: 0.5 }, 2, &[[255, 0, 0, 0], RED])]);
    let mut partly_covered = |msaa| {
        let pixels = with_options(&mut studio, &flat(), |options| Options { msaa, background: None, ..options });
        assert_eq!([-0.1, 0.5].map(|x| seen_at(&pixels, [x, 0.0, 0.0])), [[0; 4], RED]);
        let inside_the_card = (30..98).flat_map(|y| (30..98).map(move |x| (x, y))).map(|(x, y)| pixels.at(x, y));
        inside_the_card
            .filter(|pixel| (1..255).contains(&pixel[3]))
            .inspect(|pixel| assert_eq!(pixel[..3], RED[..3]))
            .count()
    };
    assert_eq!(partly_covered(1), 0);
    assert!(partly_covered(4) > 30);
}

#[test]
fn a_transparent_background_has_true_alpha_and_no_fringe() {
    let mut studio = Studio::of([model(&Shape::sphere(48), colored([1.0, 0.0, 1.0, 1.0]))]);
    let style = flat();
    let clear = Frame { options: Options { msaa: 4, background: None, ..frame(&style).options }, ..frame(&style) };
    let alphas = [1, 3].map(|factor| {
        let pixels = studio.render_supersampled(&clear, factor).unwrap();
        assert!(pixels.rgba.iter().all(|pixel| pixel[3] == 0 || pixel[..3] == [255, 0, 255]));
        pixels.rgba.iter().map(|pixel| pixel[3]).collect::<std::collections::BTreeSet<_>>().len()
    });
    assert!(alphas[0] == 5 && alphas[1] > 20, "{alphas:?}");

    studio.show([model(&card(0.0), Material { alpha: Alpha::BLEND, ..colored([1.0, 0.0, 1.0, 0.4]) })]);
    assert_near(seen_at(&studio.render(&clear).unwrap(), Vec3::ZERO), [255, 0, 255, 102]);
}
