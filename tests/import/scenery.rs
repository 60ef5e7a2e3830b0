//! What is the figure in a file, and how thin its parts are.

use super::{builder::*, figure::Figure, *};
use glam::{Quat, vec3};
use inkhull::scene::{Crowd, Scene};
use serde_json::{Value, json};
use std::sync::Arc;

fn plate(cells: u32, side: f32) -> Shape {
    Shape::grid(cells, cells, |x, z| (vec3(x - 0.5, 0.0, 0.5 - z) * side, Vec3::Y))
}

fn inside_out(mut shape: Shape) -> Shape {
    shape.triangles.iter_mut().for_each(|triangle| triangle.swap(0, 1));
    Shape { normals: Vec::new(), ..shape }
}

fn placed(at: [f32; 3], scale: f32) -> Value {
    json!({"translation": at, "scale": ([scale; 3])})
}

#[test]
fn floors_walls_domes_and_distant_props_are_no_part_of_the_figure() {
    let upright = Quat::from_rotation_y(0.6) * Quat::from_rotation_x(1.57);
    let sets = [
        vec![(plate(1, 40.0), placed([0.0, -1.0, 0.0], 1.0))],
        vec![(plate(40, 8.0), placed([2.0, -1.3, 0.0], 1.0))],
        vec![(Shape::cube(), json!({"translation": [0, -1.5, 0], "scale": [20, 0.5, 20]}))],
        vec![(plate(1, 30.0), json!({"translation": [0, 0, -3], "rotation": upright}))],
        vec![(inside_out(Shape::sphere(32)), placed([0.0; 3], 50.0))],
        vec![(Shape::cube(), placed([30.0, 0.0, 0.0], 0.5))],
        vec![(plate(1, 90.0), placed([0.0, -1.0, 0.0], 1.0)), (Shape::cube(), placed([0.0, 9.0, -14.0], 10.0))],
    ];
    for (index, set) in sets.iter().enumerate() {
        for mut file in [Gltf::of(&Shape::sphere(16)), Figure::new().character()] {
            let alone = file.load();
            set.iter().for_each(|(shape, node)| _ = file.place(shape, node.clone()));
            let model = file.load();
            assert_eq!(model.figure_bounds(), alone.rest_bounds(), "set {index}");
            assert_ne!(model.rest_bounds(), alone.rest_bounds());
            let cast = [alone, model].map(|model| (Arc::new(model), None));
            assert_eq!(Scene::of(cast[1].0.clone()).bounds(&[]), Scene::of(cast[0].0.clone()).bounds(&[]));
            assert_eq!(Crowd::default().scene(&cast).instances[1].scale, 1.0);
        }
    }
}

#[test]
fn the_parts_of_one_thing_are_all_figure() {
    let sets = [
        // A second ball; an eyeball in a head; a parasol; a label on a board.
        [(Shape::sphere(16), placed([0.0; 3], 1.0)), (Shape::sphere(16), placed([9.0, 0.0, 0.0], 1.0))],
        [(Shape::sphere(16), placed([0.0; 3], 1.0)), (Shape::sphere(16), placed([0.0, 0.0, 0.8], 0.1))],
        [(Shape::sphere(16), placed([0.0; 3], 1.0)), (plate(1, 4.0), placed([0.0, 1.2, 0.0], 1.0))],
        [(plate(1, 1.0), placed([0.0, 0.01, 0.0], 1.0)), (plate(1, 9.0), placed([0.0; 3], 1.0))],
    ];
    for (index, set) in sets.into_iter().enumerate() {
        let mut file = Gltf::default();
        set.into_iter().for_each(|(shape, node)| _ = file.place(&shape, node));
        assert!(file.load().scenery.is_empty(), "set {index}");
    }
}

#[test]
fn a_strand_gets_thinner_toward_its_tip_in_any_units() {
    let strand = Shape::grid(8, 24, |around, along| {
        let (sin, cos) = (std::f32::consts::TAU * around).sin_cos();
        let radius = 0.05 * (1.0 - along);
        (vec3(radius * sin, 0.9 + along, radius * cos), vec3(sin, 0.0, cos))
    });
    for scale in [1.0, 100.0] {
        let mut file = Gltf::default();
        file.place(&Shape::cube().and(strand.clone()), placed([0.0; 3], scale));
        let mut vertices = file.load().vertices;
        assert!(vertices.iter().all(|vertex| vertex.position.y > 1.0 || vertex.thinness == 0.0));
        vertices.retain(|vertex| vertex.position.z == 0.0 || vertex.position.x.abs() < 1e-6);
        vertices.retain(|vertex| vertex.position.y > 1.0);
        vertices.sort_by(|a, b| a.position.y.total_cmp(&b.position.y));
        let steps = vertices.windows(2).map(|pair| pair[1].thinness - pair[0].thinness);
        assert!(steps.clone().all(|step| (-0.02..0.1).contains(&step)), "{:?}", Vec::from_iter(steps));
        assert!(vertices[0].thinness == 0.0 && vertices[vertices.len() - 1].thinness > 0.8);
    }
}
