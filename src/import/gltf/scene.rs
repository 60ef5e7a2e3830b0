//! Which meshes are shown where, and the joints and morphs that move them.

use super::{
    buffers::Data,
    nodes::name_or,
    primitive::{Binding, Primitive},
    value::{Lenient, extension},
};
use crate::{
    import::{
        cleanup::Mesh,
        error::{At, Result, ensure, lookup},
        hierarchy::Hierarchy,
        parallel::try_map,
    },
    model::{
        Item, Joint, Model, Morph, Node,
        limits::{self, Limit},
        unit_rotation,
    },
};
use glam::{Affine3A, Mat4};
use gltf::json;
use rustc_hash::FxHashMap;
use serde_json::Value;
use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::{Arc, atomic::AtomicUsize},
};

/// Morph targets are mostly zeros, which cost time to read although they are not kept.
const MORPH_ELEMENTS: Limit = Limit { max: 1 << 29, what: "elements of morph targets" };

/// By the file's index of a node, the morphs of its mesh.
pub(super) type MorphsOfNodes = FxHashMap<usize, Range<usize>>;

/// A primitive on a node.
struct Placement<'a> {
    primitive: Primitive<'a>,
    /// Those of its node and its mesh.
    names: String,
    binding: Binding,
    /// Unless it is skinned, where each of its copies hangs.
    rigid: Arc<[Joint]>,
    item: Option<usize>,
}

pub(super) struct Scene<'a> {
    placements: Vec<Placement<'a>>,
    pub morphs: MorphsOfNodes,
}

impl<'a> Scene<'a> {
    /// Fills in the joints of the model's skins and its morphs' names, and holds the sizes against the limits.
    /// `switches` has the morph that shows each node that clips hide.
    pub fn read(
        data: &'a Data,
        hierarchy: &Hierarchy,
        switches: &BTreeMap<usize, usize>,
        model: &mut Model,
    ) -> Result<Self> {
        let mut reader = Reader {
            data,
            hierarchy,
            scene: Self { placements: Vec::new(), morphs: FxHashMap::default() },
            joints: FxHashMap::default(),
            skins: FxHashMap::default(),
            morph_names: FxHashMap::default(),
            totals: [0; 4],
            skipped: BTreeSet::new(),
        };
        let document = data.document;
        let first_person = first_person_only(data, model);
        let switched = model.add_switched_items(switches)?;
        for (node, index) in shown_nodes(data, hierarchy, switches, model) {
            let json = &document.nodes[index];
            let Some(mesh) = json.mesh else { continue };
            lookup(&document.meshes, "mesh", mesh.value()).at(format_args!("node {index}"))?;
            let first_morph = model.morphs.len();
            reader.place(model, mesh.value(), node, json, first_person.get(&index).copied().or(switched[node]))?;
            reader.scene.morphs.insert(index, first_morph..model.morphs.len());
        }
        if document.nodes.iter().all(|node| node.mesh.is_none()) {
            // A library of meshes.
            for mesh in 0..document.meshes.len() {
                model.nodes.push(Node { name: name_or(&document.meshes[mesh].name, "mesh", mesh), ..Node::default() });
                reader.place(model, mesh, model.nodes.len() - 1, &json::Node::default(), None)?;
            }
        }
        if let Some(first) = reader.skipped.first() {
            let more = if reader.skipped.len() > 1 { " and others" } else { "" };
            model
                .warnings
                .push(format!("mesh {first}{more}: points and lines are left out, as only triangles are drawn"));
        }
        Ok(reader.scene)
    }

    /// The file's indices of materials; one past its last stands for the default.
    pub fn used_materials(&self) -> BTreeSet<usize> {
        self.placements.iter().map(|placement| placement.primitive.material).collect()
    }

    /// `uv_sets` holds the sets of texture coordinates to read for each material.
    pub fn meshes(&self, data: &Data, uv_sets: &[[u32; 2]]) -> Result<Vec<Mesh>> {
        let deltas = AtomicUsize::new(0);
        let meshes = try_map(&self.placements, |_, Placement { primitive, names, binding, rigid, item }| {
            let copies = rigid.len().max(1);
            let mesh =
                primitive.read(data, binding, uv_sets[primitive.material], (&deltas, copies)).at(&primitive.place)?;
            let mut meshes = vec![Mesh { name: names.clone(), item: *item, ..mesh }; copies];
            meshes.iter_mut().zip(rigid.iter()).for_each(|(copy, &joint)| copy.rigid = Some(joint));
            Ok(meshes)
        })?;
        Ok(meshes.into_iter().flatten().collect())
    }
}

