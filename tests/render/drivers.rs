//! Work for drivers that only pretend to have a GPU. `.ci/drivers` runs it, and reads their compilers' statistics.

use crate::{builder::Shape, mmd_writer::Mmd, studio::*};
use inkhull::{
    import,
    model::{Alpha, MToon, Material, Model, Texture},
    render::{Frame, History, InstanceState, Layer, Measure, Options, Pipeline},
    scene::Crowd,
    style::{Picture, Style},
};
use std::sync::Arc;

/// All the settings that make a shader longer.
const EVERYTHING: &str = "cast_shadows.enabled=true cast_shadows.resolution=256 ground.enabled=true bloom.strength=1 \
    skinning.method=dual-quaternion contour.enabled=true normals.maps=1 shading.own_looks=true";

fn veil(material: Material) -> Model {
    let map = Some(Texture::new(0));
    let material = Material { base_texture: map, normal_texture: map, emissive_texture: map, ..material };
    textured(&Shape::sphere(8), material, &[image(2, &[[255; 4], [128; 4], [0; 4], [200; 4]])])
}

fn dancer() -> Model {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.pmx"), Mmd::dancer().with_skirt().pmx()).unwrap();
    let mut model = import::load(&folder.path().join("a.pmx")).unwrap();
    import::add_built_in_clips(&mut model);
    model
}

/// Nothing is drawn, so the layer's silence is all that there is to assert.
#[test]
#[ignore = "needs Mesa's shims, which .ci/drivers fetches"]
fn every_pass_is_valid_also_once_the_devices_own_memory_is_full() {
    let mut studio = Studio::alone();
    studio.show([import::mascot_with_hair()]);
    assert!(!studio.gpu().info().is_software() && studio.gpu().info().lacks_for_culling.is_empty());
    let draw = |studio: &mut Studio, style: &Style, msaa, pipelines: &[Pipeline], cull_camera| {
        for &pipeline in pipelines {
            // A shim writes no timestamps.
            let options =
                Options { pipeline, msaa, cull_camera, lod: 1.0, measure: Measure::Nothing, ..frame(style).options };
            studio.render(&Frame { options, time: 0.5, ..frame(style) }).unwrap();
        }
    };
    let all = [Pipeline::Culled, Pipeline::Compute, Pipeline::Vertex];
    draw(&mut studio, &Style::default(), 4, &all[..1], None);
    draw(&mut studio, &style("xps", ""), 1, &all[..1], None);
    studio.show([veil(Material { alpha: Alpha::Mask { cutoff: 0.5 }, ..Material::default() })]);
    draw(&mut studio, &Style::default(), 4, &all[1..], None);
    studio.pick([SIDE / 2; 2]).unwrap();
    draw(&mut studio, &flat(), 1, &all[..2], Some(FRONT));

    // Enough for several waves.
    let ball = Arc::new(model(&Shape::sphere(48), Material::default()));
    studio.set_scene(&Crowd { count: 200, ..Crowd::default() }.scene(&[(ball, None)])).unwrap();
    draw(&mut studio, &flat(), 1, &all[..1], None);
    let one = studio.scene_instances()[0];
    studio.set_instance(one, &InstanceState::default()).unwrap();
    let (plain, sky) = (flat(), Arc::new(Picture { width: 1, height: 1, rgba: vec![255; 4] }));
    let options = Options { msaa: 4, pipeline: Pipeline::Compute, measure: Measure::Nothing, ..frame(&plain).options };
    studio.render(&Frame { options, background: Some(&sky), history: History::Live, ..frame(&plain) }).unwrap();

    studio.gpu().fill_own_memory();
    let alpha = Alpha::Blend { solid_from: 0.9, writes_depth: false };
    let veils = [None, Some(MToon::default())].map(|mtoon| veil(Material { alpha, mtoon, ..Material::default() }));
    studio.show([dancer()].into_iter().chain(veils));
    let [dancer, prop, _] = studio.scene_instances()[..] else { panic!() };
    let clip = studio.clip(dancer.model(), 1).unwrap();
    studio.set_layers(dancer, &[Layer::new(clip, 0.0).with_weight(0.5)]).unwrap();
    studio.attach(prop, dancer, 0).unwrap();
    draw(&mut studio, &style("default", EVERYTHING), 4, &all[..2], None);
}
