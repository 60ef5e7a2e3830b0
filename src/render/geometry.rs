//! The scene's vertices, triangles, clusters and morph tables, packed into buffers that all models share.

use super::{
    clusters::{self, Clustered},
    curvature::Edges,
    layout::{self, NONE, Run, end},
    lod,
};
use crate::{
    gpu::{Buffer, Commands, Result},
    model::{Alpha, Bounds, Joint, Model, Morph, Pose, Target, Track},
};
use rayon::prelude::*;
use std::{ops::Range, sync::Arc};

/// What the geometry is prepared for. Each costs time or speed, so it is off until a frame asks for it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Needs {
    pub levels_of_detail: bool,
    pub hull_by_shading_normal: bool,
    pub curvature: bool,
    /// Whether a pose mirrors a bone.
    pub mirrored_pose: bool,
}

/// One part at one level of detail.
pub struct Mesh {
    pub part: usize,
    /// With its vertices and clusters filled in.
    pub run: Run,
    pub triangles: Range<u32>,
}

/// Where one model's geometry is.
pub struct Shape {
    /// Its meshes, by level of detail.
    pub levels: Vec<Vec<Mesh>>,
    pub morphs: Vec<layout::Morph>,
    /// Whether each mesh has a twin that is wound the other way: see `blend_joints` in shaders/skinning.glsl.
    pub has_both_windings: bool,
}

pub struct Geometry {
    pub needs: Needs,
    pub shapes: Vec<Shape>,
    /// Vertices, details, indices, clusters and tables, in the order of their bindings.
    pub buffers: [Buffer; 5],
}

#[derive(Default)]
pub struct Packed {
    vertices: Vec<layout::Vertex>,
    details: Vec<layout::Detail>,
    pub triangles: Vec<[u32; 3]>,
    clusters: Vec<layout::Cluster>,
    tables: Vec<u32>,
}

impl Geometry {
    pub fn new(commands: &mut Commands, models: &[Arc<Model>], needs: Needs) -> Result<Self> {
        let mut packed = Packed::default();
        let shapes = models.iter().map(|model| packed.add_model(model, needs)).collect();
        let buffers = [
            commands.upload("the vertices", &packed.vertices)?,
            commands.upload("the vertex details", &packed.details)?,
            commands.upload("the indices", &packed.triangles)?,
            commands.upload("the clusters", &packed.clusters)?,
            commands.upload("the cluster and morph tables", &packed.tables)?,
        ];
        Ok(Self { needs, shapes, buffers })
    }

    pub fn indices(&self) -> &Buffer {
        &self.buffers[2]
    }
}

impl Packed {
    fn add_model(&mut self, model: &Model, needs: Needs) -> Shape {
        let welds = clusters::weld(model, needs.hull_by_shading_normal);
        let level_count = if needs.levels_of_detail { lod::ERRORS.len() } else { 1 };
        let at_rest =
            (needs.levels_of_detail || needs.curvature).then(|| model.posed_positions(None, 0.0, &Pose::new()));
        let rest = at_rest.unwrap_or_default();
        let size = rest.iter().copied().collect::<Bounds>().size().max_element();
        let cluster = |level: usize, index: usize| {
            let part = &model.parts[index];
            let blended = matches!(model.materials[part.material].alpha, Alpha::Blend { .. });
            clusters::cluster(&lod::simplify(model, index, level, &rest, size), part.vertices.clone(), &welds, blended)
        };
        let of_level = |level| (0..model.parts.len()).into_par_iter().map(|part| cluster(level, part)).collect();
        let levels: Vec<Vec<Clustered>> = (0..level_count).into_par_iter().map(of_level).collect();

        let mut morphed = vec![false; model.vertices.len()];
        for delta in model.morphs.iter().flat_map(|morph| &morph.deltas) {
            morphed[delta.vertex as usize] = true;
        }
        let has_both_windings = needs.mirrored_pose || clips_mirror(model);
        let nodes = if has_both_windings { model.node_matrices(None, 0.0, &Pose::new()) } else { Vec::new() };
        let mirrored_at_rest =
            |joint: &Joint| Some((*nodes.get(joint.node)? * joint.node_from_bind).matrix3.determinant() < 0.0);
        let mirrored: Vec<bool> = model.joints.iter().filter_map(mirrored_at_rest).collect();

        let add_level = |mut parts: Vec<Clustered>| {
            if needs.curvature {
                parts = parts.into_iter().map(Clustered::unshared).collect();
            }
            let at_rest = |corners: &[u32; 3]| corners.map(|vertex| rest[vertex as usize]);
            let all = parts.iter().flat_map(|part| part.vertices.as_chunks().0);
            let edges = needs.curvature.then(|| Edges::new(all.map(at_rest), size));
            let mut meshes = Vec::new();
            for (part, clustered) in parts.iter().enumerate().filter(|(_, clustered)| !clustered.triangles.is_empty()) {
                for turned in [false, true].into_iter().take(1 + usize::from(has_both_windings)) {
                    let mesh = self.add_mesh(model, part, clustered, &morphed, turned);
                    let first = mesh.run.first_vertex as usize;
                    for vertex in self.vertices[first..].iter_mut().filter(|_| has_both_windings) {
                        let shown_when_mirrored = mirrored[usize::from(vertex.joints[0])] != turned;
                        vertex.round_normal |= (1 + u32::from(shown_when_mirrored)) << 30;
                    }
                    let ramps = edges.iter().flat_map(|edges| {
                        clustered.vertices.as_chunks().0.iter().flat_map(|corners| edges.ramps(at_rest(corners)))
                    });
                    self.details[first..].iter_mut().zip(ramps).for_each(|(detail, ramps)| detail.curvatures = ramps);
                    meshes.push(mesh);
                }
            }
            meshes
        };
        let levels = levels.into_iter().map(add_level).collect();
        Shape { levels, morphs: model.morphs.iter().map(|morph| self.add_morph(morph)).collect(), has_both_windings }
    }

