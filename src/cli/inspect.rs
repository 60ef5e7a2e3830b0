//! `inkhull inspect` and `inkhull devices`.

use super::{Failure, print};
use crate::{
    document::{Cast, CrowdKind, Document, flag_value},
    files::has_extension,
    gpu, import,
    model::{Head, Material, Model},
};
use serde_json::json;
use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Write,
    path::{Path, PathBuf},
};

#[derive(clap::Args)]
pub struct Args {
    /// A model, a motion or a scene file; with none, the built-in character
    file: Option<PathBuf>,
    /// Prints JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    if let Some(path) = args.file.as_deref().filter(|path| has_extension(path, &["toml"])) {
        return Ok(print(&scene(path, args.json)?)?);
    }
    let show = |model: &Model| if args.json { Ok(format!("{:#}\n", as_json(model))) } else { as_text(model) };
    let text = match (args.file.as_deref().map_or_else(|| Ok(import::mascot()), import::load), &args.file) {
        (Err(import::Error::OnlyMotion { .. }), Some(path)) => {
            match (import::Motion::open(path), import::CameraPath::open(path).map(|camera| camera.duration())) {
                (Err(_), Ok(seconds)) if args.json => format!("{:#}\n", json!({ "camera": { "seconds": seconds } })),
                (Err(_), Ok(seconds)) => format!("{}\n  {:<12} {seconds:.2} s\n", path.display(), "camera"),
                (motion, _) => motion?.rig().map(show).transpose()?.unwrap_or_default(),
            }
        }
        (model, _) => {
            let mut model = model?;
            import::add_built_in_clips(&mut model);
            show(&model)?
        }
    };
    Ok(print(&text)?)
}

/// What is on stage, and then each actor's model. Whatever cannot be had is listed, and is no error.
fn scene(path: &Path, wants_json: bool) -> Result<String, Failure> {
    let document = Document::open(path)?;
    let (cast, _) = Cast::load_what_there_is(&document.actors, document.crowd.kind);
    let (mut text, mut actors) = (format!("{}\n", path.display()), Vec::new());
    for (member, name) in cast.members.iter().zip(cast.names()) {
        let (actor, mut model) = (&member.actor, Model::clone(&member.model));
        import::add_built_in_clips(&mut model);
        let crowd = if actor.fills_crowd() { document.crowd } else { actor.crowd };
        let kind = match &actor.attach {
            Some(attach) => format!("prop on {} of {}", attach.bone, attach.to),
            None if actor.is_stage() => "stage".into(),
            None if crowd.count == 1 && crowd.kind == CrowdKind::Grid => "character".into(),
            None => format!("in a crowd of {} ({})", crowd.count, flag_value(&crowd.kind)),
        };
        writeln!(text, "\n{name}: {kind}{}", if actor.hidden { ", hidden" } else { "" })?;
        member.lacks.iter().try_for_each(|lack| writeln!(text, "  {:<12} {lack}", "missing"))?;
        let model = Some(&model).filter(|_| !member.is_missing());
        let of_model = model.map(as_text).transpose()?.unwrap_or_default();
        of_model.lines().skip(1).try_for_each(|line| writeln!(text, "{line}"))?;
        actors.push(
            json!({ "name": name, "stage": actor.is_stage(), "missing": member.lacks, "model": model.map(as_json) }),
        );
    }
    Ok(if wants_json {
        format!("{:#}\n", json!({ "scene": serde_json::to_value(&document)?, "actors": actors }))
    } else {
        text
    })
}

/// The nodes that vertices are bound to, or that a motion moves. One node can be a joint of several skins.
fn joint_count(model: &Model) -> usize {
    if model.vertices.is_empty() {
        return model.moved_nodes().into_iter().filter(|&moves| moves).count();
    }
    model.joints.iter().map(|joint| joint.node).collect::<BTreeSet<_>>().len()
}

/// A motion has none.
fn size(model: &Model) -> Option<glam::Vec3> {
    (!model.vertices.is_empty()).then(|| model.rest_bounds().size())
}

fn morph_names(model: &Model) -> BTreeSet<&str> {
    model.morphs.iter().map(|morph| morph.name.as_str()).collect()
}

fn expression_names(model: &Model) -> Vec<&str> {
    model.avatar.iter().flat_map(|avatar| &avatar.expressions).map(|face| face.name.as_str()).collect()
}

/// Each material of the file, with the roles of its copies.
fn materials(model: &Model) -> Vec<(&str, Vec<&'static str>)> {
    let copies = model.materials.chunk_by(|a, b| a.role < b.role && Material { role: b.role, ..a.clone() } == *b);
    copies.map(|copies| (&*copies[0].name, copies.iter().map(|copy| copy.role.name()).collect())).collect()
}

