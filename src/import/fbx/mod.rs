//! Autodesk's FBX, binary and ASCII. `ufbx` parses it, and brings it to metres with +Y up.

mod arrays;
mod convert;
mod curves;
mod frames;
mod layers;
mod materials;
mod meshes;
mod nodes;
mod takes;
mod textures;

use super::{
    cleanup::Draft,
    error::{Fault, Result},
    folder::Folder,
    retarget::Source,
};
use crate::model::{Model, limits};
use ufbx::{ErrorType, LoadOpts, SceneRoot};

pub(super) fn read(bytes: &[u8], folder: &Folder) -> Result<Draft> {
    let scene = parse(bytes, Reading::All)?;
    let mut draft = Draft::default();
    let hierarchy = nodes::read(&scene, &mut draft.model)?;
    let mut materials = materials::Materials::default();
    draft.meshes = meshes::read(&scene, &hierarchy, &mut materials, &mut draft.model)?;
    materials.finish(&scene, folder, &mut draft)?;
    draft.model.clips = takes::read(&scene, &hierarchy, &draft.model)?;
    Ok(draft)
}

pub(super) fn read_motion(bytes: &[u8]) -> Result<Source> {
    let open = |reading| {
        let (scene, mut rig) = (parse(bytes, reading)?, Model::default());
        let hierarchy = nodes::read(&scene, &mut rig)?;
        rig.joints = nodes::bind_pose(&scene, &hierarchy, &rig);
        Ok::<_, Fault>((scene, hierarchy, rig))
    };
    let source = |rig, clips| Ok(Source { rig: Model { clips, ..rig }, ..Source::default() });
    if let (scene, hierarchy, rig) = open(Reading::Skeleton)?
        && scene.metadata.version >= 7000
        && let Some(clips) = frames::read(bytes, &scene, &hierarchy)
    {
        let clips = takes::those_meant(clips, &scene, &rig);
        return source(rig, clips);
    }
    let (scene, hierarchy, rig) = open(Reading::Motion)?;
    let clips = takes::read(&scene, &hierarchy, &rig)?;
    source(rig, clips)
}

/// How much of a file is parsed.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Skeleton,
    Motion,
    All,
}

fn parse(bytes: &[u8], reading: Reading) -> Result<SceneRoot> {
    let options = LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        // Maya's joints can ignore their parents' scale, which a plain hierarchy cannot.
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        use_blender_pbr_material: true,
        clean_skin_weights: true,
        ignore_geometry: reading != Reading::All,
        ignore_embedded: reading != Reading::All,
        ignore_animation: reading == Reading::Skeleton,
        node_depth_limit: limits::NODE_DEPTH.max as u32,
        temp_allocator: convert::allocator(),
        result_allocator: convert::allocator(),
        ..LoadOpts::default()
    };
    // Text editors put a byte order mark before an ASCII file.
    ufbx::load_memory(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes), options).map_err(|error| match error
        .type_
    {
        ErrorType::UnrecognizedFileFormat | ErrorType::EmptyFile => Fault("it is not an FBX file".into()),
        _ => convert::fault(&error),
    })
}
