//! One primitive's triangles, vertices and morph targets.

use super::{
    accessor::Accessor,
    buffers::Data,
    draco::Draco,
    value::{Lenient, extension},
};
use crate::{
    import::{
        cleanup::{Influences, Mesh},
        error::{At, Fault, Result, ensure},
        parallel::try_map,
    },
    model::{ExtraWeights, MorphDelta, Vertex, limits},
};
use glam::Vec3;
use gltf::json::{
    self,
    mesh::{Mode, MorphTarget, Semantic},
    validation::Checked::Valid,
};
use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

/// Up to 32 joints a vertex are weighed against each other.
const INFLUENCE_SETS: u32 = 8;

/// What moves a primitive on one node.
pub(super) struct Binding {
    /// The model's joints for the skin's, which are never empty.
    pub skin: Option<Arc<[u16]>>,
    pub first_morph: usize,
}

/// A primitive whose size is known, but which has not been read.
pub(super) struct Primitive<'a> {
    json: &'a json::mesh::Primitive,
    mode: Mode,
    pub place: String,
    pub material: usize,
    pub triangles: usize,
    /// At most this many.
    pub vertices: usize,
    pub morph_elements: usize,
}

impl<'a> Primitive<'a> {
    /// `None` for points, lines, and what has no positions.
    pub fn open(data: &Data, json: &'a json::mesh::Primitive, place: String) -> Result<Option<Self>> {
        let (Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)), Some(positions)) =
            (json.mode, json.attributes.get(&Valid(Semantic::Positions)))
        else {
            return Ok(None);
        };
        let stored = data.accessor(positions.value()).at("POSITION")?.count;
        limits::VERTICES.check(stored)?;
        let corners = json.indices.map_or(Ok(stored), |i| data.accessor(i.value()).map(|a| a.count)).at("indices")?;
        let triangles = if mode == Mode::Triangles { corners / 3 } else { corners.saturating_sub(2) };
        let has_normals = json.attributes.contains_key(&Valid(Semantic::Normals));
        let vertices = if has_normals { stored.min(corners) } else { triangles.saturating_mul(3) };
        let mut morph_elements = 0_usize;
        for (index, target) in json.targets.iter().flatten().enumerate() {
            // Even an empty target takes some time.
            morph_elements += 64;
            for accessor in [target.positions, target.normals].into_iter().flatten() {
                let (dense, sparse) =
                    data.accessor(accessor.value()).at(format_args!("morph target {index}"))?.stored();
                morph_elements += dense.unwrap_or(0).min(stored.min(corners)) + sparse;
            }
        }
        let materials = data.document.materials.list().len();
        let material = json.material.map_or(materials, |material| material.value());
        ensure!(json.material.is_none() || material < materials, "material {material} does not exist");
        Ok(Some(Self { json, mode, place, material, triangles, vertices, morph_elements }))
    }

    pub fn is_skinned(&self) -> bool {
        self.json.attributes.contains_key(&Valid(Semantic::Joints(0)))
    }

    /// `deltas` counts the model's morph deltas, and says how many times this primitive's count.
    pub fn read(
        &self,
        data: &Data,
        binding: &Binding,
        uv_sets: [u32; 2],
        deltas: (&AtomicUsize, usize),
    ) -> Result<Mesh> {
        let packing = extension!(self.json, "KHR_draco_mesh_compression");
        let draco = packing["bufferView"].index().map(|view| {
            let declared = if self.json.indices.is_some() { self.triangles } else { 2 * self.vertices };
            Draco::decode(data.view(view)?, packing, declared)
        });
        let attributes = Attributes { data, json: self.json, draco: draco.transpose()? };
        let stored = attributes.get(Semantic::Positions, |positions| positions.backed_count())?.unwrap_or(0);
        let mut triangles = match (&attributes.draco, self.json.indices) {
            (Some(draco), _) => triangulate(draco.indices(), Mode::Triangles),
            (None, Some(indices)) => triangulate(data.accessor(indices.value())?.indices().at("indices")?, self.mode),
            (None, None) => triangulate((0..stored as u32).collect(), self.mode),
        };
        let used = renumber(&mut triangles, stored)?;
        let flat = !self.json.attributes.contains_key(&Valid(Semantic::Normals));
        let targets = self.json.targets.as_deref().unwrap_or_default();
        let (vertices, morphs) = rayon::join(
            || attributes.vertices(&used, binding, uv_sets),
            || {
                try_map(targets, |index, target| {
                    let moved = morph(data, target, &used, flat).at(format_args!("morph target {index}"))?;
                    let added = moved.len() * deltas.1;
                    limits::MORPH_DELTAS.check(deltas.0.fetch_add(added, Ordering::Relaxed) + added)?;
                    Ok((binding.first_morph + index, moved))
                })
            },
        );
        let ((vertices, extra_weights), mut morphs) = (vertices?, morphs?);
        morphs.retain(|(_, deltas)| !deltas.is_empty());
        Ok(Mesh {
            place: self.place.clone(),
            vertices,
            extra_weights,
            triangles,
            flat,
            material: self.material,
            morphs,
            ..Mesh::default()
        })
    }
}

