//! Textures, embedded or loose. A loose one's path is mostly that on its author's machine.

use super::convert::{rotation, vector};
use crate::{
    import::{
        error::Result,
        folder::{Folder, last_name},
        images,
    },
    model::{Image, Sampler, Texture, Wrap, limits},
};
use glam::{Affine2, Vec2};
use rustc_hash::FxHashMap;
use std::{collections::BTreeMap, sync::Arc};

/// The picture in a map, which may be the first of several layers.
pub(super) fn file_texture(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    Some(&**map.texture.as_ref()?.file_textures.first()?).filter(|texture| texture.has_file)
}

pub(super) struct Pictures {
    pub images: Vec<Option<Image>>,
    /// By the scene's index of a file.
    numbers: FxHashMap<u32, usize>,
    /// By a colour's image and its mask's.
    masked: FxHashMap<(Option<usize>, usize), usize>,
}

impl Pictures {
    pub fn decode<'a>(
        scene: &ufbx::Scene,
        wanted: impl Iterator<Item = &'a ufbx::Texture>,
        folder: &Folder,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let wanted: BTreeMap<u32, &ufbx::Texture> = wanted.map(|texture| (texture.file_index, texture)).collect();
        let embedded = |texture: &'a ufbx::Texture| {
            let shared = scene.texture_files.get(texture.file_index as usize).map(|file| &*file.content);
            shared.into_iter().chain([&*texture.content]).find(|bytes| !bytes.is_empty())
        };
        for file in &scene.texture_files {
            folder.note(&file.absolute_filename);
            folder.note(&locate(folder, &file.relative_filename, &file.absolute_filename));
        }
        let loose = |texture: &ufbx::Texture| {
            folder.read(folder.find(&locate(folder, &texture.relative_filename, &texture.absolute_filename)))
        };
        let loose: Vec<_> = wanted
            .values()
            .map(|texture| if embedded(texture).is_some() { Ok(Arc::default()) } else { loose(texture) })
            .collect();
        let encoded = wanted.values().zip(&loose).map(|(texture, loose)| {
            (last_name(&texture.filename), embedded(texture).map_or(images::borrow(loose), Ok))
        });
        let images = images::decode_all(&Vec::from_iter(encoded), warnings)?;
        Ok(Self { images, numbers: wanted.into_keys().zip(0..).collect(), masked: FxHashMap::default() })
    }

    /// `None` where its picture could not be read.
    pub fn texture(&self, source: &ufbx::Texture) -> Option<Texture> {
        let image = self.numbers.get(&source.file_index).copied().filter(|&image| self.images[image].is_some())?;
        let wrap = [source.wrap_u, source.wrap_v]
            .map(|mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
        let ufbx::Transform { translation, rotation: turn, scale } = source.uv_transform;
        let angle = rotation(turn).to_scaled_axis().z;
        let own =
            Affine2::from_scale_angle_translation(vector(scale).truncate(), angle, vector(translation).truncate());
        // FBX counts V upward.
        let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
        let transform = if source.has_uv_transform && own.is_finite() { flip * own * flip } else { Affine2::IDENTITY };
        Some(Texture { transform, sampler: Sampler { wrap, nearest: false }, ..Texture::new(image) })
    }

    /// `colors`, or white, with the alpha of `mask`; of a mask with no alpha, its brightness.
    pub fn masked(&mut self, colors: Option<Texture>, mask: Texture) -> Result<Texture> {
        let key = (colors.map(|colors| colors.image), mask.image);
        let (base, Some(alpha)) = (key.0.and_then(|image| self.images[image].as_ref()), &self.images[mask.image])
        else {
            return Ok(mask);
        };
        if base.is_some_and(|base| base.rgba == alpha.rgba) {
            return Ok(colors.unwrap_or(mask));
        }
        if !self.masked.contains_key(&key) {
            let Image { name, width, height, rgba } = base.unwrap_or(alpha).clone();
            limits::IMAGE_BYTES
                .check_sum(self.images.iter().flatten().map(|image| image.rgba.len()).chain([rgba.len()]))?;
            let texels = alpha.rgba.as_chunks::<4>().0;
            let channel = if texels.iter().any(|texel| texel[3] < u8::MAX) { 3 } else { 1 };
            let mut rgba = if base.is_some() { rgba.to_vec() } else { vec![u8::MAX; rgba.len()] };
            for (index, texel) in (0..).zip(rgba.as_chunks_mut::<4>().0) {
                let (x, y) = (index % width * alpha.width / width, index / width * alpha.height / height);
                texel[3] = texels[(y * alpha.width + x) as usize][channel];
            }
            self.masked.insert(key, self.images.len());
            self.images.push(Some(Image { name, width, height, rgba: Arc::new(rgba) }));
        }
        Ok(Texture { image: self.masked[&key], ..colors.unwrap_or(mask) })
    }
}

/// Looks where the file says, and then where exporters and download sites put textures, which they may have converted.
fn locate(folder: &Folder, relative: &str, absolute: &str) -> String {
    let stored = if relative.is_empty() { absolute } else { relative };
    let name = last_name(stored);
    let own_folder = stored.rsplit(['/', '\\']).nth(1).unwrap_or(".");
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let names =
        [name.into()].into_iter().chain(["png", "jpg", "jpeg", "tga"].map(|extension| format!("{stem}.{extension}")));
    let elsewhere = names.flat_map(|name| {
        ["", &format!("{own_folder}/"), "textures/", "../textures/"].map(|place| format!("{place}{name}"))
    });
    [stored.to_owned()]
        .into_iter()
        .chain(elsewhere)
        .find(|path| folder.find(path).is_some())
        .unwrap_or_else(|| stored.to_owned())
}
