//! Materials, with their author's look.

use super::file::{self, SphereMode, Tint};
use crate::{
    import::cleanup::Mesh,
    model::{Alpha, MToon, MToonOutline, Material, MmdLook, Sampler, Texture, Wrap, color::linear_from_srgb},
};
use glam::{Vec3, Vec4};

/// The grey of MMD's light, for which authors choose their colours.
const LIGHT: f32 = 0.604;
/// In metres, an edge of size 1: about a pixel, where a whole figure fills a picture 720 high.
const EDGE: f32 = 0.0025;
/// Authors use alphas from here up as switches, and mean them to be solid.
const SOLID: f32 = 0.98;

fn linear(color: Vec3) -> Vec3 {
    color.max(Vec3::ZERO).min(Vec3::ONE).map(linear_from_srgb)
}

/// Its colour and alpha in the light, under a morph if one is given.
pub(super) fn lit_color(&file::Material { diffuse, ambient, .. }: &file::Material, tint: Option<&Tint>) -> Vec4 {
    let (diffuse, ambient, texture) = match tint {
        None => (diffuse, ambient, Vec3::ONE),
        Some(tint) if tint.adds => (diffuse + tint.diffuse, ambient + tint.ambient, 1.0 + tint.texture),
        Some(tint) => (diffuse * tint.diffuse, ambient * tint.ambient, tint.texture),
    };
    linear((diffuse.truncate() * LIGHT + ambient).min(Vec3::ONE) * texture).extend(if diffuse.w < SOLID {
        diffuse.w.max(0.0)
    } else {
        1.0
    })
}

/// Leaves the outline widths of its `mesh` as shares of the widest.
pub(super) fn read(stored: &file::Material, mesh: &mut Mesh) -> Material {
    let widest = mesh.vertices.iter().map(|vertex| vertex.outline_width).fold(1.0, f32::max);
    mesh.vertices.iter_mut().for_each(|vertex| vertex.outline_width /= widest);
    // A thinner line stands in for one that is partly clear.
    let edge = EDGE * stored.edge_size * widest * stored.edge_color.w.clamp(0.0, 1.0);
    let clamped =
        |image| Texture { sampler: Sampler { wrap: [Wrap::Clamp; 2], nearest: false }, ..Texture::new(image) };
    let [layer, sphere] =
        [true, false].map(|is_layer| stored.sphere.filter(|&(_, mode)| is_layer == (mode == SphereMode::Layer)));
    let look = MmdLook {
        sphere_multiplies: sphere.is_some_and(|(_, mode)| mode == SphereMode::Multiply),
        specular: stored.specular.clamp(Vec3::ZERO, Vec3::ONE) * LIGHT * f32::from(stored.specular_power > 0.0),
        specular_power: stored.specular_power.max(0.0),
    };
    Material {
        name: if stored.name.is_empty() { mesh.place.clone() } else { stored.name.clone() },
        base_color: lit_color(stored, None),
        base_texture: stored.texture.map(Texture::new),
        light_map: layer.map(|(image, _)| Texture { uv_set: 1, ..Texture::new(image) }),
        alpha: Alpha::Blend { solid_from: SOLID, writes_depth: true },
        two_sided: stored.two_sided,
        render_queue: mesh.material as i32,
        mtoon: Some(MToon {
            mmd: Some(look),
            shade_texture: stored.toon.map(clamped),
            matcap_color: Vec3::ONE,
            matcap_texture: sphere.map(|(image, _)| clamped(image)),
            outline: if edge > 0.0 { MToonOutline::World(edge) } else { MToonOutline::None },
            outline_color: linear(stored.edge_color.truncate()),
            ..MToon::default()
        }),
        ..Material::default()
    }
}
