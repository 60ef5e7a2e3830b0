//! Inner lines, normal maps, matcaps and bloom.

use crate::{
    builder::{Shape, png},
    studio::*,
};
use glam::{Affine2, Quat, Vec2, Vec3, vec3};
use inkhull::{
    model::{Alpha, Material, Model, Texture},
    render::{Frame, Limits, Options, Pipeline, Pixels},
    scene::Camera,
};

const LINED: &str = "material.unlit=true outline.thickness=0 lines.strength=1";

fn ink(pixels: &Pixels) -> f32 {
    pixels.rgba.iter().map(|pixel| f32::from(255 - pixel[1]) / 255.0).sum()
}

/// A white wall that fills the picture, and a square of side 1 that is turned a little, `gap` in front of it.
fn lapel(gap: f32, material: Material) -> Model {
    let mut square = scaled(card(2.0 * gap), 0.5);
    square.positions.iter_mut().for_each(|at| *at = (Quat::from_rotation_z(0.2) * Vec3::from(*at)).into());
    close_up([model(&scaled(card(0.0), 2.0), Material::default()), model(&square, material)])
}

#[test]
fn an_overlap_gets_a_fine_smooth_line_that_is_steady_and_fades_with_distance() {
    let (mut studio, style) = (Studio::of([lapel(0.2, Material::default())]), style("xps", LINED));
    for pipeline in PIPELINES {
        let mut shoot = |back: f32, jitter| {
            let options = Options { msaa: 4, jitter: Vec2::splat(jitter), ..frame(&style).options };
            in_pipeline(
                &mut studio,
                &Frame { camera: Camera { eye: FRONT.eye * back, ..FRONT }, options, ..frame(&style) },
                pipeline,
            )
        };
        let pictures = [0.0, 0.3, 0.5].map(|jitter| shoot(1.0, jitter));
        // The square is 44 pixels a side.
        assert!(
            pictures.iter().all(|pixels| (165.0..185.0).contains(&ink(pixels))),
            "{:?}",
            pictures.each_ref().map(ink)
        );
        assert!(pictures[0].rgba.iter().filter(|pixel| (1..255).contains(&pixel[1])).count() > 150);
        assert_eq!(ink(&shoot(4.0, 0.0)), 0.0);
    }
}

#[test]
fn a_line_widens_with_the_setting_and_with_the_picture() {
    let mut studio = Studio::of([lapel(0.2, Material::default())]);
    let mut ink_of = |width: u32, height: u32| {
        let style = style("xps", &format!("{LINED} lines.width={width}"));
        // A strip through the middle of the square crosses the line twice.
        ink(&studio
            .render(&Frame { options: Options { size: [1, height], ..frame(&style).options }, ..frame(&style) })
            .unwrap())
    };
    assert_eq!([ink_of(1, 1080), ink_of(3, 1080), ink_of(1, 2160)], [2.0, 6.0, 4.0]);
}

#[test]
fn a_blended_material_has_lines_where_it_is_solid_and_a_decal_has_none() {
    let (mut studio, style) = (Studio::new(), style("xps", LINED));
    let mut ink_of = |gap, material| {
        studio.show([lapel(gap, material)]);
        ink(&studio.shoot(&style))
    };
    assert!(ink_of(0.2, Material { alpha: Alpha::BLEND, ..Material::default() }) > 150.0);
    assert_eq!(ink_of(0.002, Material::default()), 0.0);
}

#[test]
fn a_sharp_fold_gets_a_line_and_a_gentle_one_or_a_ball_gets_none() {
    let fold = |slope: f32| {
        Shape::grid(2, 1, |x, y| (vec3(4.0 * x - 2.0, 4.0 * y - 2.0, -slope * (4.0 * x - 2.0).abs()), Vec3::Z))
    };
    let (mut studio, style) = (Studio::new(), style("xps", LINED));
    for (shape, is_lined) in [(fold(1.2), true), (fold(0.3), false), (Shape::sphere(24), false)] {
        studio.show([close_up([model(&shape, Material::default())])]);
        for pipeline in PIPELINES {
            let ink = ink(&in_pipeline(&mut studio, &frame(&style), pipeline));
            assert!(if is_lined { ink > 60.0 } else { ink == 0.0 }, "{ink}");
        }
    }
}

