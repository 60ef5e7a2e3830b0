//! Normals, welds, shells and parts, which every format gets.

use super::{builder::*, *};
use glam::vec3;
use inkhull::{import::Slices, model::Shell};
use serde_json::json;

fn build(shape: &Shape) -> Model {
    let Shape { positions, normals, triangles } = shape;
    import::from_slices("shape", Slices { positions, normals, triangles, ..Slices::default() }).unwrap()
}

fn shells(model: &Model) -> Vec<(Shell, usize)> {
    model.parts.iter().map(|part| (part.shell, part.triangles.len())).collect()
}

fn reversed(mut shape: Shape) -> Shape {
    shape.triangles.iter_mut().for_each(|triangle| triangle.reverse());
    shape
}

#[test]
fn a_hard_cube_keeps_its_shading_and_gets_one_outline_normal_a_corner() {
    let model = build(&Shape::cube());
    assert_eq!((model.vertices.len(), shells(&model)), (24, vec![(Shell::Closed, 12)]));
    for vertex in &model.vertices {
        assert_eq!(vertex.normal.abs().max_element(), 1.0);
        assert_near(vertex.outline_normal, vertex.position.normalize());
        assert_near(vertex.round_normal, vertex.position.normalize());
        let mut twins = model.vertices.iter().filter(|other| other.position == vertex.position);
        assert!(twins.all(|twin| twin.outline_normal == vertex.outline_normal));
    }
}

#[test]
fn a_sphere_is_closed_and_smooth_at_any_size() {
    for scale in [1e-4, 1.0, 1e4] {
        let mut sphere = Shape::sphere(32);
        sphere.positions.as_flattened_mut().iter_mut().for_each(|number| *number *= scale);
        let model = build(&sphere);
        assert_eq!(shells(&model), [(Shell::Closed, 1024)]);
        assert!(model.vertices.iter().all(|vertex| vertex.outline_normal.dot(vertex.normal) > 0.999));
    }
}

#[test]
fn each_patch_gets_its_kind_of_shell_and_like_ones_share_a_part() {
    let cup = Shape::cube_sides().into_iter().skip(1).fold(Shape::default(), Shape::and);
    let shapes = [Shape::quad(), Shape::cube(), cup, Shape::quad(), Shape::cube()];
    let all =
        (0..).zip(shapes).fold(Shape::default(), |all, (i, shape)| all.and(shape.moved(Vec3::X * 5.0 * i as f32)));
    let model = build(&all);
    assert_eq!(shells(&model), [(Shell::Closed, 24), (Shell::Open, 10), (Shell::Sheet, 4)]);
    let place = |triangle: &[u32; 3]| (model.vertices[triangle[0] as usize].position.x / 5.0).round() as u8;
    assert!(model.triangles[..24].iter().map(place).is_sorted(), "the file's order is kept");
}

#[test]
fn welds_cross_materials_and_nodes_unless_those_move_apart() {
    let mut file = Gltf::default();
    for side in Shape::cube_sides() {
        file.place(&side, json!({}));
        file.material(json!({}));
    }
    assert_eq!(shells(&file.load()), [(Shell::Closed, 2); 6]);
    file.animate(0, "translation", &[0.0, 1.0], &[[0.0; 3], [1.0; 3]]);
    let model = file.load();
    assert_eq!(shells(&model)[..2], [(Shell::Sheet, 2), (Shell::Open, 2)]);
    assert_near(model.vertices[0].outline_normal, Vec3::X);
}

#[test]
fn doubled_faces_each_keep_their_own_side() {
    for shape in [Shape::quad(), Shape::cube(), Shape::sphere(12)] {
        let mut shared = shape.clone();
        shared.triangles.extend(reversed(shape.clone()).triangles);
        for doubled in [shape.clone().and(reversed(shape.clone())), shared] {
            let model = build(&doubled);
            for triangle in &model.triangles {
                let [a, b, c] = triangle.map(|corner| model.vertices[corner as usize]);
                let face = (b.position - a.position).cross(c.position - a.position);
                let faces_along = |normal: Vec3| face.length() < 1e-4 || normal.dot(face.normalize()) > 0.5;
                assert!([a, b, c].iter().all(|v| faces_along(v.outline_normal) && faces_along(v.normal)));
            }
        }
    }
}

#[test]
fn missing_normals_are_flat_and_equal_vertices_merge() {
    let cube = Shape::cube();
    let positions = cube.triangles.as_flattened().iter().map(|&corner| cube.positions[corner as usize]);
    let model = Gltf::of(&Shape { positions: positions.collect(), ..Shape::default() }).load();
    assert_eq!((model.vertices.len(), model.triangles.len()), (24, 12));
    assert!(model.vertices.iter().all(|vertex| vertex.normal.dot(vertex.position) == 1.0));
}

