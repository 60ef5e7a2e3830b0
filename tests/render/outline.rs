//! The hull: its width, that it stays closed, and that it never fills a surface.

use crate::{builder::Shape, studio::*};
use glam::{Vec3, vec3};
use inkhull::{
    model::{Alpha, Controls, Material, Role, Texture, Transform},
    render::{Frame, Options, Pipeline, Pixels},
    scene::Camera,
};
use std::f32::consts::TAU;

const WHITE: [u8; 4] = [255; 4];

fn from(studio: &mut Studio, eye: Vec3, changes: &str) -> Pixels {
    let style = style("xps", &format!("material.unlit=true {LITERAL_HULL} {changes}"));
    studio.render(&Frame { camera: Camera { eye, ..FRONT }, ..frame(&style) }).unwrap()
}

/// The width in pixels of the ring of ink around a white disc.
fn ring_width(pixels: &Pixels) -> f32 {
    let radius = |area: usize| (area as f32 / std::f32::consts::PI).sqrt();
    radius(count(pixels, WHITE) + count(pixels, BLACK)) - radius(count(pixels, WHITE))
}

/// Places where the body touches the background with no ink between.
fn gaps(pixels: &Pixels) -> usize {
    let touches =
        |a: usize, b: usize| [[WHITE, BACKGROUND], [BACKGROUND, WHITE]].contains(&[pixels.rgba[a], pixels.rgba[b]]);
    (0..pixels.rgba.len() - SIDE as usize).filter(|&at| touches(at, at + 1) || touches(at, at + SIDE as usize)).count()
}

#[test]
fn model_units_thin_with_distance_and_pixels_do_not() {
    let mut studio = Studio::of([model(&Shape::sphere(96), Material::default())]);
    for distance in [6.0_f32, 12.0] {
        let radius_on_screen = |radius: f32| (radius / distance).asin().tan() * SIDE as f32 / FRONT.view_height();
        let wanted = radius_on_screen(1.0 + 2.0 * 0.05 * 2.0 / 1.8) - radius_on_screen(1.0);
        let in_model_units =
            ring_width(&from(&mut studio, Vec3::Z * distance, "outline.thickness=2 outline.base=0.05"));
        assert!((in_model_units - wanted).abs() < 0.15, "{in_model_units} is not {wanted}");
        let in_pixels =
            ring_width(&from(&mut studio, Vec3::Z * distance, "outline.thickness=1.5 outline.units=pixels"));
        assert!((in_pixels - 3.0).abs() < 0.15, "{in_pixels}");
    }
    assert_eq!(count(&from(&mut studio, FRONT.eye, "outline.thickness=0"), BLACK), 0);
}

#[test]
fn a_hard_edged_cube_has_a_closed_line_whatever_its_normals() {
    let cube = scaled(Shape::cube(), 0.7);
    let mut studio = Studio::new();
    for normals in [cube.normals.clone(), Vec::new(), vec![[0.0; 3]; 24], vec![[0.0, 1.0, 0.0]; 24]] {
        studio.show([model(&Shape { normals, ..cube.clone() }, Material::default())]);
        for eye in [vec3(4.0, 3.0, 4.0), vec3(0.0, 0.0, 6.0), vec3(-5.0, -1.0, 2.0)] {
            for width in ["outline.thickness=6", "outline.units=pixels outline.pixels=4"] {
                let pixels = from(&mut studio, eye, width);
                assert!(count(&pixels, WHITE) > 1000 && gaps(&pixels) == 0, "{eye} {width}: {} gaps", gaps(&pixels));
            }
        }
    }
    studio.show([model(&cube, Material::default())]);
    assert!(gaps(&from(&mut studio, FRONT.eye, "outline.thickness=6 outline.normals=shading")) > 20);
}

#[test]
fn sheets_sleeves_and_holes_never_fill_with_ink() {
    let sleeve = Shape::grid(32, 2, |around, along| {
        let normal = vec3((TAU * around).cos(), (TAU * around).sin(), 0.0);
        (0.6 * normal + Vec3::Z * (2.0 * along - 1.0), normal)
    });
    let cape = Shape::grid(40, 40, |across, down| {
        let normal = vec3((2.0 * across - 1.0).sin(), 0.0, (2.0 * across - 1.0).cos());
        (normal + vec3(0.0, 2.0 * down - 1.0, -1.0), normal)
    });
    let two_sided = Material { two_sided: true, ..Material::default() };
    let slotted = |alpha| {
        let material = Material { alpha, base_texture: Some(Texture::new(0)), ..Material::default() };
        textured(&Shape::sphere(48), material, &[image(4, &[WHITE, [255, 255, 255, 0], [255, 255, 255, 90], WHITE])])
    };
    let glass = Material { alpha: Alpha::BLEND, ..colored([1.0, 1.0, 1.0, 0.5]) };
    let models = [
        model(&card(0.0), Material::default()),
        model(&cape, Material::default()),
        model(&cape, two_sided.clone()),
        model(&card(0.0), two_sided.clone()),
        model(&sleeve, Material::default()),
        model(&sleeve, Material { role: Role::Hair, ..Material::default() }),
        model(&sleeve, two_sided),
        slotted(Alpha::Mask { cutoff: 0.5 }),
        slotted(Alpha::BLEND),
        model(&Shape::sphere(48), glass),
    ];
    let mut studio = Studio::new();
    for (index, model) in models.into_iter().enumerate() {
        studio.show([model]);
        for eye in [vec3(2.0, 1.0, 5.5), vec3(-2.0, 1.0, -5.5), vec3(0.0, 0.0, -6.0)] {
            for units in ["model", "pixels"] {
                let pixels = from(&mut studio, eye, &format!("outline.units={units} outline.pixels=1"));
                // Ink with no green in it: black itself, or black behind a see-through white.
                let is_inked = |at: usize| pixels.rgba[at][1] < 200;
                let side = SIDE as usize;
                let blots = (0..side * (side - 4))
                    .filter(|at| (0..16).all(|cell| is_inked(at + cell / 4 * side + cell % 4)))
                    .count();
                assert_eq!(blots, 0, "model {index} from {eye} in {units}");
                let is_unseen = index < 2 && eye.z < 0.0;
                assert_eq!(count(&pixels, BLACK) > 30, !is_unseen, "model {index} has no line from {eye} in {units}");
            }
        }
    }
}

