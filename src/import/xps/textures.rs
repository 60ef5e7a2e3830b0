//! The textures that a model's meshes name.

use crate::{
    import::{
        error::{Fault, Result},
        folder::{Folder, has_lost_letters, last_name},
        images,
    },
    model::Image,
};
use rustc_hash::FxHashMap;
use std::{collections::BTreeSet, sync::Arc};

/// How a model's normal maps differ from glTF's.
#[derive(Clone, Copy)]
pub(super) struct NormalAxes {
    /// By channel.
    pub reversed: [bool; 3],
}

impl Default for NormalAxes {
    /// Direct3D's: green points down the picture.
    fn default() -> Self {
        Self { reversed: [false, true, false] }
    }
}

impl NormalAxes {
    fn straighten(self, map: &mut Image) {
        let [red, green, blue] = self.reversed.map(|reversed| if reversed { u8::MAX } else { 0 });
        for texel in Arc::make_mut(&mut map.rgba).as_chunks_mut::<4>().0 {
            *texel = [texel[0] ^ red, texel[1] ^ green, texel[2] ^ blue, texel[3]];
        }
    }
}

#[derive(Default)]
pub(super) struct Textures {
    /// Every stored path, also of specular maps and the like, which are not read.
    named: BTreeSet<String>,
    /// The stored path of each image.
    wanted: Vec<String>,
    /// Indices of images, by their file's name in lower case and whether they are normal maps.
    images: FxHashMap<(String, bool), usize>,
}

impl Textures {
    pub fn note(&mut self, path: String) {
        self.named.insert(path);
    }

    /// The index of the image at a stored path, unless that is empty.
    pub fn image(&mut self, path: &str, is_normal_map: bool) -> Option<usize> {
        let name = Some(last_name(path).to_lowercase()).filter(|name| !name.is_empty())?;
        Some(*self.images.entry((name, is_normal_map)).or_insert_with(|| {
            self.wanted.push(path.into());
            self.wanted.len() - 1
        }))
    }

    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.wanted.iter()
    }

    pub fn decode(&self, folder: &Folder, axes: NormalAxes, warnings: &mut Vec<String>) -> Result<Vec<Option<Image>>> {
        let find = |path: &String| folder.find_by_name(path).or_else(|| folder.find(path));
        self.named.iter().for_each(|path| folder.note(path));
        let read = |path: &String| match find(path) {
            None if has_lost_letters(path) => Err(Fault("its name is not UTF-8, and fits no file or several".into())),
            found => folder.read(found),
        };
        let found: Vec<_> = self.wanted.iter().map(read).collect();
        let pictures = self.wanted.iter().zip(&found).map(|(path, bytes)| (last_name(path), images::borrow(bytes)));
        let mut images = images::decode_all(&pictures.collect::<Vec<_>>(), warnings)?;
        for (_, &map) in self.images.iter().filter(|((_, is_normal_map), _)| *is_normal_map) {
            images[map].iter_mut().for_each(|map| axes.straighten(map));
        }
        Ok(images)
    }
}
