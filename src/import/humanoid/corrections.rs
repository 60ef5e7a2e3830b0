//! `NAME.bones.toml`, in which a user says which bone is which: `leftHand = "Bip01 L Hand"`.

use crate::{
    files,
    import::{
        error::{At, Fault, Result, ensure},
        folder::Folder,
    },
    model::{Bone, Model},
};
use std::collections::BTreeMap;

const MAX_BYTES: usize = 1 << 16;

/// `found` with the corrections, or `None` if there is no such file.
pub(super) fn apply(
    model: &Model,
    found: Option<&BTreeMap<Bone, usize>>,
    folder: &Folder,
    file_name: &str,
) -> Result<Option<BTreeMap<Bone, usize>>> {
    let name = format!("{file_name}.bones.toml");
    let Some(path) = folder.find(&name) else { return Ok(None) };
    let bones = folder.read(Some(path)).and_then(|bytes| read(&bytes, model, found.cloned().unwrap_or_default()));
    bones.map(Some).at(name)
}

fn read(bytes: &[u8], model: &Model, mut bones: BTreeMap<Bone, usize>) -> Result<BTreeMap<Bone, usize>> {
    ensure!(bytes.len() <= MAX_BYTES, "it is larger than the limit of {} KiB", MAX_BYTES >> 10);
    let document: toml_edit::DocumentMut = files::text(bytes).parse().at("it is not TOML")?;
    let mut given = BTreeMap::new();
    for (key, value) in document.iter() {
        let bone: Bone = key.parse().map_err(Fault)?;
        let name = value.as_str().ok_or_else(|| Fault(format!("{key} needs a bone's name, in quotes")))?;
        bones.remove(&bone);
        if !name.is_empty() {
            let node = node_named(model, name).at(key)?;
            ensure!(given.insert(node, bone).is_none(), "{name:?} is given for two bones");
        }
    }
    bones.retain(|_, node| !given.contains_key(node));
    bones.extend(given.into_iter().map(|(node, bone)| (bone, node)));
    ensure!(bones.is_empty() || bones.contains_key(&Bone::Hips), "it must name the hips");
    Ok(bones)
}

fn node_named(model: &Model, name: &str) -> Result<usize> {
    let names = || model.nodes.iter().map(|node| &node.name);
    let found = names().position(|own| own == name).or_else(|| names().position(|own| own.eq_ignore_ascii_case(name)));
    found.ok_or_else(|| {
        let short = |name: &str| String::from_iter(name.chars().take(64));
        let nearest = names().min_by_key(|own| strsim::levenshtein(&short(own), &short(name)));
        Fault(format!("no bone is named {name:?}; the nearest is {:?}", nearest.map_or("", |own| own)))
    })
}