/// A hidden item, by the file's index of each node that only an avatar's wearer is meant to see.
fn first_person_only(data: &Data, model: &mut Model) -> FxHashMap<usize, usize> {
    const ONLY: &str = "firstPersonOnly";
    let annotations = data.document.extensions["VRMC_vrm"]["firstPerson"]["meshAnnotations"].list();
    let nodes = annotations.iter().filter(|json| json["type"] == ONLY).filter_map(|json| json["node"].index());
    let items: FxHashMap<_, _> = nodes.map(|node| (node, model.items.len())).collect();
    model.items.extend((!items.is_empty()).then(|| Item { name: ONLY.into(), shown: false, ..Item::default() }));
    items
}

/// The model's and the file's index of each node with a mesh in the scene, or in the file if the scene has none.
fn shown_nodes(
    data: &Data,
    hierarchy: &Hierarchy,
    switches: &BTreeMap<usize, usize>,
    model: &Model,
) -> Vec<(usize, usize)> {
    let in_scene = model.hanging(data.document.roots.iter().flat_map(|&root| hierarchy.node(root)));
    let nodes = || data.document.nodes.iter().zip(hierarchy.nodes().iter().copied());
    let hiding = nodes().filter(|(json, _)| extension!(json, "KHR_node_visibility")["visible"] == false);
    let is_hidden = model.hanging(hiding.map(|(_, node)| node).filter(|node| !switches.contains_key(node)));
    let mut shown =
        Vec::from_iter(nodes().enumerate().filter_map(|(index, (json, node))| json.mesh.map(|_| (node, index))));
    let any_in_scene = shown.iter().any(|&(node, _)| in_scene[node]);
    shown.retain(|&(node, _)| !is_hidden[node] && (in_scene[node] || !any_in_scene));
    shown.sort_unstable();
    shown
}

struct Reader<'a, 'h> {
    data: &'a Data<'a>,
    hierarchy: &'h Hierarchy,
    scene: Scene<'a>,
    /// Skins often repeat each other's joints.
    joints: FxHashMap<(usize, [u32; 12]), u16>,
    skins: FxHashMap<usize, Arc<[u16]>>,
    morph_names: FxHashMap<usize, Result<Vec<String>>>,
    /// Meshes, triangles, vertices and morph elements so far.
    totals: [usize; 4],
    /// Meshes with points or lines.
    skipped: BTreeSet<usize>,
}

impl Reader<'_, '_> {
    fn place(
        &mut self,
        model: &mut Model,
        mesh_index: usize,
        node: usize,
        json: &json::Node,
        item: Option<usize>,
    ) -> Result<()> {
        let mesh = &self.data.document.meshes[mesh_index];
        let first_morph = model.morphs.len();
        self.add_morphs(model, mesh_index, json)?;
        let node_place = format!("node {:?}", model.nodes[node].name);
        let mut instances: Option<Arc<[Joint]>> = None;
        for (index, primitive) in mesh.primitives.iter().enumerate() {
            let place = format!("mesh {mesh_index}, primitive {index}");
            let Some(primitive) = Primitive::open(self.data, primitive, place.clone()).at(&place)? else {
                self.skipped.insert(mesh_index);
                self.count([1, 0, 0, 0], 1)?;
                continue;
            };
            let skin = json
                .skin
                .filter(|_| primitive.is_skinned())
                .map(|skin| self.skin(model, skin.value()).at(format_args!("{node_place}: skin {}", skin.value())));
            let skin = skin.transpose()?.filter(|joints| !joints.is_empty());
            let rigid = match (&skin, &instances) {
                (Some(_), _) => Arc::default(),
                (None, Some(instances)) => instances.clone(),
                (None, None) => instances.insert(self.instances(node, json).at(&node_place)?).clone(),
            };
            if skin.is_none() && rigid.is_empty() {
                return Ok(());
            }
            self.count([1, primitive.triangles, primitive.vertices, primitive.morph_elements], rigid.len().max(1))?;
            let names = format!("{:.64} {:.64}", model.nodes[node].name, mesh.name.as_deref().unwrap_or_default());
            self.scene.placements.push(Placement {
                primitive,
                names,
                binding: Binding { skin, first_morph },
                rigid,
                item,
            });
        }
        Ok(())
    }

    fn add_morphs(&mut self, model: &mut Model, mesh_index: usize, node: &json::Node) -> Result<()> {
        let mesh = &self.data.document.meshes[mesh_index];
        let names = self.morph_names.entry(mesh_index).or_insert_with(|| morph_names(mesh, mesh_index)).clone()?;
        limits::MORPHS.check(model.morphs.len() + names.len())?;
        let weights = node.weights.iter().chain(&mesh.weights).take(1).flatten().copied().chain(std::iter::repeat(0.0));
        model.morphs.extend(names.into_iter().zip(weights).map(|(name, weight)| Morph {
            name,
            weight,
            ..Morph::default()
        }));
        Ok(())
    }

