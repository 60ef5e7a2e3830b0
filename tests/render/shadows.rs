//! Cast shadows.

use crate::{builder::Shape, studio::*};
use glam::{Vec3, vec3};
use inkhull::{
    model::{Alpha, Material, Model, Texture},
    render::{Frame, Options, Pipeline, Pixels},
    scene::Camera,
};
use std::ops::Range;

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
    let mut studio = Studio::alone();
    studio.show([model(&card(0.0), Material::default())]);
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

/// `figure`, with `scenery` that was saved with it.
fn among(figure: Model, scenery: Model) -> Model {
    let own = figure.vertices.len();
    let all = joined([figure, scenery]);
    Model { scenery: (0..all.vertices.len()).map(|vertex| vertex >= own).collect(), ..all }
}

fn floor(reach: f32) -> Model {
    let shape = Shape::grid(1, 1, |x, z| (vec3(reach * (2.0 * x - 1.0), -1.0, reach * (1.0 - 2.0 * z)), Vec3::Y));
    model(&shape, Material::default())
}

#[test]
fn shadows_stay_true_near_by_and_far_off_on_a_huge_floor() {
    let balls = scaled(Shape::sphere(32), 0.4).and(scaled(Shape::sphere(32), 8.0).moved(vec3(-25.0, 9.0, -70.0)));
    let near_ball = || model(&scaled(Shape::sphere(32), 0.4), Material::default());
    let mut studio = Studio::new();
    let mut shoot = |scenery: Model, changes: &str, pipeline| {
        studio.show([among(near_ball(), scenery)]);
        let style = style("xps", &format!("{LIGHT} light1.direction=[-0.5,1,0] {changes}"));
        let camera = Camera { eye: vec3(0.0, 1.0, 5.0), fov: 45.0, ..FRONT };
        in_pipeline(&mut studio, &Frame { camera, ..frame(&style) }, pipeline)
    };
    let land = || joined([floor(400.0), model(&balls, Material::default())]);
    let rows = |pixels: &Pixels, rows: Range<usize>| Pixels {
        size: [SIDE, rows.len() as u32],
        rgba: pixels.rgba[rows.start * SIDE as usize..rows.end * SIDE as usize].to_vec(),
    };
    for pipeline in PIPELINES {
        let on = "cast_shadows.enabled=true";
        let (small, huge) = (shoot(floor(4.0), on, pipeline), shoot(land(), on, pipeline));
        let (single, off) =
            (shoot(land(), &format!("{on} cast_shadows.cascades=1"), pipeline), shoot(land(), "", pipeline));
        let near = |pixels: &Pixels| differing(&rows(pixels, 80..110), &rows(&small, 80..110));
        assert!(near(&off) > 150 && near(&single) > 150 && near(&huge) < 80, "{:?}", [&off, &single, &huge].map(near));
        assert!(differing(&rows(&huge, 30..50), &rows(&off, 30..50)) > 15);
    }
}

#[test]
fn a_dome_or_a_room_leaves_its_figure_in_the_light_unless_it_is_told_to_cast() {
    let inward = |mut shape: Shape| {
        shape.triangles.iter_mut().for_each(|corners| corners.reverse());
        shape.normals.iter_mut().flatten().for_each(|number| *number = -*number);
        scaled(shape, 20.0)
    };
    let walls = Shape::cube_sides().into_iter().map(|side| model(&inward(side), Material::default()));
    let enclosures = [
        model(&inward(Shape::sphere(16)), Material::default()),
        model(&scaled(Shape::sphere(16), 20.0), Material { two_sided: true, ..Material::default() }),
        joined(walls),
    ];
    let mut studio = Studio::new();
    for enclosure in enclosures {
        studio.show([among(model(&card(0.0), Material::default()), enclosure)]);
        for casts in [false, true] {
            let style = style("xps", &format!("{LIGHT} cast_shadows.enabled=true cast_shadows.enclosures={casts}"));
            assert_eq!(seen_at(&studio.shoot(&style), Vec3::ZERO) == [255; 4], !casts);
        }
    }
}

#[test]
fn facets_draw_no_wireframe_on_a_face_or_on_hair() {
    let mut studio = Studio::of([doll()]);
    for light in ["[1,0.3,0.2]", "[-0.5,1,0.3]", "[0,-0.3,1]"] {
        let plain = format!("light1.direction={light}");
        let with = studio.shoot(&style("default", &format!("{plain} cast_shadows.enabled=true")));
        assert!(differing(&with, &studio.shoot(&style("default", &plain))) < 8, "{light}");
    }
}
