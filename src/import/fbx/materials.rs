//! Colour, emission, normals and opacity, from any of FBX's kinds of material.

use super::{
    convert::color,
    textures::{Pictures, file_texture},
};
use crate::{
    import::{cleanup::Draft, error::Result, folder::Folder},
    model::{Alpha, Material, limits},
};
use glam::Vec3;
use rustc_hash::FxHashMap;

/// The materials that meshes use. `None` stands for the default.
#[derive(Default)]
pub(super) struct Materials<'a> {
    used: Vec<Option<&'a ufbx::Material>>,
    numbers: FxHashMap<Option<u32>, usize>,
}

impl<'a> Materials<'a> {
    /// A material's index in the model, and the name of the UV set that its texture lies on, if it has one.
    pub fn add(&mut self, material: Option<&'a ufbx::Material>) -> (usize, Option<&'a str>) {
        let number = *self.numbers.entry(material.map(|material| material.element.typed_id)).or_insert_with(|| {
            self.used.push(material);
            self.used.len() - 1
        });
        (number, material.and_then(base_texture).map(|texture| &*texture.uv_set))
    }

    /// Fills in the draft's materials and images.
    pub fn finish(self, scene: &ufbx::Scene, folder: &Folder, draft: &mut Draft) -> Result<()> {
        limits::MATERIALS.check(self.used.len())?;
        let maps = |material: &'a ufbx::Material| {
            let glow = file_texture(&material.pbr.emission_color);
            [base_texture(material), opacity_texture(material), glow, normal_texture(material)]
        };
        let wanted = self.used.iter().flatten().flat_map(|material| maps(material)).flatten();
        let mut pictures = Pictures::decode(scene, wanted, folder, &mut draft.model.warnings)?;
        for source in self.used {
            let plain = Material { name: "default".into(), two_sided: true, ..Material::default() };
            draft.model.materials.push(match source {
                Some(source) => {
                    Material { name: source.element.name.to_string(), ..material(source, &mut pictures, plain)? }
                }
                None => plain,
            });
        }
        draft.images = pictures.images;
        Ok(())
    }
}

fn base_texture(material: &ufbx::Material) -> Option<&ufbx::Texture> {
    file_texture(&material.pbr.base_color).or(file_texture(&material.fbx.diffuse_color))
}

/// A picture in the bump slot is mostly a height map, and is not read.
fn normal_texture(material: &ufbx::Material) -> Option<&ufbx::Texture> {
    file_texture(&material.fbx.normal_map).or(file_texture(&material.pbr.normal_map))
}

fn opacity_texture(material: &ufbx::Material) -> Option<&ufbx::Texture> {
    [&material.pbr.opacity, &material.fbx.transparency_color, &material.fbx.transparency_factor]
        .into_iter()
        .find_map(file_texture)
}

fn material(source: &ufbx::Material, pictures: &mut Pictures, plain: Material) -> Result<Material> {
    let picture = base_texture(source).and_then(|texture| pictures.texture(texture));
    let mask = opacity_texture(source).and_then(|texture| pictures.texture(texture));
    // A texture takes the place of a value in FBX, and does not multiply it.
    let base = &source.pbr.base_color;
    let rgb = if base_texture(source).is_some() || !base.has_value { Vec3::ONE } else { color(base.value_vec4) };
    let opacity = if mask.is_some() { 1.0 } else { opacity(source) };
    let (glow, strength) = (&source.pbr.emission_color, &source.pbr.emission_factor);
    let emissive = match file_texture(glow) {
        Some(texture) => pictures.texture(texture).map_or(Vec3::ZERO, |_| Vec3::ONE),
        None => color(glow.value_vec4),
    };
    Ok(Material {
        base_color: rgb.clamp(Vec3::ZERO, Vec3::ONE).extend(opacity),
        base_texture: mask.map(|mask| pictures.masked(picture, mask)).transpose()?.or(picture),
        emissive: (emissive * if strength.has_value { strength.value_vec4.x as f32 } else { 1.0 }).max(Vec3::ZERO),
        emissive_texture: file_texture(glow).and_then(|texture| pictures.texture(texture)),
        normal_texture: normal_texture(source).and_then(|texture| pictures.texture(texture)),
        alpha: if mask.is_some() || opacity < 1.0 { Alpha::BLEND } else { Alpha::Opaque },
        ..plain
    })
}

/// Programs disagree on what the factor and the colour of transparency mean, so a plain opacity comes first.
fn opacity(material: &ufbx::Material) -> f32 {
    let stated = Some(&material.pbr.opacity).filter(|map| map.has_value).map(|map| map.value_vec4);
    let stated = stated.or(material.element.props.find_prop("Opacity").map(|prop| prop.value_vec4));
    let through = color(material.fbx.transparency_color.value_vec4).element_sum() / 3.0
        * material.fbx.transparency_factor.value_vec4.x as f32;
    // No artist means a material to be wholly invisible.
    Some(stated.map_or(1.0 - through, |stated| stated.x as f32))
        .filter(|&opacity| opacity > 0.0)
        .unwrap_or(1.0)
        .min(1.0)
}
