//! Autodesk's FBX, binary and ASCII. `ufbx` parses it, and brings it to metres with +Y up.

mod arrays;
mod convert;
mod curves;
mod frames;
mod layers;
mod materials;
mod meshes;
mod nodes;
mod sparse;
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

#[cfg(test)]
mod tests {
    use super::*;

    /// A second in which a joint with a pivot turns, under a layer. Each has this many gaps between its keys.
    fn is_read_without_baking(gaps: [u64; 2], flags: i32) -> bool {
        const SECOND: u64 = 46_186_158_000;
        let array = |name: &str, numbers: &mut dyn Iterator<Item = u64>| {
            let numbers = Vec::from_iter(numbers.map(|number| number.to_string()));
            format!("{name}: *{} {{\na: {}\n}}\n", numbers.len(), numbers.join(","))
        };
        let (mut objects, mut links) = (String::new(), String::new());
        for (gaps, [layer, node, curve]) in gaps.into_iter().zip([[3, 4, 5], [6, 7, 8]]) {
            let times = array("KeyTime", &mut (0..=gaps).map(|key| key * SECOND / gaps));
            let values = array("KeyValueFloat", &mut (0..=gaps));
            let keys = gaps + 1;
            objects += &format!(
                r#"AnimationLayer: {layer}, "AnimLayer::", "" {{ }}
                AnimationCurveNode: {node}, "AnimCurveNode::", "" {{ }}
                AnimationCurve: {curve}, "AnimCurve::", "" {{
                    {times}{values}
                    KeyAttrFlags: *1 {{ a: {flags} }}
                    KeyAttrDataFloat: *4 {{ a: 0,0,0,0 }}
                    KeyAttrRefCount: *1 {{ a: {keys} }}
                }}
                "#
            );
            links += &format!(
                r#"C: "OO",{layer},2
                C: "OO",{node},{layer}
                C: "OP",{node},1,"Lcl Rotation"
                C: "OP",{curve},{node},"d|X"
                "#
            );
        }
        let file = format!(
            r#"; FBX 7.4.0 project file
            Objects: {{
                Model: 1, "Model::joint", "LimbNode" {{ Properties70: {{ P: "RotationPivot", "", "", "",1,2,3 }} }}
                AnimationStack: 2, "AnimStack::take", "" {{ Properties70: {{
                    P: "LocalStart", "KTime", "Time", "",0
                    P: "LocalStop", "KTime", "Time", "",{SECOND}
                }} }}
                {objects}
            }}
            Connections: {{
                C: "OO",1,0
                {links}
            }}"#
        );
        let scene = parse(file.as_bytes(), Reading::Skeleton).unwrap();
        let hierarchy = nodes::read(&scene, &mut Model::default()).unwrap();
        frames::read(file.as_bytes(), &scene, &hierarchy).is_some_and(|clips| clips[0].tracks.len() == 3)
    }

    /// Baking gives the same poses, so no test of those can tell.
    #[test]
    fn dense_sparse_and_stepped_motions_are_read_without_baking() {
        let [steps, lines, curves] = [2, 4, 0x108];
        assert!(is_read_without_baking([30, 30], lines));
        assert!(is_read_without_baking([30, 2], curves));
        assert!(is_read_without_baking([3, 10], curves));
        assert!(is_read_without_baking([30, 30], steps));
    }
}
