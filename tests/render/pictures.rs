//! Faults that real files bring out: in textures at a distance, in glass, under morphs, and beside scenery. Each is
//! held in every pipeline.

use crate::{builder::*, studio::*};
use glam::{Quat, Vec3, vec3};
use inkhull::{
    model::{Alpha, Image, Material, Model, Texture},
    render::{DebugView, Frame, Options, Pipeline, Pixels},
    style::Style,
};
use serde_json::{Value, json};

const RED: [u8; 4] = [255, 0, 0, 255];

fn shots(studio: &mut Studio, model: Model, frame: &Frame) -> [Pixels; 3] {
    studio.show([model]);
    [Pipeline::Vertex, Pipeline::Compute, Pipeline::Culled].map(|pipeline| in_pipeline(studio, frame, pipeline))
}

fn on_nothing(style: &Style, msaa: u32) -> Frame<'_> {
    let frame = frame(style);
    Frame { options: Options { background: None, msaa, ..frame.options }, ..frame }
}

/// The pixels well inside a card.
fn middle(pixels: &Pixels) -> Vec<[u8; 4]> {
    (40..88).flat_map(|y| (40..88).map(move |x| pixels.at(x, y))).collect()
}

/// Upright stripes: of each `period` texels, the first `width` are `on`.
fn stripes(side: u32, [width, period]: [u32; 2], on: [u8; 4], off: [u8; 4]) -> Image {
    image(side, &Vec::from_iter((0..side * side).map(|at| if at % side % period < width { on } else { off })))
}

fn painted(alpha: Alpha, image: Image) -> Model {
    textured(&card(0.0), Material { base_texture: Some(Texture::new(0)), alpha, ..Material::default() }, &[image])
}

#[test]
fn masked_strands_keep_their_cover_at_a_distance() {
    let (mut studio, style) = (Studio::new(), flat());
    for (side, width, cutoff, msaa) in [(1024, 3, 0.5, 1), (700, 2, 0.5, 4), (1024, 6, 0.9, 4), (1024, 2, 0.1, 1)] {
        let hair = painted(Alpha::Mask { cutoff }, stripes(side, [width, 8], RED, [0; 4]));
        for pixels in shots(&mut studio, hair, &on_nothing(&style, msaa)) {
            let cover = middle(&pixels).iter().map(|pixel| f32::from(pixel[3]) / 255.0).sum::<f32>() / 48.0 / 48.0;
            assert!((0.6..1.7).contains(&(cover * 8.0 / width as f32)), "{cover} for {width} of 8 at {cutoff}");
        }
    }
}

#[test]
fn the_colour_of_clear_texels_shows_only_on_an_opaque_surface() {
    let (mut studio, style) = (Studio::new(), flat());
    for (side, period) in [(512, 8), (16, 4), (301, 6)] {
        for alpha in [Alpha::BLEND, Alpha::Mask { cutoff: 0.3 }, Alpha::Opaque] {
            let model = painted(alpha, stripes(side, [period / 2, period], RED, [0, 0, 255, 0]));
            for pixels in shots(&mut studio, model, &on_nothing(&style, 1)) {
                let seen = Vec::from_iter(middle(&pixels).into_iter().filter(|pixel| pixel[3] > 64));
                assert!(seen.len() > 500);
                assert_eq!(
                    seen.iter().all(|pixel| pixel[0] > 245 && pixel[2] < 8),
                    alpha != Alpha::Opaque,
                    "{side} {alpha:?}"
                );
            }
        }
    }
}

/// A card whose texture has this sampler and lies on it as `uv` says.
fn sampled(image: &Image, sampler: Value, uv: impl Fn([f32; 3]) -> [f32; 2]) -> Model {
    let mut file = Gltf::of(&card(0.0));
    file.attribute("TEXCOORD_0", FLOAT, &Vec::from_iter(card(0.0).positions.into_iter().map(uv)));
    let texture = file.texture(&png(image.width, image.rgba.as_chunks().0));
    file.json["textures"][0]["sampler"] = file.add("samplers", sampler).into();
    file.material(json!({"pbrMetallicRoughness": {"baseColorTexture": texture}}));
    file.load()
}