fn triangulate(indices: Vec<u32>, mode: Mode) -> Vec<[u32; 3]> {
    let runs = indices.windows(3);
    match mode {
        Mode::TriangleStrip => runs.enumerate().map(|(i, run)| [run[0], run[1 + i % 2], run[2 - i % 2]]).collect(),
        Mode::TriangleFan => runs.map(|run| [run[1], run[2], indices[0]]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    }
}

/// Lists the vertices that the triangles use, and makes the triangles index that list. Primitives often
/// share one large set of vertices, which is then read once in all, not once for each.
fn renumber(triangles: &mut [[u32; 3]], stored: usize) -> Result<Vec<u32>> {
    let corners = triangles.as_flattened_mut();
    let (low, high) = corners.iter().fold((u32::MAX, 0), |(low, high), &c| (low.min(c), high.max(c)));
    if corners.is_empty() {
        return Ok(Vec::new());
    }
    ensure!((high as usize) < stored, "index {high} is out of range, as there are {stored} vertices");
    let span = (high - low) as usize + 1;
    if span > 16 * corners.len() {
        let mut used = corners.to_vec();
        used.sort_unstable();
        used.dedup();
        corners.iter_mut().for_each(|corner| *corner = used.partition_point(|other| other < corner) as u32);
        return Ok(used);
    }
    let mut numbers = vec![u32::MAX; span];
    corners.iter().for_each(|corner| numbers[(corner - low) as usize] = 0);
    let used: Vec<u32> = (low..=high).filter(|vertex| numbers[(vertex - low) as usize] == 0).collect();
    (0..).zip(&used).for_each(|(new, old)| numbers[(old - low) as usize] = new);
    corners.iter_mut().for_each(|corner| *corner = numbers[(*corner - low) as usize]);
    Ok(used)
}

struct Attributes<'a> {
    data: &'a Data<'a>,
    json: &'a json::mesh::Primitive,
    draco: Option<Draco<'a>>,
}

