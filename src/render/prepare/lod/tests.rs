//! Holds the levels to pictures from a ray caster that shares nothing with the code under test.

use super::*;
use crate::model::{
    Alpha, Clip, Image, Interpolation, Item, Joint, Material, Morph, MorphDelta, Node, Part, Pose, Shell, Target,
    Texture, Track, Transform,
};
use glam::{Affine3A, Quat, Vec2, Vec4};
use std::{collections::HashSet, f32::consts::TAU, sync::Arc};

const COLORS: [Vec3; 3] = Vec3::AXES;

/// No parts yet, a material for each of `COLORS`, and one joint.
fn blank() -> Model {
    Model {
        materials: COLORS.map(|color| Material { base_color: color.extend(1.0), ..Material::default() }).into(),
        nodes: vec![Node::default()],
        joints: vec![Joint { node: 0, node_from_bind: Affine3A::IDENTITY }],
        ..Model::default()
    }
}

fn add_joint(model: &mut Model, parent: u16, offset: Vec3) -> u16 {
    let rest = Transform { translation: offset, ..Transform::IDENTITY };
    model.nodes.push(Node { parent: Some(parent.into()), rest, ..Node::default() });
    let node = model.nodes.len() - 1;
    model.joints.push(Joint { node, node_from_bind: model.node_matrices(None, 0.0, &Pose::new())[node].inverse() });
    node as u16
}

fn add_part(model: &mut Model, material: usize, shell: Shell) {
    let (vertex, triangle) = model.parts.last().map_or((0, 0), |last| (last.vertices.end, last.triangles.end));
    let (vertices, triangles) = (vertex..model.vertices.len() as u32, triangle..model.triangles.len() as u32);
    model.parts.push(Part { vertices, triangles, material, item: None, shell });
}

/// Adds a closed ellipsoid with `sides` points around its own Y axis, and vertices that are otherwise `like` one.
fn add_ball(model: &mut Model, place: Affine3A, sides: u32, rings: u32, like: Vertex) {
    let first = model.vertices.len() as u32;
    let on_ring = |index: u32| {
        let (around, down) = ((index % sides) as f32 / sides as f32, (index / sides + 1) as f32 / (rings + 1) as f32);
        Quat::from_rotation_y(around * TAU) * Quat::from_rotation_x(down * TAU / 2.0) * Vec3::Y
    };
    for way in (0..sides * rings).map(on_ring).chain([Vec3::Y, Vec3::NEG_Y]) {
        let normal = place.transform_vector3(way).normalize();
        model.vertices.push(Vertex { position: place.transform_point3(way), normal, outline_normal: normal, ..like });
    }
    let (top, at) = (first + sides * rings, |ring: u32, side: u32| first + ring * sides + side % sides);
    for side in 0..sides {
        model.triangles.push([top, at(0, side), at(0, side + 1)]);
        model.triangles.push([top + 1, at(rings - 1, side + 1), at(rings - 1, side)]);
        for ring in 1..rings {
            model.triangles.push([at(ring - 1, side), at(ring, side), at(ring, side + 1)]);
            model.triangles.push([at(ring - 1, side), at(ring, side + 1), at(ring - 1, side + 1)]);
        }
    }
}

fn ball(center: Vec3, radius: f32) -> Affine3A {
    Affine3A::from_translation(center) * Affine3A::from_scale(Vec3::splat(radius))
}

fn on(joint: u16) -> Vertex {
    Vertex { joints: [joint; 4], ..Vertex::default() }
}

fn random_points(count: usize) -> Vec<Vec3> {
    let mut rng = fastrand::Rng::with_seed(15);
    (0..count).map(|_| Vec3::new(rng.f32(), rng.f32(), rng.f32())).collect()
}

