//! Materials, with their author's look.

use super::{
    file::{self, SphereMode, Tint},
    tints::Tinting,
};
use crate::{
    import::cleanup::Mesh,
    model::{
        Alpha, MToon, MToonOutline, Material, MaterialMorph, MaterialMorphs, MmdLook, MorphedProperty, Sampler,
        Texture, Wrap, color::linear_from_srgb,
    },
};
use glam::{Vec3, Vec4, vec2, vec4};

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
    let (diffuse, ambient) = match tint {
        None => (diffuse, ambient),
        Some(tint) if tint.adds => (diffuse + tint.diffuse, ambient + tint.ambient),
        Some(tint) => (diffuse * tint.diffuse, ambient * tint.ambient),
    };
    linear(diffuse.truncate() * LIGHT + ambient).extend(if diffuse.w < SOLID { diffuse.w.max(0.0) } else { 1.0 })
}

/// What one tint changes in those parts of a material that it has, but for its colour.
fn changes(stored: &file::Material, &(morph, weight, tint): &Tinting) -> impl Iterator<Item = MaterialMorph> {
    let (adds, idle) = (tint.adds, f32::from(!tint.adds));
    let light = if adds { Vec3::splat(LIGHT).extend(1.0) } else { Vec4::ONE };
    let all = [
        (MorphedProperty::Texture, tint.texture, stored.texture.is_some()),
        (MorphedProperty::Sphere, tint.sphere, stored.sphere.is_some()),
        (MorphedProperty::Toon, tint.toon, stored.toon.is_some()),
        (MorphedProperty::Specular, tint.specular * light, true),
        (MorphedProperty::EdgeColor, tint.edge_color.with_w(idle), stored.edge_size.is_some()),
        (MorphedProperty::EdgeWidth, vec4(tint.edge_size, tint.edge_color.w, idle, idle), stored.edge_size.is_some()),
    ];
    let changed = all.into_iter().filter(move |&(_, value, is_there)| is_there && value != Vec4::splat(idle));
    changed.map(move |(property, value, _)| MaterialMorph {
        morph,
        property,
        adds,
        value: idle + (value - idle) * weight,
    })
}

/// With the greatest size that they can give its edge, of which their sizes are shares.
fn morphs(stored: &file::Material, tints: &[Tinting]) -> (MaterialMorphs, f32) {
    let changes = tints.iter().flat_map(|tint| changes(stored, tint)).collect();
    let mut morphs = MaterialMorphs { changes, ..MaterialMorphs::default() };
    // A thinner line stands in for one that is partly clear.
    let (size, alpha) = (stored.edge_size.unwrap_or(0.0).max(0.0), stored.edge_color.w.clamp(0.0, 1.0));
    if !morphs.change(&[MorphedProperty::EdgeWidth]) {
        return (morphs, size * alpha);
    }
    let widths = morphs.changes.iter_mut().filter(|change| change.property == MorphedProperty::EdgeWidth);
    let (terms, factors): (Vec<_>, Vec<_>) = widths.partition(|change| change.adds);
    let greatest = size * factors.iter().map(|factor| factor.value.x.max(1.0)).product::<f32>()
        + terms.iter().map(|term| term.value.x.max(0.0)).sum::<f32>();
    let share = |size: f32| size / greatest.max(1e-6);
    terms.into_iter().for_each(|term| term.value.x = share(term.value.x));
    (MaterialMorphs { edge_width: vec2(share(size), alpha), ..morphs }, greatest)
}

/// Leaves the outline widths of its `mesh` as shares of the widest.
pub(super) fn read(stored: &file::Material, tints: &[Tinting], mesh: &mut Mesh) -> Material {
    let widest = mesh.vertices.iter().map(|vertex| vertex.outline_width).fold(1.0, f32::max);
    mesh.vertices.iter_mut().for_each(|vertex| vertex.outline_width /= widest);
    let (mut morphs, edge_size) = morphs(stored, tints);
    let edge = EDGE * edge_size * widest;
    morphs.changes.retain(|change| edge > 0.0 || change.property != MorphedProperty::EdgeColor);
    let clamped =
        |image| Texture { sampler: Sampler { wrap: [Wrap::Clamp; 2], nearest: false }, ..Texture::new(image) };
    let [layer, sphere] =
        [true, false].map(|is_layer| stored.sphere.filter(|&(_, mode)| is_layer == (mode == SphereMode::Layer)));
    let look = MmdLook {
        sphere_multiplies: sphere.is_some_and(|(_, mode)| mode == SphereMode::Multiply),
        specular: stored.specular.clamp(Vec3::ZERO, Vec3::ONE) * LIGHT,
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
        morphs,
        ..Material::default()
    }
}
