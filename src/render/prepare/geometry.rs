//! One model's vertices, triangles, meshlets and morph tables, as shaders/lib/geometry.glsl reads them.

use super::{
    curvature::Edges,
    lod::{self, Level},
    material_morphs,
    meshlets::{self, Meshlet},
    morphs::{Delta, Morphs},
    needs::Needs,
    opacity::{AlphaMaps, Opacity},
    sheets,
};
use crate::{
    model::{Alpha, Bounds, ExtraWeights, Model, Morph, Paint, Part, Pose, Skin, Vertex},
    render::abi::{self, NONE, end},
};
use glam::{Affine3A, UVec2, UVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::{
    collections::BTreeMap,
    hash::{BuildHasher, Hash},
    ops::Range,
};

/// Those triangles of one part, at one level of detail, that are alike in opacity.
#[derive(Clone)]
pub struct Mesh {
    pub part: usize,
    pub level: u32,
    pub opacity: Opacity,
    pub vertices: Range<u32>,
    pub triangles: Range<u32>,
    pub meshlets: Range<u32>,
    /// Its size before skinning.
    pub bind_size: f32,
    /// Whether a morph moves any of it.
    pub morphs: bool,
}

#[derive(Default)]
pub struct Geometry {
    pub needs: Needs,
    /// By level, and then by part.
    pub meshes: Vec<Mesh>,
    pub vertices: Vec<abi::Vertex>,
    pub details: Vec<abi::Detail>,
    pub triangles: Vec<[u32; 3]>,
    pub meshlets: Vec<abi::Meshlet>,
    pub joint_boxes: Vec<abi::JointBox>,
    pub tables: Vec<u32>,
    pub morphs: Vec<abi::Morph>,
    /// How many levels of detail use each joint.
    pub joint_levels: Vec<u32>,
}

/// One level's vertices, and what is known of each.
struct Source<'a> {
    level: u32,
    vertices: &'a [Vertex],
    extra_weights: &'a [ExtraWeights],
    /// The model's vertex that each came from; at level 0, itself.
    origins: Option<&'a [u32]>,
    /// By the model's vertex: a hash of how morphs move it, or 0 if none does.
    motions: &'a [u64],
    /// By the model's vertex, whether its surface has no size until a morph gives it one.
    start_hidden: &'a [bool],
    /// Where each of the model's lists of paints is in the tables.
    paints: &'a [u32],
    /// Each joint's matrix at rest.
    rest: &'a [Affine3A],
}

impl Source<'_> {
    fn origin(&self, vertex: u32) -> u32 {
        self.origins.map_or(vertex, |origins| origins[vertex as usize])
    }

    fn motion(&self, vertex: u32) -> u64 {
        self.motions[self.origin(vertex) as usize]
    }

    fn starts_hidden(&self, vertex: u32) -> bool {
        self.start_hidden.get(self.origin(vertex) as usize) == Some(&true)
    }

    fn skin(&self, vertex: u32) -> Skin {
        Skin::new(&self.vertices[vertex as usize], ExtraWeights::at(self.extra_weights, vertex as usize))
    }

    fn at_rest(&self, triangle: &[u32; 3]) -> [Vec3; 3] {
        triangle.map(|index| self.skin(index).blend(self.rest).transform_point3(self.vertices[index as usize].position))
    }

    /// A vertex's position, and all else that decides where it goes, on the body and on the hull.
    fn weld(&self, index: u32, by_shading_normal: bool) -> (Vec3, impl Hash + Eq + use<>) {
        let vertex = &self.vertices[index as usize];
        let normal = if by_shading_normal { vertex.normal } else { Vec3::ZERO };
        let numbers = [
            vertex.position.extend(vertex.outline_width),
            normal.extend(vertex.thinness),
            vertex.outline_normal.extend(0.0),
        ];
        (vertex.position, (bytemuck::cast::<_, [u64; 6]>(numbers), self.skin(index).key(), self.motion(index)))
    }
}