/// A red body, and six thin green legs that swing, each with a small blue claw on a joint of its own.
fn spider() -> Model {
    let mut model = blank();
    add_ball(&mut model, ball(Vec3::ZERO, 0.15), 24, 12, on(0));
    add_part(&mut model, 0, Shell::Closed);
    let turns =
        [0.0, 1.0, 2.0, 3.0, 4.0, 5.0].map(|leg| Quat::from_rotation_y(leg) * Quat::from_rotation_x(0.6 + leg / 3.0));
    let mut tracks = Vec::new();
    for turn in turns {
        let joint = add_joint(&mut model, 0, Vec3::ZERO);
        let place = Affine3A::from_scale_rotation_translation(Vec3::new(0.02, 0.45, 0.02), turn, turn * Vec3::Y * 0.55);
        add_ball(&mut model, place, 8, 12, on(joint));
        let values = [Quat::IDENTITY, Quat::from_axis_angle(turn * Vec3::X, 0.8)].map(|key| key.to_array()).concat();
        let target = Target::Rotation(joint.into());
        tracks.push(Track { target, interpolation: Interpolation::Linear, times: vec![0.0, 1.0], values });
    }
    add_part(&mut model, 1, Shell::Closed);
    for (turn, leg) in turns.into_iter().zip(1..) {
        let joint = add_joint(&mut model, leg, turn * Vec3::Y);
        add_ball(&mut model, ball(turn * Vec3::Y, 0.04), 8, 4, on(joint));
    }
    add_part(&mut model, 2, Shell::Closed);
    Model { clips: vec![Clip { name: String::new(), duration: 1.0, tracks }], ..model }
}

/// A red ball in a swarm of green specks, which together cover as much.
fn swarm() -> Model {
    let mut model = blank();
    add_ball(&mut model, ball(Vec3::splat(0.5), 0.15), 24, 12, on(0));
    add_part(&mut model, 0, Shell::Closed);
    random_points(300).into_iter().for_each(|center| add_ball(&mut model, ball(center, 0.012), 4, 1, on(0)));
    add_part(&mut model, 1, Shell::Closed);
    model
}

fn unchanged(model: &Model) -> Level {
    let triangles = |part: &Part| model.triangles[part.triangles.start as usize..part.triangles.end as usize].to_vec();
    let sources = (0..model.vertices.len() as u32).collect();
    Level {
        vertices: model.vertices.clone(),
        extra_weights: model.extra_weights.clone(),
        sources,
        parts: model.parts.iter().map(triangles).collect(),
    }
}

/// The sum of the colours that rays from `eye` hit, with their number in `w`.
fn cast(model: &Model, level: &Level, eye: Vec3, time: f32) -> Vec4 {
    const SIDE: usize = 400;
    let bounds = model.rest_bounds();
    let posed = Model { vertices: level.vertices.clone(), morphs: Vec::new(), ..model.clone() };
    let (turn, scale) = (Quat::from_rotation_arc(eye.normalize(), Vec3::Z), 0.5 / bounds.size().max_element());
    let to_rays = |position: &Vec3| (turn * (position - bounds.center()) * scale + 0.5) * SIDE as f32;
    let positions: Vec<_> =
        posed.posed_positions(model.clips.first(), time, &Pose::new()).iter().map(to_rays).collect();
    let mut hits = vec![(f32::MIN, Vec4::ZERO); SIDE * SIDE];
    for (part, triangles) in model.parts.iter().zip(&level.parts) {
        let material = &model.materials[part.material];
        for triangle in triangles {
            let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
            if (b - a).cross(c - a).z <= 0.0 && !material.two_sided {
                continue;
            }
            let weights_from_ray =
                glam::Mat3::from_cols((b - a).with_z(0.0), (c - a).with_z(0.0), a.with_z(1.0)).inverse_or_zero();
            let [xs, ys] =
                [0, 1].map(|axis| a.min(b).min(c)[axis] as usize..SIDE.min(a.max(b).max(c)[axis] as usize + 1));
            for (x, y) in ys.flat_map(|y| xs.clone().map(move |x| (x, y))) {
                let Vec3 { x: v, y: w, z: one } = weights_from_ray * Vec3::new(x as f32, y as f32, 1.0);
                let weights = Vec3::new(1.0 - v - w, v, w);
                let depth = weights.dot(Vec3::new(a.z, b.z, c.z));
                if one > 0.0 && weights.min_element() >= 0.0 && depth > hits[y * SIDE + x].0 {
                    let u = weights.dot(triangle.map(|vertex| level.vertices[vertex as usize].uv[0].x).into());
                    let texel = material.base_texture.map_or(Vec4::ONE, |texture| {
                        let image = &model.images[texture.image];
                        Vec4::from(image.rgba.as_chunks().0[(u * image.width as f32) as usize].map(f32::from)) / 255.0
                    });
                    if texel.w > 0.5 {
                        hits[y * SIDE + x] = (depth, material.base_color * texel);
                    }
                }
            }
        }
    }
    hits.into_iter().map(|hit| hit.1).sum()
}