#[test]
fn broken_normals_are_rebuilt_and_bent_ones_kept() {
    for spoil in [0.0, f32::NAN, f32::INFINITY, -1.0] {
        for mut shape in [Shape::cube(), Shape::sphere(32)] {
            let expected = build(&shape);
            shape.normals.as_flattened_mut().iter_mut().for_each(|number| *number *= spoil);
            let model = build(&shape);
            for (triangle, right) in model.triangles.iter().zip(&expected.triangles) {
                let (found, right) = (model.vertices[triangle[0] as usize], expected.vertices[right[0] as usize]);
                assert!(found.normal.dot(right.normal) > 0.99, "{spoil}: {found:?}");
            }
        }
    }
    let grass = Shape { normals: vec![[0.0, 1.0, 0.0]; 24], ..Shape::cube() };
    assert!(build(&grass).vertices.iter().all(|vertex| vertex.normal == Vec3::Y));
}

#[test]
fn unused_vertices_go_whatever_they_hold() {
    let mut shape = Shape::quad();
    shape.positions.push([f32::NAN; 3]);
    shape.normals.push([0.0; 3]);
    assert_eq!(build(&shape).vertices.len(), 4);
}

#[test]
fn equal_vertices_stay_apart_where_a_morph_parts_them() {
    let mut file = Gltf::of(&Shape::quad().and(Shape::quad()));
    assert_eq!(file.load().vertices.len(), 4);
    file.primitive()["targets"] = json!([{"POSITION": file.sparse(8, &[7], &[[0.0, 0.0, 2.0]])}]);
    file.json["meshes"][0]["weights"] = json!([1]);
    let positions = posed(&file.load(), 0.0);
    assert_eq!(positions[3..], [vec3(1.0, 1.0, 0.0), vec3(1.0, 1.0, 2.0)]);
}

#[test]
fn any_soup_of_triangles_keeps_its_triangles_and_morphs() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = random.u32(3..30);
        let mut vectors = || (0..count).map(|_| [0; 3].map(|_| f32::from(random.i8(-1..=1)))).collect::<Vec<_>>();
        let (positions, mut normals, deltas) = (vectors(), vectors(), vectors());
        normals.truncate(normals.len() * (seed as usize % 2));
        let triangles = (0..random.u32(1..40)).map(|_| [0; 3].map(|_| random.u32(..count))).collect();
        let shape = Shape { positions, normals, triangles };
        let mut file = Gltf::of(&shape);
        file.primitive()["targets"] = json!([{"POSITION": file.floats(&deltas)}]);
        file.json["meshes"][0]["weights"] = json!([10]);
        let model = file.load();
        let sorted = |triangles: &[[u32; 3]], at: &dyn Fn(usize) -> Vec3| {
            let corner = |corner: u32| at(corner as usize).as_ivec3().to_array();
            let mut all: Vec<_> = triangles.iter().map(|triangle| triangle.map(corner)).collect();
            all.sort_unstable();
            all
        };
        let expected = sorted(&shape.triangles, &|i| Vec3::from(shape.positions[i]) + 10.0 * Vec3::from(deltas[i]));
        let positions = posed(&model, 0.0);
        assert_eq!(sorted(&model.triangles, &|i| positions[i]), expected, "seed {seed}");
    }
}

#[test]
fn slices_that_do_not_fit_are_refused() {
    let Shape { positions, triangles, .. } = &Shape::quad();
    let slices = Slices { positions, triangles, ..Slices::default() };
    let refused = |slices, words| assert_refused(import::from_slices("mine", slices), words);
    refused(Slices { uvs: &[[0.0; 2]], ..slices.clone() }, &["mine", "1 uvs for 4 positions"]);
    refused(Slices { triangles: &[[0, 1, 4]], ..slices.clone() }, &["triangle 0", "vertex 4"]);
    refused(Slices { triangles: &[], ..slices.clone() }, &["no triangles"]);
    let mut textured = slices.clone();
    textured.material.base_texture = Some(inkhull::model::Texture::new(0));
    refused(textured, &["image 0"]);
}

#[test]
fn heaps_of_collapsed_triangles_go_unless_a_morph_opens_them() {
    let heap = |size: u32| Shape::grid(size, size, |x, y| (Vec3::splat(5.0), vec3(x, y, 1.0)));
    assert_eq!(build(&Shape::cube().and(heap(2))).triangles.len(), 12 + 8);
    let model = build(&Shape::cube().and(heap(40)));
    assert_eq!((model.triangles.len(), model.rest_bounds().max), (12, Vec3::ONE));
    assert_eq!(build(&heap(40)).triangles.len(), 1);

    let mut file = Gltf::of(&heap(40));
    let spread = Shape::grid(40, 40, |x, y| (vec3(x, y, 0.0), Vec3::Z));
    file.primitive()["targets"] = json!([{"POSITION": file.floats(&spread.positions)}]);
    assert_eq!(file.load().triangles.len(), 3200);
}