#[test]
fn bands_leave_no_seam_in_lines_shadows_or_bloom() {
    let (mut studio, style) = (Studio::of([doll()]), style("default", "fringe.shadow=0.03"));
    let frame = Frame { options: Options { msaa: 4, ..frame(&style).options }, ..frame(&style) };
    let whole = PIPELINES.map(|pipeline| in_pipeline(&mut studio, &frame, pipeline));
    assert!(differing(&whole[0], &whole[1]) < 40, "{}", differing(&whole[0], &whole[1]));
    studio.set_limits(Limits { visibility_bytes: 1 << 17, ..Limits::default() });
    assert!(whole == PIPELINES.map(|pipeline| in_pipeline(&mut studio, &frame, pipeline)));
}

#[test]
fn a_normal_map_bends_the_normal_along_its_texture_whichever_way_that_lies() {
    let (mut studio, bent) = (Studio::new(), vec3(0.6, 0.48, 0.64));
    let texel = pixel(0.5 + bent / 2.0);
    let quarter_turn = Affine2::from_angle(std::f32::consts::FRAC_PI_2);
    for (transform, wanted) in [
        (Affine2::IDENTITY, bent),
        (Affine2::from_scale(Vec2::new(-1.0, 1.0)), vec3(-bent.x, bent.y, bent.z)),
        (quarter_turn, vec3(-bent.y, bent.x, bent.z)),
    ] {
        let material =
            Material { normal_texture: Some(Texture { transform, ..Texture::new(0) }), ..Material::default() };
        studio.show([textured(&card(0.0), material, &[image(1, &[texel])])]);
        for ((maps, wanted), pipeline) in [(1, wanted), (0, Vec3::Z)].into_iter().flat_map(in_each_pipeline) {
            let style = style("xps", &format!("normals.maps={maps}"));
            let options = Options { debug_view: inkhull::render::DebugView::Normals, ..frame(&style).options };
            let pixels = in_pipeline(&mut studio, &Frame { options, ..frame(&style) }, pipeline);
            assert_near(seen_at(&pixels, Vec3::ZERO), pixel(0.5 + wanted / 2.0));
        }
    }
}

#[test]
fn a_matcap_is_added_or_multiplied_by_the_normal() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sphere.png");
    let (left, right) = ([100, 0, 0, 255], [0, 0, 100, 255]);
    std::fs::write(&path, png(4, &[left, left, right, right])).unwrap();
    let mut studio = Studio::of([model(&Shape::sphere(32), colored([0.216, 0.216, 0.216, 1.0]))]);
    for (blend, wanted) in [("add", [228, 128, 128, 255]), ("multiply", [50, 0, 0, 255])] {
        let style = style("xps", &format!("material.unlit=true matcap.blend={blend} matcap.image={}", path.display()));
        for pipeline in PIPELINES {
            assert_near(seen_at(&in_pipeline(&mut studio, &frame(&style), pipeline), [-0.45, 0.0, 0.9]), wanted);
        }
    }
}

#[test]
fn bloom_spreads_from_bright_surfaces_but_not_from_the_background_or_into_a_cut_out() {
    let (mut studio, style) =
        (Studio::new(), style("xps", "material.unlit=true outline.thickness=0 bloom.strength=1 bloom.radius=8"));
    let mut beside = |grey: f32, background| {
        studio.show([model(&card(0.0), colored([grey, grey, grey, 1.0]))]);
        let pixels = in_pipeline(
            &mut studio,
            &Frame { options: Options { background, ..frame(&style).options }, ..frame(&style) },
            Pipeline::Auto,
        );
        [0.95, 1.05, 1.45].map(|x| seen_at(&pixels, [x, 0.0, 0.0]))
    };
    let [_, near, far] = beside(1.0, Some([0; 3]));
    assert!(near[0] > 40 && far == BLACK, "{near:?} {far:?}");
    assert_eq!(beside(0.0, Some([255; 3]))[0], BLACK);
    assert_eq!(beside(0.2, Some([0; 3]))[1], BLACK);
    assert_eq!(beside(1.0, None)[1], [0; 4]);
}