#[test]
fn a_tinted_line_is_the_surface_darkened() {
    let mut studio = Studio::of([model(&Shape::sphere(48), colored([1.0, 0.0, 1.0, 1.0]))]);
    let pixels = from(&mut studio, FRONT.eye, "outline.thickness=5 outline.tint=1 outline.darken=0.4");
    assert_near(seen_at(&pixels, [1.06, 0.0, 0.0]), [102, 0, 102, 255]);
}

#[test]
fn estimated_curvature_inks_sharp_edges_and_leaves_faces_and_balls_clear() {
    let by_curvature =
        "outline.thickness=0 contour.enabled=true contour.curvature=true contour.lit=0.45 contour.unlit=0.45";
    let mut studio = Studio::of([model(&Shape::sphere(96), Material::default())]);
    assert_eq!(count(&from(&mut studio, FRONT.eye, by_curvature), BLACK), 0);
    studio.show([model(&Shape::cube(), Material::default())]);
    // One upright edge runs down the middle, and the faces' diagonals are in view.
    let pixels = from(&mut studio, vec3(2.0, 0.0, 2.0), by_curvature);
    for y in 0..SIDE {
        let inked: Vec<_> = (16..SIDE - 16).filter(|&x| pixels.at(x, y) == BLACK).collect();
        assert!(inked.contains(&(SIDE / 2)) && inked.iter().all(|x| x.abs_diff(SIDE / 2) < 3), "{inked:?}");
    }
}

#[test]
fn a_baked_outline_shell_gets_no_hull_of_its_own() {
    let mut shell = scaled(Shape::sphere(48), 1.1);
    shell.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    let mut studio =
        Studio::of([model(&Shape::sphere(48), Material::default()), model(&shell, colored([0.0, 0.0, 1.0, 1.0]))]);
    let pixels = from(&mut studio, FRONT.eye, "");
    assert_eq!([0.0, 1.07].map(|x| seen_at(&pixels, [x, 0.0, 0.0])), [WHITE, [0, 0, 255, 255]]);
}

#[test]
fn a_part_that_is_scaled_away_leaves_no_dot() {
    let mut studio = Studio::of([model(&Shape::sphere(16), Material::default())]);
    let tiny = Transform { scale: Vec3::splat(1e-4), ..Transform::IDENTITY };
    let controls = [Controls { pose: Some([(0, tiny)].into()), ..Controls::default() }];
    for units in ["outline.thickness=5", "outline.units=pixels"] {
        let pixels = studio.render(&Frame { controls: &controls, ..frame(&style("xps", units)) }).unwrap();
        assert_eq!(count(&pixels, BLACK), 0);
    }
}

#[test]
fn a_two_sided_shape_that_is_wound_inside_out_gets_the_same_line() {
    let two_sided = Material { two_sided: true, ..Material::default() };
    let mut turned = Shape::sphere(48);
    let mut studio = Studio::of([model(&turned, two_sided.clone())]);
    let style = style("xps", "material.unlit=true outline.thickness=3");
    let wanted = studio.shoot(&style);
    turned.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    studio.show([model(&turned, two_sided)]);
    for pipeline in [Pipeline::Compute, Pipeline::Culled] {
        let pixels =
            studio.render(&Frame { options: Options { pipeline, ..frame(&style).options }, ..frame(&style) }).unwrap();
        assert!(count(&wanted, BLACK) > 400 && differing(&pixels, &wanted) < 5);
    }
}

#[test]
fn open_hair_has_a_line_along_its_free_edges() {
    let fringe = Shape::grid(16, 4, |across, down| {
        let normal = vec3((3.0 * across - 1.5).sin(), 0.0, (3.0 * across - 1.5).cos());
        (normal + Vec3::Y * (down - 0.5), normal)
    });
    let mut studio = Studio::new();
    let inked_in_the_middle = [Role::Cloth, Role::Hair].map(|role| {
        studio.show([model(&fringe, Material { role, ..Material::default() })]);
        let pixels = from(&mut studio, FRONT.eye, "outline.thickness=2");
        pixels.rgba.iter().skip(SIDE as usize / 2).step_by(SIDE as usize).any(|&pixel| pixel == BLACK)
    });
    assert_eq!(inked_in_the_middle, [false, true]);
}