impl Geometry {
    pub fn of(model: &Model, needs: Needs) -> Self {
        let simpler = if needs.levels_of_detail { lod::levels(model) } else { Vec::new() };
        let triangles_of = |part: &Part| &model.triangles[part.triangles.start as usize..part.triangles.end as usize];
        let parts = Vec::from_iter(model.parts.iter().map(triangles_of));
        let vertices = sheets::spread(model, &model.vertices, &parts);
        let morphs = Morphs::of(model, &vertices);
        let (alphas, motions) = (AlphaMaps::new(model), motions(model, &morphs, needs));
        let nodes = model.node_matrices(None, 0.0, &Pose::new());
        let rest: Vec<_> = model.joints.iter().map(|joint| nodes[joint.node] * joint.node_from_bind).collect();

        let (tables, joint_levels) = (material_morphs::room(model), vec![0; model.joints.len()]);
        let mut geometry = Self { needs, tables, joint_levels, ..Self::default() };
        model.morphs.iter().zip(&morphs.deltas).for_each(|(morph, deltas)| geometry.add_morph(morph, deltas));
        material_morphs::add(model, &geometry.morphs, &mut geometry.tables);
        let paints = Vec::from_iter(model.paints.iter().map(|paints| geometry.add_paints(paints)));
        let whole = Source {
            paints: &paints,
            level: 0,
            vertices: &vertices,
            extra_weights: &model.extra_weights,
            origins: None,
            motions: &motions,
            start_hidden: &morphs.start_hidden,
            rest: &rest,
        };
        geometry.add_level(model, &alphas, &whole, &parts);
        for (Level { vertices, extra_weights, sources, parts }, level) in simpler.iter().zip(1..) {
            let parts = Vec::from_iter(parts.iter().map(Vec::as_slice));
            let vertices = &sheets::spread(model, vertices, &parts);
            let source = Source { level, vertices, extra_weights, origins: Some(sources), ..whole };
            geometry.add_level(model, &alphas, &source, &parts);
        }
        geometry
    }

    fn add_level(&mut self, model: &Model, alphas: &AlphaMaps, source: &Source, parts: &[&[[u32; 3]]]) {
        let needs = self.needs;
        let cut = |(part, triangles): (usize, &&[[u32; 3]])| {
            let (index, mut by_opacity) = (model.parts[part].material, BTreeMap::<_, Vec<_>>::new());
            let opacity_of =
                |triangle: &[u32; 3]| alphas.opacity(index, triangle.map(|vertex| &source.vertices[vertex as usize]));
            let opacities: Vec<_> = triangles.par_iter().with_min_len(512).map(opacity_of).collect();
            opacities
                .into_iter()
                .zip(*triangles)
                .for_each(|(opacity, triangle)| by_opacity.entry(opacity).or_default().push(*triangle));
            let material = &model.materials[index];
            let weld = move |vertex| source.weld(vertex, needs.hull_by_shading_normal || material.mtoon.is_some());
            let blended = matches!(material.alpha, Alpha::Blend { .. });
            by_opacity.into_iter().map(move |(opacity, triangles)| {
                (part, opacity, meshlets::build(&triangles, weld, blended && opacity != Opacity::Solid))
            })
        };
        let meshes: Vec<_> = parts.par_iter().enumerate().flat_map_iter(cut).collect();
        let edges = needs.curvature.then(|| {
            let all = parts.iter().copied().flatten().map(|triangle| source.at_rest(triangle));
            Edges::new(all.clone(), all.flatten().collect::<Bounds>().size().max_element())
        });
        let reach = std::cell::LazyCell::new(|| model.morphs.iter().map(Morph::reach).fold(0.0, f32::max));
        for (part, opacity, meshlets) in meshes {
            let grows = meshlets.iter().flat_map(|meshlet| &meshlet.points).any(|&point| source.starts_hidden(point));
            // See `is_switched_off` in shaders/lib/skinning.glsl.
            for &turned in &[false, true][..1 + usize::from(needs.mirrors)] {
                let (vertex, triangle, meshlet) = (end(&self.vertices), end(&self.triangles), end(&self.meshlets));
                let mut numbers = FxHashMap::default();
                meshlets.iter().for_each(|meshlet| {
                    self.add_meshlet(source, meshlet, (vertex, &mut numbers), edges.as_ref(), turned)
                });
                let bounds: Bounds = self.vertices[vertex as usize..].iter().map(|vertex| vertex.position).collect();
                self.meshes.push(Mesh {
                    part,
                    level: source.level,
                    opacity,
                    vertices: vertex..end(&self.vertices),
                    triangles: triangle..end(&self.triangles),
                    meshlets: meshlet..end(&self.meshlets),
                    bind_size: bounds.size().length() + if grows { *reach } else { 0.0 },
                    morphs: self.meshlets[meshlet as usize..].iter().any(|meshlet| meshlet.morphs != 0),
                });
            }
        }
    }

