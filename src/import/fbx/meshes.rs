//! Polygons to triangles, with their skins.

use super::{
    convert::{color, matrix, vector},
    materials::Materials,
    morphs,
};
use crate::{
    import::{
        cleanup::{Influences, Mesh},
        error::{At, Result},
        hierarchy::Hierarchy,
    },
    model::{Item, Joint, Model, Vertex, color::linear_from_srgb, limits},
};
use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Fills in the model's joints and items too. `switches` has the morph that shows each node that takes hide.
pub(super) fn read<'a>(
    scene: &'a ufbx::Scene,
    hierarchy: &Hierarchy,
    switches: &BTreeMap<usize, usize>,
    materials: &mut Materials<'a>,
    model: &mut Model,
) -> Result<Vec<Mesh>> {
    let placed = (&scene.nodes)
        .into_iter()
        .filter(|node| !is_coarser_level(node))
        .filter_map(|node| Some((node, &**node.mesh.as_ref()?)));
    let placed: Vec<(&ufbx::Node, &ufbx::Mesh)> = placed.filter(|(_, mesh)| mesh.num_triangles > 0).collect();
    limits::MESHES.check_sum(placed.iter().map(|(_, mesh)| mesh.material_parts.len()))?;
    limits::TRIANGLES.check_sum(placed.iter().map(|(_, mesh)| mesh.num_triangles))?;
    let channels = placed.iter().flat_map(|(_, mesh)| morphs::channels(mesh));
    limits::MORPH_DELTAS.check_sum(channels.map(|channel| 1 + channel.keyframes.len()))?;
    let shapes = placed.iter().flat_map(|(_, mesh)| morphs::shapes(mesh, model));
    limits::MORPH_DELTAS.check_sum(shapes.map(|(_, shape, _)| 1 + shape.offset_vertices.len()))?;
    let index = |node: &ufbx::Node| hierarchy.nodes()[node.element.typed_id as usize];
    let switched = model.add_switched_items(switches)?;
    let is_visible = |node: &ufbx::Node| node.visible || switches.contains_key(&index(node));
    // Bones are often hidden only to keep them out of the way.
    let lets_show = |above: &ufbx::Node| is_visible(above) || above.bone.is_some() || above.mesh.is_some();
    let is_shown = |node: &ufbx::Node| is_visible(node) && lineage(node).all(lets_show);
    let any_shown = placed.iter().any(|(node, _)| is_shown(node));

    let mut joints = Joints { model_joints: Vec::new(), numbers: FxHashMap::default(), hierarchy };
    let (mut meshes, mut vertices) = (Vec::new(), 0);
    for (node, source) in placed {
        let place = format!("mesh {:?}", node.element.name);
        let own = joints.of(node, &node.geometry_to_node);
        let skin = source.skin_deformers.first().map(|skin| joints.skin(skin, own).map(|numbers| (&**skin, numbers)));
        let skin = skin.transpose().at(&place)?;
        let item = (any_shown && !is_shown(node)).then(|| {
            let shown_by = switched[index(node)].map_or(Vec::new(), |item| model.items[item].shown_by.clone());
            model.items.push(Item { name: node.element.name.to_string(), shown: false, shown_by });
            model.items.len() - 1
        });
        let (item, shapes) = (item.or(switched[index(node)]), morphs::shapes(source, model));
        for part in source.material_parts.iter().filter(|part| part.num_triangles > 0) {
            let material = node.materials.get(part.index as usize).map(|material| &**material);
            let (material, uv_set) = materials.add(material);
            let (mut mesh, points) = surface(source, part, uv_set);
            vertices += points.len();
            limits::VERTICES.check(vertices)?;
            match &skin {
                Some((skin, numbers)) => bind(&mut mesh, &points, skin, numbers).at(&place)?,
                None => mesh.rigid = Some(own),
            }
            let name = format!("{:.128}", &*node.element.name);
            meshes.push(Mesh {
                place: place.clone(),
                name,
                material,
                item,
                morphs: morphs::deltas(&shapes, &points)?,
                ..mesh
            });
        }
    }
    model.joints = joints.model_joints;
    Ok(meshes)
}

fn lineage(node: &ufbx::Node) -> impl Iterator<Item = &ufbx::Node> {
    std::iter::successors(Some(node), |node| node.parent.as_deref())
}

/// A group of levels of detail shows only its first.
fn is_coarser_level(node: &ufbx::Node) -> bool {
    node.mesh.is_some()
        && lineage(node).any(|level| {
            let group = level.parent.as_ref().filter(|group| group.attrib_type == ufbx::ElementType::LodGroup);
            group
                .and_then(|group| group.children.first())
                .is_some_and(|first| first.element.typed_id != level.element.typed_id)
        })
}

