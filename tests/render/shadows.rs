//! Cast shadows.

use crate::{builder::Shape, studio::*};
use glam::{Vec3, vec3};
use inkhull::{
    model::{Alpha, Material, Model, Texture},
    render::{Frame, Options, Pipeline},
};

const LIGHT: &str =
    "light1.direction=[1,0,1] rim.strength=0 specular.intensity=0 outline.thickness=0 cast_shadows.resolution=512";

/// A wall, and something that throws its shadow on the wall's middle from out of view.
fn wall_and(caster: Model) -> Studio {
    Studio::of([model(&card(0.0), Material::default()), caster])
}

#[test]
fn a_caster_out_of_view_throws_a_hard_shadow_into_the_shadow_band() {
    let mut studio = wall_and(model(&scaled(Shape::sphere(64), 0.3).moved(vec3(4.0, 0.0, 4.0)), Material::default()));
    let without = studio.shoot(&style("xps", LIGHT));
    assert_eq!(seen_at(&without, Vec3::ZERO), [255; 4]);
    let style = style("xps", &format!("{LIGHT} cast_shadows.enabled=true"));
    let band = pixel(style.settings().shadow.dark.lerp(style.settings().shadow.light, 0.5));
    for pipeline in [Pipeline::Vertex, Pipeline::Compute, Pipeline::Culled] {
        let pixels =
            studio.render(&Frame { options: Options { pipeline, ..frame(&style).options }, ..frame(&style) }).unwrap();
        // The ball's shadow is an ellipse, 0.3 high and 0.42 wide from its middle.
        for (x, y, wanted) in
            [(0.0, 0.0, band), (0.36, 0.0, band), (0.0, -0.25, band), (0.48, 0.0, [255; 4]), (0.0, 0.36, [255; 4])]
        {
            assert_near(seen_at(&pixels, [x, y, 0.0]), wanted);
        }
        let in_shadow = pixels.rgba.iter().filter(|&&pixel| is_near(pixel, band)).count();
        assert!(differing(&pixels, &without) < in_shadow + 150, "the edge is not hard");
    }
}

#[test]
fn a_masked_caster_lets_light_through_its_holes() {
    let material =
        Material { alpha: Alpha::Mask { cutoff: 0.5 }, base_texture: Some(Texture::new(0)), ..Material::default() };
    let mut caster = textured(&card(0.0), material, &[image(1, &[[255; 4], [0; 4]])]);
    caster.nodes[0].rest.translation = vec3(4.0, 0.0, 4.0);
    let pixels = wall_and(caster).shoot(&style("xps", &format!("{LIGHT} cast_shadows.enabled=true")));
    assert!(seen_at(&pixels, [0.0, 0.5, 0.0])[2] < 200 && seen_at(&pixels, [0.0, -0.5, 0.0]) == [255; 4]);
}

#[test]
fn a_lit_surface_does_not_shadow_itself() {
    let mut studio = Studio::new();
    for shape in [Shape::sphere(24), card(0.0)] {
        studio.show([model(&shape, Material::default())]);
        for light in ["[1,0,1]", "[1,1,0.7]", "[0,0,1]"] {
            let plain = format!("light1.direction={light}");
            let with = studio.shoot(&style("default", &format!("{plain} cast_shadows.enabled=true")));
            assert_eq!(differing(&with, &studio.shoot(&style("default", &plain))), 0, "{light}");
        }
    }
}

#[test]
fn shadows_cost_nothing_when_off() {
    let mut studio = Studio::of([model(&card(0.0), Material::default())]);
    let mut cost = |changes| {
        studio.shoot(&style("xps", changes));
        studio.finish().unwrap();
        (studio.take_timings()[0].passes.iter().any(|pass| pass.0 == "shadow"), studio.gpu().reserved_bytes())
    };
    let (off, on, off_again) = (cost(""), cost("cast_shadows.enabled=true"), cost(""));
    assert!(!off.0 && on.0 && on.1 > off.1 && off_again == off, "{off:?} {on:?} {off_again:?}");
}

#[test]
fn a_finer_map_gives_a_truer_edge() {
    let mut studio = wall_and(model(&scaled(Shape::sphere(64), 0.6).moved(vec3(4.0, 0.0, 4.0)), Material::default()));
    let mut at = |side: u32| {
        studio.shoot(&style("xps", &format!("{LIGHT} cast_shadows.enabled=true cast_shadows.resolution={side}")))
    };
    let finest = at(2048);
    assert!(differing(&at(1024), &finest) < differing(&at(256), &finest));
}