    fn count(&mut self, sizes: [usize; 4], copies: usize) -> Result<()> {
        let limits = [limits::MESHES, limits::TRIANGLES, limits::VERTICES, MORPH_ELEMENTS];
        for ((total, size), limit) in self.totals.iter_mut().zip(sizes).zip(limits) {
            *total = total.saturating_add(size.saturating_mul(copies));
            limit.check(*total)?;
        }
        Ok(())
    }

    fn joint(&mut self, model: &mut Model, node: usize, node_from_bind: Affine3A) -> Result<u16> {
        let key = (node, node_from_bind.to_cols_array().map(f32::to_bits));
        if let Some(&joint) = self.joints.get(&key) {
            return Ok(joint);
        }
        ensure!(node_from_bind.is_finite(), "a matrix is not finite");
        model.joints.push(Joint { node, node_from_bind });
        limits::JOINTS.check(model.joints.len())?;
        Ok(*self.joints.entry(key).or_insert((model.joints.len() - 1) as u16))
    }

    fn skin(&mut self, model: &mut Model, index: usize) -> Result<Arc<[u16]>> {
        if let Some(joints) = self.skins.get(&index) {
            return Ok(joints.clone());
        }
        let skin = lookup(&self.data.document.skins, "skin", index)?;
        let count = skin.joints.len();
        limits::JOINTS.check(count)?;
        let mut matrices = vec![Mat4::IDENTITY.to_cols_array(); count];
        if let Some(accessor) = skin.inverse_bind_matrices {
            let accessor = self.data.accessor(accessor.value())?;
            ensure!(accessor.width == 16 && accessor.count >= count, "it lacks bind matrices for {count} joints");
            matrices = accessor.gather(&Vec::from_iter(0..count as u32))?;
        }
        let joints = skin.joints.iter().zip(&matrices).map(|(node, matrix)| {
            self.joint(model, self.hierarchy.node(node.value())?, Affine3A::from_mat4(Mat4::from_cols_array(matrix)))
        });
        let joints = joints.collect::<Result<_>>()?;
        Ok(self.skins.entry(index).or_insert(joints).clone())
    }

    /// One joint for the node, or one for each of its GPU instances.
    fn instances(&self, node: usize, json: &json::Node) -> Result<Arc<[Joint]>> {
        let attributes = &extension!(json, "EXT_mesh_gpu_instancing")["attributes"];
        let open = |name: &str| attributes[name].index().map(|index| self.data.accessor(index)).transpose();
        let (translations, rotations, scales) = (open("TRANSLATION")?, open("ROTATION")?, open("SCALE")?);
        let count = [&translations, &rotations, &scales].into_iter().flatten().map(|a| a.count).min().unwrap_or(1);
        limits::MESHES.check(count)?;
        let all = Vec::from_iter(0..count as u32);
        let translations = translations.map_or(Ok(vec![[0.0; 3]; count]), |a| a.gather(&all))?;
        let rotations = rotations.map_or(Ok(vec![[0.0; 4]; count]), |a| a.gather(&all))?;
        let scales = scales.map_or(Ok(vec![[1.0; 3]; count]), |a| a.gather(&all))?;
        let matrix = |i: usize| {
            Affine3A::from_scale_rotation_translation(
                scales[i].into(),
                unit_rotation(rotations[i]),
                translations[i].into(),
            )
        };
        let joints: Arc<[Joint]> =
            (0..count).map(|instance| Joint { node, node_from_bind: matrix(instance) }).collect();
        ensure!(joints.iter().all(|joint| joint.node_from_bind.is_finite()), "a matrix is not finite");
        Ok(joints)
    }
}

fn morph_names(mesh: &json::Mesh, mesh_index: usize) -> Result<Vec<String>> {
    /// Each node with the mesh gets a copy of each name.
    const LONGEST_NAME: usize = 200;
    let count = mesh.primitives.iter().filter_map(|p| p.targets.as_ref()).map(Vec::len).max().unwrap_or(0);
    limits::MORPHS.check(count)?;
    // Older VRM exporters put the names on the primitives.
    let extras = std::iter::once(&mesh.extras).chain(mesh.primitives.iter().map(|p| &p.extras)).flatten();
    let mut extras = extras.filter_map(|raw| serde_json::from_str::<Value>(raw.get()).ok());
    let extras = extras.find(|extras| extras["targetNames"].is_array()).unwrap_or_default();
    let mesh_name = name_or(&mesh.name, "mesh", mesh_index);
    let name = |target: usize| match extras["targetNames"][target].text() {
        "" => format!("{mesh_name:.LONGEST_NAME$}.{target}"),
        name => format!("{name:.LONGEST_NAME$}"),
    };
    Ok((0..count).map(name).collect())
}
