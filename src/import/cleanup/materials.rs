//! Leaving only the materials, images and transparency that can show.

use super::draft::Mesh;
use crate::model::{Alpha, Image, Model, MorphedProperty, Paint, Texture, Vertex, Wrap};
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;
use std::collections::BTreeMap;

pub(super) fn tidy(model: &mut Model, meshes: &mut [Mesh], images: Vec<Option<Image>>) {
    keep_used_materials(model, meshes);
    drop_idle_maps(model, &images);
    keep_used_images(model, images);
    drop_idle_alpha(model, meshes);
}

fn keep_used_materials(model: &mut Model, meshes: &mut [Mesh]) {
    let mut used: Vec<usize> = meshes.iter().map(|mesh| mesh.material).collect();
    used.sort_unstable();
    used.dedup();
    model.materials = used.iter().map(|&material| std::mem::take(&mut model.materials[material])).collect();
    meshes.iter_mut().for_each(|mesh| mesh.material = used.partition_point(|&other| other < mesh.material));

    // MToon ignores the vertex colours of files.
    for mesh in meshes.iter_mut().filter(|mesh| model.materials[mesh.material].mtoon.is_some()) {
        mesh.vertices.iter_mut().filter(|vertex| vertex.paint.is_none()).for_each(|vertex| vertex.color = Vec4::ONE);
    }
}

/// Many XPS models list a white or a flat picture only to fill their group's place for a map, and so does VRoid.
fn drop_idle_maps(model: &mut Model, images: &[Option<Image>]) {
    let all_texels_are = |is_idle: fn(&[u8; 4]) -> bool| {
        let mut known = vec![None; images.len()];
        let is_idle = move |image: &Image| image.rgba.as_chunks().0.iter().all(is_idle);
        move |map: &mut Texture| {
            *known[map.image].get_or_insert_with(|| images[map.image].as_ref().is_some_and(is_idle))
        }
    };
    let mut is_white = all_texels_are(|texel| texel[..3] == [u8::MAX; 3]);
    // The range allows for DXT's rounding.
    let mut is_flat = all_texels_are(|texel| texel[..2].iter().all(|level| (123..=132).contains(level)));
    for material in &mut model.materials {
        material.light_map.take_if(&mut is_white);
        material.normal_texture.take_if(|map| material.normal_scale == 0.0 || is_flat(map));
    }
}

fn keep_used_images(model: &mut Model, mut images: Vec<Option<Image>>) {
    // Without its texture, a glow would cover the whole surface.
    for material in &mut model.materials {
        if material.emissive_texture.is_some_and(|texture| images[texture.image].is_none()) {
            material.emissive = Vec3::ZERO;
            material.morphs.changes.retain(|change| change.property != MorphedProperty::Emission);
        }
    }
    let mut numbers = vec![None; images.len()];
    for slot in model.materials.iter_mut().flat_map(|material| material.texture_slots()) {
        let Some(texture) = *slot else { continue };
        if let Some(image) = images[texture.image].take() {
            numbers[texture.image] = Some(model.images.len());
            model.images.push(image);
        }
        *slot = numbers[texture.image].map(|image| Texture { image, ..texture });
    }
    // A texture that multiplies counts as white where it is missing, but these two add.
    for mtoon in model.materials.iter_mut().filter_map(|material| material.mtoon.as_mut()) {
        mtoon.matcap_color *= f32::from(mtoon.matcap_texture.is_some());
        mtoon.shift_texture_scale *= f32::from(mtoon.shift_texture.is_some());
    }
}

/// Exporters mark many solid materials as masked or blended, and those are far slower to draw.
fn drop_idle_alpha(model: &mut Model, meshes: &[Mesh]) {
    let mut solid: Vec<bool> = (model.materials.iter())
        .map(|material| match material.alpha {
            _ if material.alpha_morphs() => false,
            Alpha::Opaque => false,
            Alpha::Mask { cutoff } => cutoff <= 1.0 && material.base_color.w >= 1.0,
            Alpha::Blend { .. } => material.base_color.w >= 1.0,
        })
        .collect();
    let keeps_alpha = |paint: &Paint| paint.factor.w >= 1.0 && paint.color.w >= 0.0;
    for mesh in meshes {
        let stays = |vertex: &Vertex| vertex.color.w >= 1.0 && model.paints_of(vertex).iter().all(keeps_alpha);
        solid[mesh.material] = solid[mesh.material] && mesh.vertices.iter().all(stays);
    }
    let mut asked = vec![false; model.images.len()];
    for (material, _) in model.materials.iter().zip(&solid).filter(|(_, solid)| **solid) {
        material.base_texture.iter().for_each(|texture| asked[texture.image] = true);
    }
    let is_solid = |image: &Image| image.rgba.as_chunks::<4>().0.iter().all(|texel| texel[3] == u8::MAX);
    let solid_images: Vec<bool> = model.images.par_iter().zip(asked).map(|(i, asked)| asked && is_solid(i)).collect();
    for (material, solid) in model.materials.iter_mut().zip(solid) {
        if solid && material.base_texture.is_none_or(|texture| solid_images[texture.image]) {
            material.alpha = Alpha::Opaque;
        }
    }
}

pub(super) fn bake_outline_masks(meshes: &mut [Mesh], masks: &BTreeMap<usize, Texture>, images: &[Option<Image>]) {
    meshes.par_iter_mut().for_each(|mesh| {
        let Some(mask) = masks.get(&mesh.material) else { return };
        let Some(image) = &images[mask.image] else { return };
        for vertex in &mut mesh.vertices {
            vertex.outline_width = sample(image, mask, vertex.uv[mask.uv_set]).y;
        }
    });
}

/// Reads a texture as a GPU would read plain numbers, from 0 to 1.
pub(super) fn sample(image: &Image, texture: &Texture, uv: Vec2) -> Vec4 {
    let size = [image.width, image.height].map(i64::from);
    let texel = |at: Vec2| {
        let [x, y] = [0, 1].map(|axis| {
            let (at, size) = (at[axis].floor() as i64, size[axis]);
            match texture.sampler.wrap[axis] {
                Wrap::Repeat => at.rem_euclid(size),
                Wrap::Mirror => at.rem_euclid(2 * size).min(2 * size - 1 - at.rem_euclid(2 * size)),
                Wrap::Clamp => at.clamp(0, size - 1),
            }
        });
        Vec4::from(image.rgba.as_chunks::<4>().0[(y * size[0] + x) as usize].map(f32::from)) / 255.0
    };
    let at = texture.transform.transform_point2(uv) * Vec2::new(size[0] as f32, size[1] as f32);
    if texture.sampler.nearest || !at.is_finite() {
        return texel(at);
    }
    let (corner, blend) = (at - 0.5, (at - 0.5).fract_gl());
    let row = |start: Vec2| texel(start) + (texel(start + Vec2::X) - texel(start)) * blend.x;
    (row(corner) + (row(corner + Vec2::Y) - row(corner)) * blend.y).clamp(Vec4::ZERO, Vec4::ONE)
}