/// How far the cover, as a share, and the mean colour of a crowd of `level` are from the model's.
fn drift(model: &Model, level: &Level) -> (f32, f32) {
    let eyes =
        [Vec3::new(0.1, 0.5, 1.0), Vec3::new(1.0, 0.1, 0.2), Vec3::new(0.2, 1.0, -0.3), Vec3::new(-1.0, 0.3, -0.8)];
    let crowd = |level: &Level| -> Vec4 {
        eyes.iter().zip([0.2, 0.9, 0.5, 0.7]).map(|(&eye, time)| cast(model, level, eye, time)).sum()
    };
    let (before, after) = (crowd(&unchanged(model)), crowd(level));
    ((after.w / before.w - 1.0).abs(), (after / after.w.max(1.0) - before / before.w).truncate().abs().max_element())
}

/// Makes the levels, and checks what the renderer relies on.
fn checked_levels(model: &Model) -> Vec<Level> {
    model.check().unwrap();
    let levels = levels(model);
    assert_eq!(levels.len(), ERRORS.len() - 1);
    for level in &levels {
        assert_eq!((level.parts.len(), level.sources.len()), (model.parts.len(), level.vertices.len()));
        let mut rebuilt = Model { vertices: vec![], triangles: vec![], parts: vec![], morphs: vec![], ..model.clone() };
        for (part, triangles) in model.parts.iter().zip(&level.parts) {
            let Some(&last) = triangles.as_flattened().iter().max() else { continue };
            assert!(
                triangles.as_flattened().iter().all(|&vertex| part.vertices.contains(&level.sources[vertex as usize]))
            );
            rebuilt.vertices.extend(&level.vertices[rebuilt.vertices.len()..=last as usize]);
            rebuilt.triangles.extend(triangles);
            add_part(&mut rebuilt, part.material, part.shell);
        }
        assert_eq!(rebuilt.vertices.len(), level.vertices.len());
        rebuilt.check().unwrap();
    }
    assert!(levels.is_sorted_by(|finer, coarser| count(finer) >= count(coarser)));
    assert!(count(&levels[7]) <= 160, "{}", count(&levels[7]));
    levels
}

fn count(level: &Level) -> usize {
    level.parts.iter().map(Vec::len).sum()
}

fn assert_keeps_cover_and_color(model: &Model) {
    let drifts: Vec<_> = checked_levels(model).iter().map(|level| drift(model, level)).collect();
    assert!(drifts.iter().all(|&(cover, color)| cover < 0.04 && color < 0.08), "{drifts:.3?}");
}

#[test]
fn thin_limbs_keep_their_cover_and_color() {
    assert_keeps_cover_and_color(&spider());
}

#[test]
fn small_shells_keep_their_cover_and_color() {
    assert_keeps_cover_and_color(&swarm());
}

#[test]
fn plain_pruning_keeps_neither() {
    for model in [spider(), swarm()] {
        let positions: Vec<Vec3> = model.vertices.iter().map(|vertex| vertex.position).collect();
        let positions = meshopt::VertexDataAdapter::new(bytemuck::cast_slice(&positions), 12, 0).unwrap();
        let mut level = unchanged(&model);
        for triangles in &mut level.parts {
            let options = meshopt::SimplifyOptions::Prune;
            let pruned = meshopt::simplify(triangles.as_flattened(), &positions, 0, ERRORS[6], options, None);
            *triangles = pruned.as_chunks().0.to_vec();
        }
        let (cover, color) = drift(&model, &level);
        assert!(cover > 0.2 && color > 0.2, "{cover} {color}");
    }
}

#[test]
fn cut_out_leaves_keep_their_cover() {
    let mut model = blank();
    let rgba = Arc::new([[255; 4], [255; 4], [255; 4], [0; 4]].concat());
    model.images.push(Image { name: String::new(), width: 4, height: 1, rgba });
    let leaf = &mut model.materials[1];
    (leaf.base_texture, leaf.alpha, leaf.two_sided) = (Some(Texture::new(0)), Alpha::Mask { cutoff: 0.5 }, true);
    for (center, first) in random_points(800).into_iter().zip((0..).step_by(4)) {
        let turn = Quat::from_scaled_axis(center * 99.0);
        model.vertices.extend([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| Vertex {
            position: center + turn * corner.extend(0.0) * 0.02,
            uv: [0.01 + 0.98 * corner; 2],
            ..on(0)
        }));
        model.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
    }
    add_part(&mut model, 1, Shell::Sheet);
    assert_keeps_cover_and_color(&model);
}

