//! The layer catches mistakes that are made on purpose, and is otherwise silent in every mode.

use crate::{builder::Shape, studio::*};
use inkhull::{
    gpu::{Check, Fault, Message, Validation},
    import,
    render::{DebugView, Frame, Options, Pipeline},
    scene::Scene,
};

/// What the layer says, teardown included, about a frame with each of `views` in each of `pipelines`.
fn messages(validation: Validation, pipelines: &[Pipeline], views: &[DebugView]) -> Vec<Message> {
    let log = validation.log.clone();
    let (is_instrumented, is_right) = (validation.checks.contains(&Check::Gpu), validation.fault.is_none());
    let mut renderer = renderer_under(validation);
    for &pipeline in pipelines {
        // lavapipe takes a minute over each variant of the rasteriser that the layer has instrumented, and the mascot
        // has many variants.
        let is_whole = !is_instrumented || pipeline == Pipeline::Compute && is_right;
        let ball = || model(&Shape::sphere(16), Default::default());
        renderer.set_scene(&Scene::of(if is_whole { import::mascot() } else { ball() })).unwrap();
        let settings = format!("cast_shadows.enabled={is_whole} cast_shadows.resolution=256 ground.enabled=true");
        let style = style("default", &settings);
        let mut pictures = Vec::new();
        for &debug_view in views {
            let options = Options { size: [64; 2], pipeline, debug_view, ..Options::default() };
            let pixels = renderer.render(&Frame { options, ..frame(&style) }).unwrap();
            assert!(!pictures.contains(&pixels), "{debug_view:?} shows nothing of its own");
            pictures.push(pixels);
        }
    }
    drop(renderer);
    log.messages()
}

fn with_fault(fault: Fault, pipeline: Pipeline) -> Vec<Message> {
    messages(Validation { fault: Some(fault), ..Validation::default() }, &[pipeline], &[DebugView::Off])
}

#[test]
fn a_missing_barrier_after_skinning_is_reported_with_its_buffer_and_pass() {
    for pipeline in [Pipeline::Compute, Pipeline::Auto] {
        let messages = with_fault(Fault::SkinBarrier, pipeline);
        let is_the_hazard = |message: &Message| {
            let names_the_buffer = message.objects.iter().any(|name| name == "the shared vertex buffer");
            message.id == "SYNC-HAZARD-READ-AFTER-WRITE" && names_the_buffer && message.pass.as_deref() == Some("toon")
        };
        assert!(messages.iter().any(is_the_hazard), "{messages:#?}");
    }
}

#[test]
fn a_wrong_layout_and_a_leak_are_reported() {
    assert!(with_fault(Fault::ImageLayout, Pipeline::Compute).iter().any(|message| message.id.contains("Layout")));
    assert!(
        with_fault(Fault::LeakedBuffer, Pipeline::Compute)
            .iter()
            .any(|message| message.objects.contains(&"leaked on purpose".into()))
    );
}

#[test]
fn a_read_out_of_bounds_is_reported_with_its_file_and_line() {
    let line =
        1 + include_str!("../../shaders/pose.comp").lines().position(|line| line.contains("OUT_OF_BOUNDS")).unwrap();
    for pipeline in [Pipeline::Vertex, Pipeline::Compute] {
        let validation =
            Validation { checks: vec![Check::Gpu], fault: Some(Fault::OutOfBounds), ..Validation::default() };
        let messages = messages(validation, &[pipeline], &[DebugView::Off]);
        let names_the_place = |Message { text, .. }: &Message| {
            text.contains("pose.comp")
                && [format!("line {line}"), format!(":{line}")].iter().any(|at| text.contains(at))
        };
        assert!(messages.iter().any(names_the_place), "{messages:#?}");
    }
}

#[test]
fn every_debug_view_is_silent() {
    let views = <DebugView as clap::ValueEnum>::value_variants();
    assert_eq!(messages(Validation::default(), &[Pipeline::Culled], views), []);
}

#[test]
fn the_gpu_assisted_checks_are_silent() {
    let validation = Validation { checks: vec![Check::Gpu], ..Validation::default() };
    assert_eq!(messages(validation, &[Pipeline::Vertex, Pipeline::Compute, Pipeline::Culled], &[DebugView::Off]), []);
}

#[test]
fn each_best_practices_warning_is_in_the_manual() {
    let manual = include_str!("../../docs/debugging.md");
    let messages = messages(
        Validation { checks: vec![Check::Best], ..Validation::default() },
        &[Pipeline::Culled],
        &[DebugView::Off],
    );
    let unlisted: Vec<_> =
        messages.iter().filter(|message| !manual.contains(message.id.trim_start_matches("UNASSIGNED-"))).collect();
    assert!(unlisted.is_empty(), "{unlisted:#?}");
}
