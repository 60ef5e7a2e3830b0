//! Materials, with their author's look.

use super::file::{self, SphereMode};
use crate::{
    import::cleanup::Mesh,
    model::{Alpha, Image, MToon, MToonOutline, Material, Texture, color::linear_from_srgb},
};
use glam::{Vec3, Vec4};

/// The grey of MMD's light, for which authors choose their colours.
const LIGHT: f32 = 0.604;
/// In metres, an edge of size 1: about a pixel, where a whole figure fills a picture 720 high.
const EDGE: f32 = 0.0025;
/// Authors use alphas from here up as switches, and mean them to be solid.
const SOLID: f32 = 0.98;

fn linear(color: Vec3) -> Vec3 {
    color.clamp(Vec3::ZERO, Vec3::ONE).map(linear_from_srgb)
}

fn base_color(diffuse: Vec4, ambient: Vec3) -> Vec4 {
    linear(diffuse.truncate() * LIGHT + ambient).extend(if diffuse.w < SOLID { diffuse.w.max(0.0) } else { 1.0 })
}

/// Leaves the outline widths of its `mesh` as shares of the widest.
pub(super) fn read(stored: &file::Material, mesh: &mut Mesh, images: &[Option<Image>]) -> Material {
    let widest = mesh.vertices.iter().map(|vertex| vertex.outline_width).fold(1.0, f32::max);
    mesh.vertices.iter_mut().for_each(|vertex| vertex.outline_width /= widest);
    // A thinner line stands in for one that is partly clear.
    let edge = EDGE * stored.edge_size * widest * stored.edge_color.w.clamp(0.0, 1.0);
    let (base_color, base_texture) = (base_color(stored.diffuse, stored.ambient), stored.texture.map(Texture::new));
    let sphere = |wanted| stored.sphere.filter(|&(_, mode)| mode == wanted).map(|(image, _)| Texture::new(image));
    let shade = stored.toon.and_then(|toon| images[toon].as_ref()).map_or(Vec3::ONE, |ramp| {
        linear(Vec3::from([4, 3, 2].map(|back| f32::from(ramp.rgba[ramp.rgba.len() - back]) / 255.0)))
    });
    Material {
        name: if stored.name.is_empty() { mesh.place.clone() } else { stored.name.clone() },
        base_color,
        base_texture,
        light_map: sphere(SphereMode::Layer).map(|texture| Texture { uv_set: 1, ..texture }),
        alpha: Alpha::Blend { solid_from: SOLID, writes_depth: true },
        two_sided: stored.two_sided,
        mtoon: Some(MToon {
            shade_color: base_color.truncate() * shade,
            shade_texture: base_texture,
            toony: 0.9,
            matcap_color: Vec3::ONE,
            matcap_texture: sphere(SphereMode::Add),
            outline: if edge > 0.0 { MToonOutline::World(edge) } else { MToonOutline::None },
            outline_color: linear(stored.edge_color.truncate()),
            ..MToon::default()
        }),
        ..Material::default()
    }
}