/// The joints of all skins, which often repeat each other's.
struct Joints<'a> {
    model_joints: Vec<Joint>,
    numbers: FxHashMap<(usize, [u32; 12]), u16>,
    hierarchy: &'a Hierarchy,
}

impl Joints<'_> {
    fn of(&self, node: &ufbx::Node, node_from_bind: &ufbx::Matrix) -> Joint {
        Joint { node: self.hierarchy.nodes()[node.element.typed_id as usize], node_from_bind: matrix(node_from_bind) }
    }

    /// A joint for each cluster, and last the mesh's `own`, for vertices with no weight.
    fn skin(&mut self, skin: &ufbx::SkinDeformer, own: Joint) -> Result<Vec<u16>> {
        let of_cluster = |cluster: &ufbx::SkinCluster| {
            cluster.bone_node.as_ref().map_or(own, |bone| self.of(bone, &cluster.geometry_to_bone))
        };
        let needs_own = skin.clusters.is_empty() || skin.vertices.iter().any(|vertex| vertex.num_weights == 0);
        let joints: Vec<Joint> = (&skin.clusters).into_iter().map(of_cluster).chain(needs_own.then_some(own)).collect();
        let number = |joint: Joint| {
            let number = *self
                .numbers
                .entry((joint.node, joint.node_from_bind.to_cols_array().map(f32::to_bits)))
                .or_insert_with(|| {
                    self.model_joints.push(joint);
                    (self.model_joints.len() - 1) as u16
                });
            limits::JOINTS.check(self.model_joints.len())?;
            Ok(number)
        };
        joints.into_iter().map(number).collect()
    }
}

/// The triangles of one material, and for each vertex the file's point that it lies on. `uv_set` names the
/// coordinates of its texture, if it has one.
fn surface(source: &ufbx::Mesh, part: &ufbx::MeshPart, uv_set: Option<&str>) -> (Mesh, Vec<u32>) {
    let named = source.uv_sets.iter().find(|set| Some(&*set.name) == uv_set);
    let uvs = named.map_or(&source.vertex_uv, |set| &set.vertex_uv);
    let vertex_at = |corner: usize| {
        let normal = value_at(&source.vertex_normal.values, &source.vertex_normal.indices, corner).map(vector);
        let uv = value_at(&uvs.values, &uvs.indices, corner).map(|uv| Vec2::new(uv.x as f32, 1.0 - uv.y as f32));
        // Beside a texture, a game's vertex colours are masks for its own shaders.
        let tint =
            value_at(&source.vertex_color.values, &source.vertex_color.indices, corner).filter(|_| uv_set.is_none());
        Vertex {
            position: value_at(&source.vertices, &source.vertex_indices, corner).map(vector).unwrap_or_default(),
            normal: normal.unwrap_or_default(),
            uv: [uv.unwrap_or_default(); 2],
            color: tint.map_or(Vec3::ONE, |tint| color(tint).map(linear_from_srgb)).extend(1.0),
            ..Vertex::default()
        }
    };
    let (mut mesh, mut points) = (Mesh { flat: !source.vertex_normal.exists, ..Mesh::default() }, Vec::new());
    let mut numbers = FxHashMap::default();
    let mut number = |corner: u32| {
        let (point, vertex) = (source.vertex_indices[corner as usize], vertex_at(corner as usize));
        let look = [vertex.normal, vertex.uv[0].extend(0.0), vertex.color.truncate()]
            .map(|part| part.to_array().map(f32::to_bits));
        *numbers.entry((point, look)).or_insert_with(|| {
            mesh.vertices.push(vertex);
            points.push(point);
            points.len() as u32 - 1
        })
    };
    let mut corners = Vec::new();
    for face in part.face_indices.iter().map(|&face| source.faces[face as usize]).filter(|face| face.num_indices >= 3) {
        corners.resize(3 * (face.num_indices as usize - 2), 0);
        let count = source.triangulate_face(&mut corners, face) as usize;
        mesh.triangles.extend(corners.as_chunks::<3>().0[..count].iter().map(|triangle| triangle.map(&mut number)));
    }
    (mesh, points)
}

fn value_at<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

fn bind(mesh: &mut Mesh, points: &[u32], skin: &ufbx::SkinDeformer, joints: &[u16]) -> Result<()> {
    for (index, (vertex, &point)) in mesh.vertices.iter_mut().zip(points).enumerate() {
        let range = skin
            .vertices
            .get(point as usize)
            .map(|pull| pull.weight_begin as usize..pull.weight_begin as usize + pull.num_weights as usize);
        let mut influences = Influences::default();
        influences.add(joints.len() as u32 - 1, 0.0);
        for pull in range.and_then(|range| skin.weights.get(range)).unwrap_or_default() {
            influences.add(pull.cluster_index, pull.weight as f32);
        }
        influences.bind(vertex, joints)?.put(&mut mesh.extra_weights, index);
    }
    Ok(())
}