    fn add_mesh(&mut self, model: &Model, part: usize, mesh: &Clustered, morphed: &[bool], turned: bool) -> Mesh {
        let bounds: Bounds = mesh.vertices.iter().map(|&vertex| model.vertices[vertex as usize].position).collect();
        let run = Run {
            first_vertex: end(&self.vertices),
            vertex_count: end(&mesh.vertices),
            first_cluster: end(&self.clusters),
            cluster_count: end(&mesh.clusters),
            bind_size: bounds.size().length(),
            ..Run::default()
        };
        for (&index, &cluster) in mesh.vertices.iter().zip(&mesh.vertex_clusters) {
            let vertex = &model.vertices[index as usize];
            let round = ((vertex.round_normal + 1.0) * 511.0).round().as_uvec3().min(glam::UVec3::splat(1023));
            self.vertices.push(layout::Vertex {
                position: vertex.position,
                outline_width: vertex.outline_width,
                normal: vertex.normal,
                morph_index: if morphed[index as usize] { index } else { NONE },
                outline_normal: vertex.outline_normal,
                round_normal: round.x | round.y << 10 | round.z << 20,
                weights: vertex.weights,
                joints: vertex.joints,
                uv: vertex.uv[0],
            });
            let cluster = run.first_cluster + cluster;
            self.details.push(layout::Detail {
                color: vertex.color,
                second_uv: vertex.uv[1],
                cluster,
                ..Default::default()
            });
        }

        let (first_triangle, first_corner) = (end(&self.triangles), end(&self.tables));
        let first_point = first_corner + end(&mesh.corners);
        self.triangles.extend(mesh.triangles.iter().map(|&[a, b, c]| if turned { [c, b, a] } else { [a, b, c] }));
        self.tables
            .extend(mesh.corners.iter().map(|&corners| if turned { corners.swap_bytes() >> 8 } else { corners }));
        self.tables.extend(mesh.points.iter().map(|point| run.first_vertex + point));
        self.clusters.extend(mesh.clusters.iter().map(|(triangles, points)| layout::Cluster {
            first_triangle: first_triangle + triangles.start,
            triangle_count: triangles.end - triangles.start,
            first_point: first_point + points.start,
            point_count: points.end - points.start,
            first_corner: first_corner + triangles.start,
        }));
        Mesh { part, run, triangles: first_triangle..end(&self.triangles) }
    }

    /// Writes the table that `morph` in shaders/skinning.glsl reads, and then the deltas.
    fn add_morph(&mut self, morph: &Morph) -> layout::Morph {
        let first_block = morph.deltas.first().map_or(0, |delta| delta.vertex / 32);
        let block_count = morph.deltas.last().map_or(0, |delta| delta.vertex / 32 + 1 - first_block);
        let table = end(&self.tables);
        self.tables.resize((table + 2 * block_count) as usize, 0);
        let mut reach = 0.0_f32;
        for delta in &morph.deltas {
            let block = (table + 2 * (delta.vertex / 32 - first_block)) as usize;
            if self.tables[block] == 0 {
                self.tables[block + 1] = end(&self.tables);
            }
            self.tables[block] |= 1 << (delta.vertex % 32);
            self.tables.extend(bytemuck::cast::<_, [u32; 6]>([delta.position, delta.normal]));
            reach = reach.max(delta.position.length());
        }
        layout::Morph { weight: morph.weight, fixed_weight: 0, reach, table, first_block, block_count }
    }
}

/// Whether a clip turns a node into its mirror image, or back.
fn clips_mirror(model: &Model) -> bool {
    let mirrors = |track: &Track| {
        let Target::Scale(node) = track.target else { return false };
        let at_rest = if model.nodes[node].rest.scale.element_product() < 0.0 { -1.0 } else { 1.0 };
        track.times.iter().any(|&time| track.sample(time).truncate().element_product() * at_rest < 0.0)
    };
    model.clips.iter().flat_map(|clip| &clip.tracks).any(mirrors)
}