/// That of a model with scenery, without it.
fn figure_size(model: &Model) -> Option<glam::Vec3> {
    (!model.scenery.is_empty()).then(|| model.figure_bounds().size())
}

fn as_json(model: &Model) -> serde_json::Value {
    json!({
        "name": model.name,
        "triangles": model.triangles.len(),
        "vertices": model.vertices.len(),
        "joints": joint_count(model),
        "size": size(model),
        "figure_size": figure_size(model).or(size(model)),
        "humanoid": model.humanoid.is_some().then(|| BTreeMap::from_iter(model.bone_names())),
        "materials": materials(model).into_iter().map(|(name, _)| name).collect::<Vec<_>>(),
        "roles": materials(model).into_iter().map(|(_, roles)| roles).collect::<Vec<_>>(),
        "head": model.head.map(|Head { joint, center, radius, forward, up }| json!({
            "bone": model.nodes[model.joints[joint].node].name, "center": center, "radius": radius, "forward": forward, "up": up,
        })),
        "clips": model.clips.iter().map(|clip| json!({ "name": clip.name, "seconds": clip.duration })).collect::<Vec<_>>(),
        "morphs": morph_names(model),
        "expressions": expression_names(model),
        "items": model.items.iter().map(|item| json!({ "name": item.name, "shown": item.shown })).collect::<Vec<_>>(),
        "avatar": model.avatar.as_ref().map(|avatar| json!({ "title": avatar.title, "authors": avatar.authors, "licence": avatar.licence })),
        "warnings": model.warnings,
    })
}

fn as_text(model: &Model) -> Result<String, std::fmt::Error> {
    let mut text = format!("{}\n", model.name);
    let mut rows = |label: &str, values: Vec<String>| {
        values
            .iter()
            .enumerate()
            .try_for_each(|(index, value)| writeln!(text, "  {:<12} {value}", if index == 0 { label } else { "" }))
    };
    if let Some(avatar) = &model.avatar {
        rows("title", vec![avatar.title.clone()])?;
        rows("authors", avatar.authors.clone())?;
        rows("licence", vec![avatar.licence.clone()])?;
    }
    if let Some(size) = size(model) {
        rows("triangles", vec![model.triangles.len().to_string()])?;
        rows("vertices", vec![model.vertices.len().to_string()])?;
        let as_text = |size: glam::Vec3| format!("{:.3} x {:.3} x {:.3}", size.x, size.y, size.z);
        rows("size", vec![as_text(size)])?;
        rows("figure", figure_size(model).into_iter().map(|size| as_text(size) + " without the scenery").collect())?;
    }
    rows("joints", vec![joint_count(model).to_string()])?;
    rows("materials", materials(model).iter().map(|(name, roles)| format!("{name} ({})", roles.join(", "))).collect())?;
    rows(
        "clips",
        model
            .clips
            .iter()
            .enumerate()
            .map(|(index, clip)| format!("{index}: {} ({:.2} s)", clip.name, clip.duration))
            .collect(),
    )?;
    rows("morphs", morph_names(model).into_iter().map(String::from).collect())?;
    rows("expressions", expression_names(model).into_iter().map(String::from).collect())?;
    rows(
        "items",
        model.items.iter().map(|item| format!("{} ({})", item.name, if item.shown { "on" } else { "off" })).collect(),
    )?;
    // As lines of a file of corrections.
    rows("humanoid", model.bone_names().map(|(bone, name)| format!("{bone} = {}", json!(name))).collect())?;
    rows("warnings", model.warnings.clone())?;
    Ok(text)
}

pub fn devices() -> Result<(), Failure> {
    let mut text = String::new();
    for device in gpu::devices()? {
        let gpu::DeviceInfo { index, name, kind, driver, vulkan, memory_mib, subgroup_size, .. } = &device;
        writeln!(
            text,
            "{index}: {name} ({kind}, {memory_mib} MiB, subgroups of {subgroup_size})\n   Vulkan {vulkan}, {driver}"
        )?;
        let lacks = [
            ("cannot be used", device.lacks.join(", ")),
            ("cannot run --pipeline culled", device.lacks_for_culling.join(", ")),
            ("cannot time passes", if device.timestamps { String::new() } else { "timestamps".into() }),
        ];
        for (result, lacked) in lacks.iter().filter(|(_, lacked)| !lacked.is_empty()) {
            writeln!(text, "   {result}: it lacks {lacked}")?;
        }
        if lacks.iter().all(|(_, lacked)| lacked.is_empty()) {
            writeln!(text, "   lacks nothing")?;
        }
    }
    Ok(print(&text)?)
}
