//! Autodesk's FBX, binary and ASCII. `ufbx` parses it, and brings it to metres with +Y up.

mod arrays;
mod convert;
mod curves;
mod keys;
mod layers;
mod materials;
mod meshes;
mod morphs;
mod nodes;
mod samples;
mod takes;
mod textures;
mod transforms;

use super::{
    cleanup::Draft,
    error::{Fault, Result},
    folder::Folder,
    hierarchy::Hierarchy,
    retarget::Source,
};
use crate::model::{Clip, Model, limits};
use curves::Curve;
use layers::{SCALING, own_value};
use std::collections::{BTreeMap, BTreeSet};
use ufbx::{ElementType, ErrorType, InheritMode, InheritModeHandling, LoadOpts, Scene, SceneRoot};

pub(super) fn read(bytes: &[u8], folder: &Folder) -> Result<Draft> {
    let scene = parse(bytes, Reading::All)?;
    let mut draft = Draft::default();
    let hierarchy = nodes::read(&scene, &mut draft.model)?;
    let switches = morphs::add_switches(&scene, &hierarchy, &mut draft.model)?;
    morphs::add_in_betweens(&scene, &mut draft.model)?;
    let mut materials = materials::Materials::default();
    draft.meshes = meshes::read(&scene, &hierarchy, &switches, &mut materials, &mut draft.model)?;
    materials.finish(&scene, folder, &mut draft)?;
    let mut clips = takes::those_meant(parsed_takes(&scene, &hierarchy, &switches)?, &scene, &draft.model);
    draft.model.add_in_betweens(&mut clips)?;
    draft.model.clips = clips;
    Ok(draft)
}

pub(super) fn read_motion(bytes: &[u8]) -> Result<Source> {
    let open = |reading| {
        let (scene, mut rig) = (parse(bytes, reading)?, Model::default());
        let hierarchy = nodes::read(&scene, &mut rig)?;
        rig.joints = nodes::bind_pose(&scene, &hierarchy, &rig);
        Ok::<_, Fault>((scene, hierarchy, rig))
    };
    let source = |clips, scene: &Scene, rig| {
        Ok(Source { rig: Model { clips: takes::those_meant(clips, scene, &rig), ..rig }, ..Source::default() })
    };
    let mut stored = None;
    let skeleton = rayon::in_place_scope(|scope| {
        scope.spawn(|_| stored = arrays::of_curves(bytes));
        open(Reading::Skeleton)
    });
    if let (scene, hierarchy, rig) = skeleton?
        && scene.metadata.version >= 7000
        && let Some(curves) = stored.and_then(|stored| keys::read(&stored, &scene))
        && !may_need_helpers(&scene, &curves)
    {
        return source(takes::read(&scene, &curves, &hierarchy, &BTreeMap::new())?, &scene, rig);
    }
    let (scene, hierarchy, rig) = open(Reading::Motion)?;
    source(parsed_takes(&scene, &hierarchy, &BTreeMap::new())?, &scene, rig)
}

/// Those of a scene that was parsed with its keys.
fn parsed_takes(scene: &Scene, hierarchy: &Hierarchy, switches: &BTreeMap<usize, usize>) -> Result<Vec<Clip>> {
    takes::read(scene, &Vec::from_iter((&scene.anim_curves).into_iter().map(Curve::parsed)), hierarchy, switches)
}

/// Whether a joint ignores a scale that is uneven or tiny, or that any key changes. `ufbx` must see the keys to add
/// nodes for that, so this holds wherever it would add one.
fn may_need_helpers(scene: &Scene, curves: &[Option<Curve>]) -> bool {
    let ignoring = scene.nodes.iter().filter(|node| node.original_inherit_mode != InheritMode::Normal);
    let parents = BTreeSet::from_iter(ignoring.filter_map(|node| Some(node.parent.as_ref()?.element.element_id)));
    parents.into_iter().map(|id| &scene.elements[id as usize]).any(|parent| {
        let rest = own_value(parent, SCALING);
        let links = parent.connections_dst.iter().filter(|link| link.dst_prop == SCALING);
        let values = links.filter(|link| link.src.type_ == ElementType::AnimValue);
        let keyed = values.map(|link| &scene.anim_values[link.src.typed_id as usize]).flat_map(|value| {
            let defaults = ["d|X", "d|Y", "d|Z", "X", "Y", "Z"].map(|name| value.element.props.find_prop(name));
            let own = value.curves.iter().flatten().flat_map(|curve| &curves[curve.element.typed_id as usize]);
            own.flat_map(Curve::range).chain(defaults.into_iter().flatten().map(|prop| prop.value_vec4.x as f32))
        });
        // It allows 0.001 over the three axes together.
        rest.x.abs() < 0.0101 || [rest.y, rest.z].into_iter().chain(keyed).any(|scale| (scale - rest.x).abs() >= 3e-4)
    })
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
        inherit_mode_handling: match reading {
            Reading::Skeleton => InheritModeHandling::CompensateNoFallback,
            _ => InheritModeHandling::Compensate,
        },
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
