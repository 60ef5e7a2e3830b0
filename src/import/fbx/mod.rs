//! Autodesk's FBX, binary and ASCII. `ufbx` parses it, and brings it to metres with +Y up.

mod convert;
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

pub(super) fn is_fbx(bytes: &[u8]) -> bool {
    bytes.starts_with(b"Kaydara FBX Binary") || bytes.starts_with(b"; FBX ")
}

pub(super) fn read(bytes: &[u8], folder: &Folder) -> Result<Draft> {
    let scene = parse(bytes, false)?;
    let mut draft = Draft::default();
    let hierarchy = nodes::read(&scene, &mut draft.model)?;
    let mut materials = materials::Materials::default();
    draft.meshes = meshes::read(&scene, &hierarchy, &mut materials, &mut draft.model)?;
    materials.finish(&scene, folder, &mut draft)?;
    draft.model.clips = takes::read(&scene, &hierarchy, &draft.model)?;
    Ok(draft)
}

pub(super) fn read_motion(bytes: &[u8]) -> Result<Source> {
    let scene = parse(bytes, true)?;
    let mut rig = Model::default();
    let hierarchy = nodes::read(&scene, &mut rig)?;
    rig.joints = nodes::bind_pose(&scene, &hierarchy, &rig);
    rig.clips = takes::read(&scene, &hierarchy, &rig)?;
    Ok(Source { rig, ..Source::default() })
}

fn parse(bytes: &[u8], motion_only: bool) -> Result<SceneRoot> {
    let options = LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        // Maya's joints can ignore their parents' scale, which a plain hierarchy cannot.
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        use_blender_pbr_material: true,
        clean_skin_weights: true,
        ignore_geometry: motion_only,
        ignore_embedded: motion_only,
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