#[test]
fn a_palette_that_asks_for_no_mipmaps_gets_none() {
    let (mut studio, style, palette) = (Studio::new(), flat(), stripes(64, [2, 64], RED, [0, 0, 255, 255]));
    for (filter, is_pure) in [(9729, true), (9728, true), (9987, false)] {
        let model = sampled(&palette, json!({"minFilter": filter}), |[_, y, _]| [1.0 / 64.0, 200.0 * y]);
        for pixels in shots(&mut studio, model, &frame(&style)) {
            assert_eq!(middle(&pixels).iter().all(|&pixel| pixel == RED), is_pure, "{filter}");
        }
    }
}

#[test]
fn stripes_stay_apart_on_any_slant() {
    let (mut studio, style, stripes) = (Studio::new(), flat(), stripes(128, [4, 8], [255; 4], BLACK));
    for angle in [0.0, 0.8, 1.57] {
        let turned = |[x, y, _]: [f32; 3]| glam::Vec2::from_angle(angle).rotate([x, y].into());
        let model = sampled(&stripes, json!({}), |at| [turned(at).x / 2.0, 5.0 * turned(at).y]);
        for pixels in shots(&mut studio, model, &frame(&style)) {
            let reds = || middle(&pixels).into_iter().map(|pixel| pixel[0]);
            assert!(reds().max().unwrap() - reds().min().unwrap() > 128, "{angle}");
        }
    }
}

