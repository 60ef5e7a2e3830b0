//! `KHR_materials_transmission`, as a toon look has it: a see-through layer that bends no light.

use super::{materials::Textures, value::Lenient};
use crate::{
    import::{cleanup::Draft, error::Result},
    model::{Alpha, Image, Material, Texture, limits},
};
use serde_json::Value;
use std::sync::Arc;

/// The alpha of the clearest glass, which should still be seen; what full roughness adds; and what a full tint does.
const CLEAREST: f32 = 0.12;
const FROSTED: f32 = 0.2;
const TINTED: f32 = 0.4;

pub(super) struct Glass {
    material: usize,
    /// The share of the background that shows, where the red channel of the `map` is 1.
    clearness: f32,
    map: Option<Texture>,
}

/// The glass among the `used` materials.
pub(super) fn read(all: &[Value], used: impl Iterator<Item = usize>, textures: &mut Textures) -> Vec<Glass> {
    let glass = |material: usize| {
        let json = all.get(material)?;
        let (own, pbr) = (&json["extensions"]["KHR_materials_transmission"], &json["pbrMetallicRoughness"]);
        // Metal lets nothing through. Where a texture says what is metal, the glass is taken to be none.
        let stated = |name: &str| pbr[name].number().filter(|_| pbr["metallicRoughnessTexture"].is_null());
        let [metal, roughness] =
            ["metallicFactor", "roughnessFactor"].map(|name| stated(name).unwrap_or(0.0).clamp(0.0, 1.0));
        let share = own["transmissionFactor"].number_or(0.0).min(1.0) * (1.0 - metal);
        let clearness = share * (1.0 - CLEAREST - FROSTED * roughness);
        (share > 0.0).then(|| Glass { material, clearness, map: textures.get(&own["transmissionTexture"]) })
    };
    used.filter_map(glass).collect()
}

impl Glass {
    /// Makes its material a blended one, once the draft has its images.
    pub fn blend(self, draft: &mut Draft) -> Result<()> {
        let material = &mut draft.model.materials[self.material];
        let tint = 1.0 - material.base_color.truncate().min_element().clamp(0.0, 1.0);
        let clearness = self.clearness * (1.0 - TINTED * tint);
        let image_of = |texture: Option<Texture>| draft.images[texture?.image].as_ref();
        let (colors, map) = (image_of(material.base_texture), image_of(self.map));
        let baked = colors.or(map).map(|size| baked(material, size, [colors, map], clearness));
        material.base_color.w = if baked.is_some() { 1.0 } else { cover(material, 1.0) * (1.0 - clearness) };
        material.alpha = if matches!(material.alpha, Alpha::Blend { .. }) { material.alpha } else { Alpha::BLEND };
        let lie = material.base_texture.filter(|_| colors.is_some()).or(self.map);
        if let Some((baked, lie)) = baked.zip(lie) {
            material.base_texture = Some(Texture { image: draft.images.len(), ..lie });
            draft.images.push(Some(baked));
        }
        Ok(limits::IMAGE_BYTES.check_sum(draft.images.iter().flatten().map(|image| image.rgba.len()))?)
    }
}

/// How much of the surface is there at all, where its texture has this alpha.
fn cover(material: &Material, alpha: f32) -> f32 {
    match material.alpha {
        Alpha::Opaque => 1.0,
        Alpha::Mask { cutoff } => f32::from(alpha * material.base_color.w >= cutoff),
        Alpha::Blend { .. } => alpha * material.base_color.w,
    }
}

/// The `colors`, or white, with the glass in their alpha. The map is taken to lie as they do.
fn baked(material: &Material, size: &Image, [colors, map]: [Option<&Image>; 2], clearness: f32) -> Image {
    let mut rgba = colors.map_or(vec![u8::MAX; size.rgba.len()], |colors| colors.rgba.to_vec());
    for (index, texel) in (0..).zip(rgba.as_chunks_mut::<4>().0) {
        let red = map.map_or(u8::MAX, |map| {
            let (x, y) = (index % size.width * map.width / size.width, index / size.width * map.height / size.height);
            map.rgba[4 * (y * map.width + x) as usize]
        });
        texel[3] = (cover(material, f32::from(texel[3]) / 255.0) * (255.0 - clearness * f32::from(red))).round() as u8;
    }
    Image { rgba: Arc::new(rgba), ..size.clone() }
}