    /// `numbers` says where the mesh, which starts at `first_vertex`, already has the source's vertices.
    fn add_meshlet(
        &mut self,
        source: &Source,
        meshlet: &Meshlet,
        (first_vertex, numbers): (u32, &mut FxHashMap<u32, u32>),
        edges: Option<&Edges>,
        turned: bool,
    ) {
        let (first_triangle, first_corner, first_box) =
            (end(&self.triangles), end(&self.tables), end(&self.joint_boxes));
        self.tables.extend(
            meshlet
                .corners
                .iter()
                .map(|&[a, b, c]| u32::from_le_bytes(if turned { [c, b, a, 0] } else { [a, b, c, 0] })),
        );
        for triangle in &meshlet.triangles {
            // Curvature belongs to a triangle's corners, so with it no vertex is shared.
            let ramps = edges.map(|edges| edges.ramps(source.at_rest(triangle)));
            let mut indices = [0, 1, 2].map(|corner| {
                if ramps.is_some() || !numbers.contains_key(&triangle[corner]) {
                    numbers.insert(triangle[corner], end(&self.vertices));
                    self.add_vertex(source, triangle[corner], ramps.unwrap_or_default()[corner], turned);
                }
                numbers[&triangle[corner]] - first_vertex
            });
            if turned {
                indices.reverse();
            }
            self.triangles.push(indices);
        }
        let first_point = end(&self.tables);
        self.tables.extend(meshlet.points.iter().map(|point| numbers[point]));

        let mut boxes = BTreeMap::new();
        for &vertex in &meshlet.points {
            let point = Bounds::from_iter([source.vertices[vertex as usize].position]);
            source.skin(vertex).influences().for_each(|(joint, _)| {
                _ = boxes.entry(joint).and_modify(|bounds| *bounds = point.union(*bounds)).or_insert(point)
            });
        }
        for (joint, bounds) in boxes {
            self.joint_levels[joint] = source.level + 1;
            let (center, half_size) = (bounds.center(), bounds.size() / 2.0);
            self.joint_boxes.push(abi::JointBox { center, joint: joint as u32, half_size, ..Default::default() });
        }
        self.meshlets.push(abi::Meshlet {
            first_triangle,
            triangle_count: end(&meshlet.triangles),
            first_point,
            point_count: end(&meshlet.points),
            first_corner,
            first_box,
            box_count: end(&self.joint_boxes) - first_box,
            morphs: meshlet.points.iter().any(|&point| source.motion(point) != 0).into(),
        });
    }

    fn add_vertex(&mut self, source: &Source, index: u32, curvatures: Vec3, turned: bool) {
        let vertex = &source.vertices[index as usize];
        let round = ((vertex.round_normal + 1.0) * 511.0).round().as_uvec3().min(UVec3::splat(1023));
        let shown_when_mirrored = (source.rest[usize::from(vertex.joints[0])].matrix3.determinant() < 0.0) != turned;
        let handedness = if self.needs.mirrors { 1 + u32::from(shown_when_mirrored) } else { 0 };
        let (joints, weights) = self.add_skin(source.skin(index));
        let line = (Vec2::new(vertex.outline_width, vertex.thinness) * f32::from(u16::MAX)).round().as_uvec2();
        let hidden = if source.starts_hidden(index) { abi::STARTS_HIDDEN } else { 0 };
        self.vertices.push(abi::Vertex {
            position: vertex.position,
            line: line.x | line.y << 16,
            normal: vertex.normal,
            morph_index: if source.motion(index) != 0 { source.origin(index) | hidden } else { NONE },
            outline_normal: vertex.outline_normal,
            round_normal: round.x | round.y << 10 | round.z << 20 | handedness << 30,
            weights,
            joints,
            uv: vertex.uv[0],
        });
        let meshlet = end(&self.meshlets);
        self.details.push(abi::Detail {
            color: vertex.color,
            curvatures,
            meshlet,
            second_uv: vertex.uv[1],
            paints: vertex.paint.map_or(NONE, |paint| source.paints[usize::from(paint)]),
            ..Default::default()
        });
    }

