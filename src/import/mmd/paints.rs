//! Morphs of UVs and of materials' colours. Both become changes to vertices, so that a clip can play them on each instance.

use super::{file::File, materials::lit_color, meshes::Meshes, tints::Tinting};
use crate::{
    import::error::Result,
    model::{
        Model, Paint,
        limits::{self, Limit},
    },
};
use glam::{Vec2, Vec4};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

const LEAST: Vec4 = Vec4::splat(1e-6);
const LISTS: Limit = Limit { max: 1 << 16, what: "sets of vertices whose UVs and colours morph alike" };

pub(super) fn read(
    file: &File,
    tints: &[Vec<Tinting>],
    Meshes { meshes, copies }: &mut Meshes,
    model: &mut Model,
) -> Result<()> {
    // By mesh and vertex.
    let mut slides: BTreeMap<(usize, u32), Vec<Paint>> = BTreeMap::new();
    let mut work = 0;
    for morph in 0..file.morphs.len() {
        for (part, weight) in file.parts_of(morph) {
            for &(vertex, uv) in part.uvs.iter().filter(|(_, uv)| uv.is_finite() && *uv != Vec2::ZERO) {
                let copies = copies.get(vertex).map_or(&[][..], Vec::as_slice);
                work += copies.len();
                limits::PAINTS.check(work)?;
                let paint = Paint { morph, uv: uv * weight, ..Paint::default() };
                copies.iter().for_each(|&copy| slides.entry(copy).or_default().push(paint));
            }
        }
    }
    for (index, (mesh, tints)) in meshes.iter_mut().zip(tints).enumerate() {
        let base = model.materials[index].base_color;
        let paint = |&(morph, weight, tint): &Tinting| {
            let tinted = lit_color(&file.materials[index], Some(tint));
            let paint = match tint.adds {
                true => Paint { morph, color: (tinted - base) * weight, ..Paint::default() },
                false => Paint { morph, factor: 1.0 + (tinted - base) / base.max(LEAST) * weight, ..Paint::default() },
            };
            (tinted != base).then_some(paint)
        };
        let mut colors = Vec::from_iter(tints.iter().filter_map(paint));
        // A vertex's colour can only darken, so the material takes the brightest that it can become.
        let multiplied =
            colors.iter().fold(base, |product, paint| (product * paint.factor.max(Vec4::ONE)).min(Vec4::ONE));
        let brightest = colors.iter().fold(multiplied, |sum, paint| sum + paint.color.max(Vec4::ZERO)).min(Vec4::ONE);
        let share = |color: Vec4| color / brightest.max(LEAST);
        colors.iter_mut().for_each(|paint| paint.color = share(paint.color));
        model.materials[index].base_color = brightest;

        let mut lists = FxHashMap::default();
        for (vertex, number) in mesh.vertices.iter_mut().zip(0..) {
            let own = slides.remove(&(index, number)).unwrap_or_default();
            if own.is_empty() && colors.is_empty() {
                continue;
            }
            let key = Vec::from_iter(own.iter().map(|paint| (paint.morph, paint.uv.to_array().map(f32::to_bits))));
            let list = *lists.entry(key).or_insert_with(|| {
                work += colors.len();
                model.paints.push([&colors[..], &own].concat());
                model.paints.len() - 1
            });
            LISTS.check(model.paints.len())?;
            limits::PAINTS.check(work)?;
            vertex.paint = Some(list as u16);
            vertex.color = if colors.is_empty() { Vec4::ONE } else { share(base) };
        }
    }
    Ok(())
}