impl Attributes<'_> {
    /// Hands an attribute to `read`, if the primitive has it.
    fn get<T>(&self, semantic: Semantic, read: impl FnOnce(Accessor) -> Result<T>) -> Result<Option<T>> {
        let name = semantic.to_string();
        let Some(index) = self.json.attributes.get(&Valid(semantic)) else { return Ok(None) };
        let declared = self.data.accessor(index.value()).at(&name)?;
        let unpacked = self.draco.as_ref().and_then(|draco| draco.attribute(&name, &declared));
        read(unpacked.unwrap_or(declared)).map(Some).at(format_args!("{name} (accessor {})", index.value()))
    }

    fn vertices(&self, used: &[u32], binding: &Binding, uv_sets: [u32; 2]) -> Result<(Vec<Vertex>, Vec<ExtraWeights>)> {
        let blank = Vertex { normal: Vec3::ZERO, ..Vertex::default() };
        let mut vertices = vec![blank; used.len()];
        self.get(Semantic::Positions, |a| a.visit(used, |i, position| vertices[i].position = position.into()))?;
        self.get(Semantic::Normals, |a| a.visit(used, |i, normal| vertices[i].normal = normal.into()))?;
        // Without a second set, the first stands in for it.
        self.get(Semantic::TexCoords(uv_sets[0]), |a| a.visit(used, |i, uv| vertices[i].uv = [uv.into(); 2]))?;
        self.get(Semantic::TexCoords(uv_sets[1]), |a| a.visit(used, |i, uv| vertices[i].uv[1] = uv.into()))?;
        self.get(Semantic::Colors(0), |a| a.fractions().visit(used, |i, color| vertices[i].color = color.into()))?;
        let mut extra_weights = Vec::new();
        if let Some(skin) = &binding.skin {
            for (index, (vertex, influences)) in vertices.iter_mut().zip(self.influences(used)?).enumerate() {
                influences
                    .bind(vertex, skin)
                    .at(format_args!("vertex {}", used[index]))?
                    .put(&mut extra_weights, index);
            }
        }
        Ok((vertices, extra_weights))
    }

    fn influences(&self, used: &[u32]) -> Result<Vec<Influences>> {
        let four = |accessor: Accessor| {
            ensure!(accessor.width == 4, "it has {} numbers a vertex, not 4", accessor.width);
            accessor.gather::<4>(used)
        };
        let mut influences = vec![Influences::default(); used.len()];
        for set in 0..INFLUENCE_SETS {
            let Some(joints) = self.get(Semantic::Joints(set), four)? else { break };
            let weights = self.get(Semantic::Weights(set), |weights| four(weights.fractions()))?;
            let weights = weights.unwrap_or_else(|| vec![[0.0; 4]; used.len()]);
            for (influences, (joints, weights)) in influences.iter_mut().zip(joints.into_iter().zip(weights)) {
                (0..4).for_each(|slot| influences.add(joints[slot] as u32, weights[slot]));
            }
        }
        Ok(influences)
    }
}

fn morph(data: &Data, target: &MorphTarget, used: &[u32], flat: bool) -> Result<Vec<MorphDelta>> {
    let moved = |accessor: Option<json::Index<json::Accessor>>| -> Result<Vec<(u32, Vec3)>> {
        let Some(accessor) = accessor else { return Ok(Vec::new()) };
        let accessor = data.accessor(accessor.value())?;
        let mut moved = Vec::new();
        let mut keep = |vertex: usize, delta: [f32; 3]| {
            if delta != [0.0; 3] {
                moved.push((vertex as u32, Vec3::from(delta)));
            }
        };
        match accessor.stored() {
            (Some(_), 1..) => {
                accessor.gather(used)?.into_iter().enumerate().for_each(|(vertex, delta)| keep(vertex, delta))
            }
            _ => accessor.visit(used, keep)?,
        }
        moved.sort_by_key(|&(vertex, _)| vertex);
        moved.dedup_by_key(|&mut (vertex, _)| vertex);
        Ok(moved)
    };
    let positions = moved(target.positions)?;
    if let Some((vertex, _)) = positions.iter().find(|(_, delta)| !delta.is_finite()) {
        return Err(Fault(format!("the position of vertex {} is not a finite number", used[*vertex as usize])));
    }
    let normals = moved(target.normals.filter(|_| !flat))?;
    let mut deltas = Vec::with_capacity(positions.len().max(normals.len()));
    let mut positions = positions.into_iter().peekable();
    let mut normals = normals.into_iter().filter(|(_, delta)| delta.is_finite()).peekable();
    while let Some(vertex) = positions.peek().into_iter().chain(normals.peek()).map(|next| next.0).min() {
        let position = positions.next_if(|next| next.0 == vertex).unwrap_or_default().1;
        let normal = normals.next_if(|next| next.0 == vertex).unwrap_or_default().1;
        deltas.push(MorphDelta { vertex, position, normal });
    }
    Ok(deltas)
}
