//! The default look, held against pictures of the mascot. After a change to the look, run this with
//! `INKHULL_BLESS=1`, and look at the new pictures in `tests/render/golden` before committing them.

use crate::studio::*;
use glam::vec3;
use inkhull::{
    import,
    render::{Frame, Options, Pipeline},
    scene::{Camera, Crowd},
};
use std::{path::Path, sync::Arc};

/// A pixel is wrong if a channel is further off than this. Drivers round differently, so a few may be.
const TOLERANCE: u8 = 4;
const WRONG_IN_A_THOUSAND: usize = 3;

#[test]
fn the_default_look_is_that_of_the_golden_pictures() {
    let (mut studio, mascot) = (Studio::new(), Arc::new(import::mascot()));
    let face = Camera { eye: vec3(0.4, 1.35, 1.9), target: vec3(0.0, 1.25, 0.0), fov: 28.0 };
    let shots = [
        ("face", 1, Some(face), ""),
        ("face-from-the-side", 1, Some(face), "light1.direction=[1,0.5,0.1]"),
        ("figure", 1, None, ""),
        ("crowd", 9, None, "cast_shadows.enabled=true cast_shadows.resolution=1024 ground.enabled=true"),
    ];
    for (name, count, camera, changes) in shots {
        let scene = Crowd { count, ..Crowd::default() }.scene(&[(mascot.clone(), Some(0))]);
        studio.set_scene(&scene).unwrap();
        let style = style("default", changes);
        let camera = camera.unwrap_or_else(|| Camera::framing(scene.bounds(&[]), 1.0, Camera::DEFAULT_FOV));
        let frame = Frame { options: Options { size: [320; 2], ..Options::default() }, ..Frame::new(&style, camera) };
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/render/golden/{name}.png"));
        if std::env::var_os("INKHULL_BLESS").is_some() {
            in_pipeline(&mut studio, &frame, Pipeline::Compute).save(&path).unwrap();
        }
        let golden = image::open(&path).unwrap().into_rgba8();
        for pipeline in PIPELINES {
            let pixels = in_pipeline(&mut studio, &frame, pipeline);
            let is_wrong = |(own, golden): &(&[u8; 4], &image::Rgba<u8>)| {
                own.iter().zip(golden.0).any(|(a, b)| a.abs_diff(b) > TOLERANCE)
            };
            let wrong = pixels.rgba.iter().zip(golden.pixels()).filter(is_wrong).count();
            assert!(1000 * wrong <= WRONG_IN_A_THOUSAND * pixels.rgba.len(), "{name} in {pipeline}: {wrong} pixels");
        }
    }
}
