//! The debug views of overdraw and of occlusion. That of NaN needs broken shaders: see tests/cli/shaders.rs.

use crate::{builder::Shape, studio::*};
use glam::Vec3;
use inkhull::{
    model::Material,
    render::{DebugView, Frame, Options, Pipeline, Pixels},
    scene::{Instance, Scene},
};
use std::sync::Arc;

fn view(studio: &mut Studio, debug_view: DebugView, pipeline: Pipeline) -> Pixels {
    let style = flat();
    let frame = frame(&style);
    studio.render(&Frame { options: Options { debug_view, pipeline, ..frame.options }, ..frame }).unwrap()
}

#[test]
fn overdraw_counts_the_surfaces_in_a_pixel_hidden_or_not() {
    let cards = card(0.0).and(scaled(card(-1.0), 0.5)).and(scaled(card(1.0), 0.2));
    let mut studio = Studio::of([model(&cards, Material::default())]);
    for pipeline in [Pipeline::Compute, Pipeline::Vertex, Pipeline::Culled] {
        let pixels = view(&mut studio, DebugView::Overdraw, pipeline);
        for (x, layers) in [(1.3, 0), (0.8, 1), (0.35, 2), (0.0, 3)] {
            assert_near(seen_at(&pixels, [x, 0.0, 0.0]), [64 * layers, 16 * layers, 4 * layers, 255]);
        }
    }
}

#[test]
fn what_occlusion_culling_leaves_out_is_red() {
    // Enough triangles for several waves: a near ball, a queue of small ones behind it, and one that is in view.
    let at = |x: f32, z: f32, scale| Instance { translation: Vec3::new(x, 0.0, z), scale, ..Instance::default() };
    let queue = (0..120).map(|index| at(0.0, -3.0 - 0.05 * index as f32, 0.4));
    let instances = queue.chain([at(0.0, 0.0, 1.0), at(3.3, -10.0, 0.3)]).collect();
    let mut studio = Studio::new();
    studio
        .set_scene(&Scene { models: vec![Arc::new(model(&Shape::sphere(48), Material::default()))], instances })
        .unwrap();
    let pixels = view(&mut studio, DebugView::Occluded, Pipeline::Auto);
    assert_near(seen_at(&pixels, Vec3::ZERO), [255, 102, 102, 255]);
    assert_near(seen_at(&pixels, [0.7, 0.0, 0.0]), [255; 4]);
    assert_near(seen_at(&pixels, [3.3, 0.0, -10.0]), [255; 4]);
}