#[test]
fn glass_shows_what_is_behind_it_and_metal_does_not() {
    let (mut studio, style) = (Studio::new(), flat());
    for (metal, has_map, clear) in [(0, false, [true; 2]), (0, true, [false, true]), (1, false, [false; 2])] {
        let mut file = Gltf::of(&card(-0.5));
        file.material(json!({"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}));
        file.place(&card(0.0), json!({}));
        file.attribute(
            "TEXCOORD_0",
            FLOAT,
            &Vec::from_iter(card(0.0).positions.iter().map(|at| [0.5 + at[0] / 2.0; 2])),
        );
        let map = has_map.then(|| file.texture(&png(4, &[BLACK, BLACK, RED, RED])));
        let glass = json!({"KHR_materials_transmission": {"transmissionFactor": 1, "transmissionTexture": map}});
        file.material(json!({"pbrMetallicRoughness": {"metallicFactor": metal}, "extensions": glass}));
        for pixels in shots(&mut studio, file.load(), &frame(&style)) {
            let greens = [-0.5, 0.5].map(|x| seen_at(&pixels, [x, 0.0, 0.0])[1]);
            assert_eq!(greens.map(|green| (1..128).contains(&green)), clear, "{greens:?}");
        }
    }
}

fn changed(shape: &Shape, change: impl Fn(Vec3) -> Vec3) -> Shape {
    let positions = shape.positions.iter().map(|&at| change(at.into()).into()).collect();
    Shape { positions, normals: Vec::new(), ..shape.clone() }
}

/// `from`, which a morph at `weight` takes to `to`, with a speck at each side that keeps the model's size.
fn morphed(from: &Shape, to: &Shape, weight: f32) -> Model {
    let mut file = Gltf::default();
    [-2.0, 2.0]
        .into_iter()
        .for_each(|x| _ = file.place(&card(0.0), json!({"translation": [x, 0, 0], "scale": [0, 0, 0]})));
    file.place(from, json!({"weights": [weight]}));
    let deltas =
        from.positions.iter().zip(&to.positions).map(|(&from, &to)| (Vec3::from(to) - Vec3::from(from)).into());
    file.primitive()["targets"] = json!([{"POSITION": file.floats::<3>(&Vec::from_iter(deltas))}]);
    file.load()
}

/// Holds a morph at `weight` against the shape that it then has.
#[track_caller]
fn assert_like_unmorphed(studio: &mut Studio, frame: &Frame, [from, to]: [&Shape; 2], weight: f32) {
    let positions =
        from.positions.iter().zip(&to.positions).map(|(&from, &to)| Vec3::from(from).lerp(to.into(), weight).into());
    let shape = Shape { positions: positions.collect(), ..from.clone() };
    let [wanted, ..] = shots(studio, morphed(&shape, &shape, 0.0), frame);
    assert!(count(&wanted, BACKGROUND) < 15_000);
    for pixels in shots(studio, morphed(from, to, weight), frame) {
        assert!(differing(&pixels, &wanted) < 60, "{} pixels differ", differing(&pixels, &wanted));
    }
}

fn lined() -> Style {
    style("xps", "material.unlit=true outline.units=pixels outline.pixels=3")
}

#[test]
fn flat_normals_follow_a_morph() {
    let (mut studio, style) = (Studio::new(), flat());
    let frame = Frame { options: Options { debug_view: DebugView::Normals, ..frame(&style).options }, ..frame(&style) };
    let sheet = changed(&card(0.0), |at| at);
    for weight in [1.0, 0.4] {
        let folded = changed(&sheet, |at| if at.x > 0.0 { Quat::from_rotation_y(1.0) * at } else { at });
        assert_like_unmorphed(&mut studio, &frame, [&sheet, &folded], weight);
        assert_like_unmorphed(&mut studio, &frame, [&sheet, &changed(&sheet, |at| at.with_z(at.y.max(0.0)))], weight);
    }
}

#[test]
fn the_hull_follows_a_morph_that_turns_shrinks_or_grows_its_surface() {
    let (mut studio, style) = (Studio::new(), lined());
    for shape in [Shape::sphere(24), Shape::cube()].map(|shape| changed(&shape, |at| 0.8 * at)) {
        let turned = changed(&shape, |at| Quat::from_rotation_z(1.6) * Quat::from_rotation_y(0.4) * at);
        assert_like_unmorphed(&mut studio, &frame(&style), [&shape, &turned], 1.0);
        assert_like_unmorphed(&mut studio, &frame(&style), [&shape, &changed(&shape, |_| Vec3::ZERO)], 0.3);
        for size in [0.0, 0.002] {
            assert_like_unmorphed(&mut studio, &frame(&style), [&changed(&shape, |at| size * at), &shape], 1.0);
        }
    }
}

#[test]
fn a_part_that_a_morph_hides_leaves_no_ink() {
    let (mut studio, style, ball) = (Studio::new(), lined(), Shape::sphere(16));
    for size in [Vec3::ZERO, Vec3::splat(0.002), vec3(0.0, 1.0, 0.0)] {
        let hidden = changed(&ball, |at| size * at);
        for model in [morphed(&ball, &hidden, 1.0), morphed(&hidden, &ball, 0.0)] {
            shots(&mut studio, model, &frame(&style))
                .iter()
                .for_each(|pixels| assert_eq!(count(pixels, BLACK), 0, "{size}"));
        }
    }
}

#[test]
fn scenery_leaves_the_line_as_it_is() {
    let (mut studio, style) = (Studio::new(), style("xps", "material.unlit=true outline.thickness=4"));
    let mut file = Gltf::of(&Shape::sphere(24));
    let [alone, ..] = shots(&mut studio, file.load(), &frame(&style));
    assert!(count(&alone, BLACK) > 100);
    file.place(&scaled(card(-0.1), 100.0), json!({}));
    for pixels in shots(&mut studio, file.load(), &frame(&style)) {
        assert_eq!(count(&pixels, BLACK), count(&alone, BLACK));
    }
}

#[test]
fn a_clip_shows_its_last_key_before_it_starts_again() {
    let (mut studio, style) = (Studio::new(), flat());
    for seconds in [1.0, 0.7, 1.2] {
        let mut file = Gltf::of(&card(0.0));
        file.animate(0, "translation", &[0.0, seconds as f32], &[[9.0, 0.0, 0.0], [0.0; 3]]);
        for (time, shows) in [(seconds, true), (seconds + 0.01, false)] {
            let frame = Frame { time, ..frame(&style) };
            for pixels in shots(&mut studio, file.load(), &frame) {
                assert_eq!(pixels.at(64, 64) != BACKGROUND, shows, "{time}");
            }
        }
    }
}

/// How far a bob is from hanging straight, on a spring whose root is scaled by `unit` and goes this `way` along X.
fn swing(studio: &mut Studio, unit: f32, way: &[[f32; 2]], colliders: Value, time: f64) -> f32 {
    let mut file = Gltf::default();
    file.place(&scaled(card(0.0), 0.01 / unit), json!({"translation": [0, -0.4 / unit, 0]}));
    file.add("nodes", json!({"children": [0]}));
    file.add("nodes", json!({"children": [1], "scale": ([unit; 3])}));
    let (times, places): (Vec<_>, Vec<_>) = way.iter().map(|&[time, x]| (time, [x, 0.0, 0.0])).unzip();
    file.animate(2, "translation", &times, &places);
    let joints = json!([{"node": 1, "stiffness": 0.6, "dragForce": 0.5, "hitRadius": 0.01 / unit}, {"node": 0}]);
    let groups = json!([{"colliders": Vec::from_iter(0..colliders.as_array().unwrap().len())}]);
    let springs = json!([{"joints": joints, "colliderGroups": [0]}]);
    file.json["extensions"] =
        json!({"VRMC_springBone": {"colliders": colliders, "colliderGroups": groups, "springs": springs}});
    let model = file.load();
    let root = model.clips[0].tracks[0].sample(model.clips[0].wrap(time)).x;
    studio.show([model]);
    let positions = studio.posed_mesh(&Frame { time, ..frame(&flat()) }).unwrap().positions;
    positions.iter().sum::<Vec3>().x / positions.len() as f32 - root
}

#[test]
fn springs_start_at_rest_unless_their_clip_is_a_loop() {
    let mut studio = Studio::new();
    assert!(swing(&mut studio, 1.0, &[[0.0, 0.0], [0.5, 0.0], [3.0, -1.0]], json!([]), 0.0).abs() < 1e-3);
    let walking = [0.0, 1.9, 2.05].map(|time| swing(&mut studio, 1.0, &[[0.0, 0.0], [2.0, 1.0]], json!([]), time));
    assert!(walking.iter().all(|swing| (swing - walking[1]).abs() < 0.01 && *swing < -0.05), "{walking:?}");
}

#[test]
fn colliders_and_hit_radii_are_in_their_nodes_units() {
    let mut studio = Studio::new();
    for (x, wanted) in [(0.15, 0.0), (0.06, -0.05)] {
        for unit in [1.0, 0.01, 10.0] {
            let ball =
                json!([{"node": 2, "shape": {"sphere": {"offset": [x / unit, -0.4 / unit, 0], "radius": 0.1 / unit}}}]);
            let got = swing(&mut studio, unit, &[[0.0, 0.0], [1.0, 0.0]], ball, 0.5);
            assert!((got - wanted).abs() < 0.004, "{got} in units of {unit}");
        }
    }
}

#[test]
fn the_line_tapers_on_thin_parts_alone() {
    let (mut studio, whisker) =
        (Studio::new(), changed(&Shape::sphere(16), |at| at * vec3(0.004, 1.0, 0.004) + Vec3::X));
    let model = model(&changed(&Shape::cube(), |at| 0.5 * at - 0.6 * Vec3::X).and(whisker), Material::default());
    let ink =
        |pixels: &Pixels| [0, 1].map(|half| (0..SIDE).filter(|&x| x / 80 == half && pixels.at(x, 64) == BLACK).count());
    let [plain, tapered] = [0.0, 0.7].map(|taper| {
        let style =
            style("xps", &format!("material.unlit=true outline.units=pixels outline.pixels=6 outline.taper={taper}"));
        shots(&mut studio, model.clone(), &frame(&style)).each_ref().map(ink)
    });
    for ([on_cube, on_whisker], tapered) in plain.into_iter().zip(tapered) {
        assert!(tapered[0] == on_cube && (2..=on_whisker / 2).contains(&tapered[1]), "{tapered:?} {on_whisker}");
    }
}

#[test]
fn the_ground_meets_the_feet_wherever_the_rest_pose_is() {
    let (mut studio, style) = (Studio::new(), style("xps", "ground.enabled=true"));
    let frame = Frame { camera: inkhull::scene::Camera { eye: vec3(0.0, 1.0, 9.0), ..FRONT }, ..frame(&style) };
    let mut shoot = |rest: f32, heights: [f32; 2]| {
        let mut file = Gltf::default();
        file.place(&scaled(Shape::cube(), 0.5).moved(0.5 * Vec3::Y), json!({"translation": [0, rest, 0]}));
        file.animate(0, "translation", &[0.0, 1.0], &heights.map(|height| [0.0, height, 0.0]));
        shots(&mut studio, file.load(), &frame)
    };
    let standing = shoot(0.0, [0.0; 2]);
    assert!([-0.5, 0.7].into_iter().all(|rest| shoot(rest, [0.0; 2]) == standing));
    // One that rests on the origin's level and hovers in its clip keeps its height.
    assert!(shoot(0.0, [0.5; 2]) != shoot(0.5, [0.5; 2]));
}