    /// Returns a vertex's joints and weights, as `influence_of` in shaders/lib/geometry.glsl reads them.
    fn add_skin(&mut self, skin: Skin) -> (UVec2, Vec4) {
        let [own, extra]: [Vec4; 2] = bytemuck::cast(skin.weights);
        // Joints are in the world, so any excess would move a vertex by a share of its way from the origin.
        let sum = (own + extra).element_sum();
        let [joints, _]: [UVec2; 2] = bytemuck::cast(skin.joints);
        let count = skin.influences().count();
        if count <= 4 {
            return (joints, own / sum);
        }
        let first = end(&self.tables);
        self.tables
            .extend(skin.influences().skip(2).flat_map(|(joint, weight)| [joint as u32, (weight / sum).to_bits()]));
        (joints.with_y(first), Vec4::new(own.x / sum, own.y / sum, -(count as f32), 0.0))
    }

    /// Writes the list that `paint` in shaders/lib/corner.glsl reads, and returns where it is.
    fn add_paints(&mut self, paints: &[Paint]) -> u32 {
        let first = end(&self.tables);
        self.tables.push(end(paints));
        for Paint { morph, uv, factor, color } in paints {
            self.tables.push(self.morphs[*morph].table);
            self.tables
                .extend(uv.to_array().into_iter().chain(factor.to_array()).chain(color.to_array()).map(f32::to_bits));
        }
        first
    }

    /// Writes the table that `morph` in shaders/lib/skinning.glsl reads, and then the deltas.
    fn add_morph(&mut self, morph: &Morph, deltas: &[Delta]) {
        let first_block = deltas.first().map_or(0, |delta| delta.body.vertex / 32);
        let block_count = deltas.last().map_or(0, |delta| delta.body.vertex / 32 + 1 - first_block);
        let table = end(&self.tables);
        // Paints know a morph by where its table is, so no two share a place.
        self.tables.resize((table + 2 * block_count.max(1)) as usize, 0);
        for &Delta { body: delta, hull } in deltas {
            let block = (table + 2 * (delta.vertex / 32 - first_block)) as usize;
            if self.tables[block] == 0 {
                self.tables[block + 1] = end(&self.tables);
            }
            self.tables[block] |= 1 << (delta.vertex % 32);
            self.tables.extend(bytemuck::cast::<_, [u32; 6]>([delta.position, delta.normal]));
            self.tables.extend(bytemuck::cast::<_, [u32; 2]>(hull));
        }
        self.morphs.push(abi::Morph { reach: morph.reach(), table, first_block, block_count });
    }
}

/// For each vertex, a hash of how the morphs move it and its hull, or 0 if none does.
fn motions(model: &Model, morphs: &Morphs, needs: Needs) -> Vec<u64> {
    let normals_count = needs.hull_by_shading_normal || model.materials.iter().any(|material| material.mtoon.is_some());
    let mut motions = vec![0_u64; model.vertices.len()];
    for (index, deltas) in morphs.deltas.iter().enumerate() {
        for &Delta { body: delta, hull } in deltas {
            let motion = &mut motions[delta.vertex as usize];
            let moves = [delta.position, if normals_count { delta.normal } else { Vec3::ZERO }];
            *motion = FxBuildHasher.hash_one((*motion, index, hull, bytemuck::cast::<_, [u32; 6]>(moves))) | 1;
        }
    }
    motions
}