#[test]
fn parts_that_stay_make_up_for_those_that_go() {
    let mut model = blank();
    for center in random_points(400) {
        add_ball(&mut model, ball(center, 0.02), 4, 1, on(0));
        add_part(&mut model, 0, Shell::Closed);
    }
    assert_keeps_cover_and_color(&model);
}

#[test]
fn charts_of_one_texture_keep_their_mean_color() {
    let mut model = blank();
    let rgba = Arc::new([[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]].concat());
    model.images.push(Image { name: String::new(), width: 3, height: 1, rgba });
    model.materials[0] = Material { base_texture: Some(Texture::new(0)), ..Material::default() };
    // A red ball with blue studs, which are the first to go. Green lies between them in the texture alone.
    let painted = |u| Vertex { uv: [Vec2::splat(u); 2], ..on(0) };
    add_ball(&mut model, ball(Vec3::ZERO, 1.0), 24, 12, painted(0.1));
    for point in random_points(250) {
        add_ball(&mut model, ball((point - 0.5).normalize(), 0.1), 4, 1, painted(0.9));
    }
    add_part(&mut model, 0, Shell::Closed);
    assert_keeps_cover_and_color(&model);
}

#[test]
fn the_last_level_has_few_points_and_joints_and_is_always_the_same() {
    let model = spider();
    let all = levels(&model);
    assert!(all == levels(&model));
    let joints = |level: &Level| level.vertices.iter().flat_map(|vertex| vertex.joints).collect::<HashSet<_>>();
    assert_eq!((joints(&all[0]), joints(&all[7])), ((0..13).collect(), (0..7).collect()));
    for triangles in &all[7].parts {
        let point = |&vertex: &u32| all[7].vertices[vertex as usize].position.to_array().map(f32::to_bits);
        assert!((4..=LAST_POINTS).contains(&triangles.as_flattened().iter().map(point).collect::<HashSet<_>>().len()));
    }
}

#[test]
fn what_an_item_hides_keeps_its_cover() {
    let mut model = spider();
    add_ball(&mut model, ball(Vec3::ZERO, 0.8), 24, 12, on(0));
    add_part(&mut model, 2, Shell::Closed);
    model.items.push(Item { name: "cloak".into(), shown: true, ..Item::default() });
    model.parts[3].item = Some(0);
    let mut last = checked_levels(&model).remove(7);
    (last.parts, model.parts) = (last.parts[..3].into(), model.parts[..3].into());
    let (cover, color) = drift(&model, &last);
    assert!(cover < 0.1 && color < 0.1, "{cover} {color}");
}

#[test]
fn a_morph_that_is_on_at_rest_is_not_applied_twice() {
    let mut model = blank();
    add_ball(&mut model, ball(Vec3::ZERO, 1.0), 24, 12, on(0));
    add_part(&mut model, 0, Shell::Closed);
    let delta =
        |(vertex, index): (&Vertex, u32)| MorphDelta { vertex: index, position: vertex.position, normal: Vec3::ZERO };
    let deltas: Vec<_> = model.vertices.iter().zip(0..).map(delta).collect();
    model.morphs.push(Morph { name: "swell".into(), weight: 1.0, deltas: deltas.clone(), ..Morph::default() });
    for level in checked_levels(&model) {
        for (vertex, source) in level.vertices.iter().zip(level.sources) {
            assert!(((vertex.position + deltas[source as usize].position).length() - 2.0).abs() < 0.3);
        }
    }
}

#[test]
fn odd_models_give_valid_levels() {
    for (scale, sides) in
        [(Vec3::ZERO, 20), (Vec3::X, 20), (Vec3::splat(1e-18), 20), (Vec3::splat(1e30), 20), (Vec3::ONE, 1000)]
    {
        let mut model = blank();
        add_ball(&mut model, Affine3A::IDENTITY, sides, 5, Vertex { uv: [Vec2::MAX; 2], ..on(0) });
        add_part(&mut model, 0, Shell::Closed);
        model.nodes[0].rest.scale = scale;
        checked_levels(&model);
    }
}
