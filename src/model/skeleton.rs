//! The hierarchy, and posing on the CPU: for framing, picking and checking the GPU's work.

use super::{Bone, Bounds, Clip, Model, Target, Track, Vertex};
use glam::{Affine3A, Quat, Vec3, Vec4};
use std::collections::BTreeMap;

/// Scale, then rotation, then translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Applied last.
    pub translation: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// Applied first.
    pub scale: Vec3,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// The same as a matrix.
    pub fn matrix(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// Whether it has finite numbers and a unit quaternion.
    pub(crate) fn is_sound(&self) -> bool {
        self.rotation.is_normalized() && self.translation.is_finite() && self.scale.is_finite()
    }

    /// This, moved in its parent's axes, and turned and scaled in its own, by `offset`.
    pub fn offset_by(self, offset: Self) -> Self {
        Self {
            translation: self.translation + offset.translation,
            rotation: self.rotation * offset.rotation,
            scale: self.scale * offset.scale,
        }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// The rotation in a node's matrix. Conjugating by it carries a turn into the node's axes, even mirrored ones.
pub(crate) fn rotation_of(matrix: &Affine3A) -> Quat {
    let sign = matrix.matrix3.determinant().signum();
    let [x, y, z] = [0, 1, 2].map(|axis| sign * matrix.matrix3.col(axis).normalize_or_zero());
    unit_rotation(Quat::from_mat3a(&glam::Mat3A::from_cols(x, y, z)))
}

/// The rotation that x, y, z and w stand for, at any length. Some tools write all zeros for none.
pub(crate) fn unit_rotation(xyzw: impl Into<Vec4>) -> Quat {
    Quat::from_vec4(xyzw.into().normalize_or(Vec4::W))
}

/// The turn about +Y that takes +Z to `forward`.
pub(crate) fn facing(forward: Vec3) -> Quat {
    Quat::from_rotation_y(forward.x.atan2(forward.z))
}

/// The rotation that people write as degrees about X, Y and Z: a roll about Z, then a pitch, then a yaw.
pub(crate) fn from_degrees(degrees: Vec3) -> Quat {
    let Vec3 { x, y, z } = degrees.map(f32::to_radians);
    Quat::from_euler(glam::EulerRot::YXZ, y, x, z)
}

/// The reverse of [`from_degrees`].
#[cfg(feature = "cli")]
pub(crate) fn to_degrees(rotation: Quat) -> Vec3 {
    let (y, x, z) = rotation.to_euler(glam::EulerRot::YXZ);
    Vec3::new(x, y, z).map(f32::to_degrees)
}

/// A bone, or any other place in the hierarchy.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// Its name.
    pub name: String,
    /// Index of its parent, which comes before it.
    pub parent: Option<usize>,
    /// Where it is in its parent when no clip moves it.
    pub rest: Transform,
    /// Whether lists of bones leave it out.
    pub hidden: bool,
}

/// A node as vertices are bound to it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Joint {
    /// Index of the node.
    pub node: usize,
    /// The inverse bind matrix.
    pub node_from_bind: Affine3A,
}

/// Offsets by node index, which apply on top of the rest pose or a clip: see [`Transform::offset_by`].
pub type Pose = BTreeMap<usize, Transform>;

impl Model {
    /// The turn about +Y from +Z to the way that its humanoid faces; none for another model.
    pub fn facing(&self) -> Quat {
        self.humanoid.as_ref().map_or(Quat::IDENTITY, |humanoid| facing(humanoid.forward))
    }

    /// Each bone of its humanoid by its VRM name, with the name of its node.
    pub fn bone_names(&self) -> impl Iterator<Item = (String, &str)> {
        let bones = self.humanoid.iter().flat_map(|humanoid| &humanoid.bones);
        bones.map(|(bone, &node)| (bone.to_string(), &*self.nodes[node].name))
    }

    /// The node of one of its humanoid's bones.
    pub(crate) fn node_of(&self, bone: Bone) -> Option<usize> {
        self.humanoid.as_ref()?.bones.get(&bone).copied()
    }

    /// The nodes of all of its humanoid's bones.
    pub(crate) fn humanoid_nodes(&self) -> impl Iterator<Item = usize> {
        self.humanoid.iter().flat_map(|humanoid| humanoid.bones.values().copied())
    }

    /// The nodes that are joints of springs.
    pub(crate) fn spring_nodes(&self) -> impl Iterator<Item = usize> {
        self.springs.iter().flat_map(|spring| &spring.joints).map(|joint| joint.node)
    }

    /// Those and the nodes that constraints turn, which only the GPU places.
    pub(crate) fn driven_nodes(&self) -> impl Iterator<Item = usize> {
        self.spring_nodes().chain(self.constraints.iter().map(|constraint| constraint.node))
    }

    /// The node of a vertex's heaviest joint.
    pub(crate) fn main_node(&self, vertex: &Vertex) -> usize {
        self.joints[usize::from(vertex.joints[0])].node
    }

    /// Each node that has a parent, with that.
    pub(crate) fn links(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        self.nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.parent?)))
    }

    /// For each node, those that hang directly from it.
    pub(crate) fn children(&self) -> Vec<Vec<usize>> {
        let mut children = vec![Vec::new(); self.nodes.len()];
        self.links().for_each(|(node, parent)| children[parent].push(node));
        children
    }

    /// For each node, how many ancestors it has.
    pub(crate) fn depths(&self) -> Vec<usize> {
        let mut depths = vec![0; self.nodes.len()];
        self.links().for_each(|(node, parent)| depths[node] = depths[parent] + 1);
        depths
    }

    /// A node, and then its ancestors.
    pub(crate) fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// For each node, whether it is one of `nodes`.
    pub(crate) fn among(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut is_among = vec![false; self.nodes.len()];
        nodes.into_iter().for_each(|node| is_among[node] = true);
        is_among
    }

    /// For each node, whether it is one of `nodes` or above one.
    pub(crate) fn carrying(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<bool> {
        self.among(nodes.into_iter().flat_map(|node| self.lineage(node)))
    }

    /// For each node, whether it is one of `nodes` or hangs from one.
    pub(crate) fn hanging(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut hangs = self.among(nodes);
        self.links().for_each(|(node, parent)| hangs[node] |= hangs[parent]);
        hangs
    }

    /// For each node, whether it is a joint of a spring or hangs from one.
    pub(crate) fn swinging_nodes(&self) -> Vec<bool> {
        self.hanging(self.spring_nodes())
    }

    /// Only as much of the skeleton and of `clip` as places `nodes`, which is quicker to pose, and their new indices.
    pub(crate) fn pruned(&self, nodes: &[usize], clip: &Clip) -> (Self, Clip, Vec<usize>) {
        let mut rig = Self::default();
        let mut numbers: Vec<Option<usize>> = Vec::with_capacity(self.nodes.len());
        for (node, kept) in self.nodes.iter().zip(self.carrying(nodes.iter().copied())) {
            let parent = node.parent.and_then(|parent| numbers[parent]);
            numbers.push(kept.then_some(rig.nodes.len()));
            rig.nodes.extend(kept.then(|| Node { parent, rest: node.rest, ..Node::default() }));
        }
        let renumbered = |track: &Track| {
            let target = track.target.of(numbers[track.target.node()?]?);
            Some(Track { target, ..track.clone() })
        };
        let clip = Clip {
            duration: clip.duration,
            tracks: clip.tracks.iter().filter_map(renumbered).collect(),
            ..Clip::default()
        };
        (rig, clip, nodes.iter().filter_map(|&node| numbers[node]).collect())
    }

    /// For each node, whether a clip, a constraint or a spring moves it within its parent.
    pub(crate) fn moved_nodes(&self) -> Vec<bool> {
        let played = self.clips.iter().flat_map(|clip| &clip.tracks).filter_map(|track| track.target.node());
        self.among(played.chain(self.driven_nodes()))
    }

    /// Each node's place in its parent at `time` in `clip`.
    pub(super) fn node_transforms(&self, clip: Option<&Clip>, time: f32) -> Vec<Transform> {
        self.sampled(clip.iter().flat_map(|clip| &clip.tracks), time)
    }

    /// The same under some tracks. The nodes that they leave alone stay at rest.
    pub(crate) fn sampled<'a>(&self, tracks: impl Iterator<Item = &'a Track>, time: f32) -> Vec<Transform> {
        let mut locals: Vec<Transform> = self.nodes.iter().map(|node| node.rest).collect();
        for track in tracks {
            match track.target {
                Target::Translation(node) => locals[node].translation = track.sample(time).truncate(),
                Target::Rotation(node) => locals[node].rotation = Quat::from_vec4(track.sample(time)),
                Target::Scale(node) => locals[node].scale = track.sample(time).truncate(),
                Target::Morph(_) => {}
            }
        }
        locals
    }

    /// Each node's place in the model at `time` in `clip`, without constraints or springs.
    pub fn node_matrices(&self, clip: Option<&Clip>, time: f32, pose: &Pose) -> Vec<Affine3A> {
        let locals = self.node_transforms(clip, time);
        let mut matrices: Vec<Affine3A> = Vec::with_capacity(locals.len());
        for (index, (node, local)) in self.nodes.iter().zip(locals).enumerate() {
            let local = local.offset_by(pose.get(&index).copied().unwrap_or_default()).matrix();
            matrices.push(node.parent.map_or(local, |parent| matrices[parent] * local));
        }
        matrices
    }

    /// Each node's place in the model at rest.
    pub(crate) fn rest_matrices(&self) -> Vec<Affine3A> {
        self.node_matrices(None, 0.0, &Pose::new())
    }

    /// Each morph's weight at `time` in `clip`.
    pub fn morph_weights(&self, clip: Option<&Clip>, time: f32) -> Vec<f32> {
        let mut weights: Vec<f32> = self.morphs.iter().map(|morph| morph.weight).collect();
        for track in clip.iter().flat_map(|clip| &clip.tracks) {
            if let Target::Morph(morph) = track.target {
                weights[morph] = track.sample(time).x;
            }
        }
        weights
    }

    /// Each vertex's position at `time` in `clip`, skinned linearly, and without constraints or springs.
    pub fn posed_positions(&self, clip: Option<&Clip>, time: f32, pose: &Pose) -> Vec<Vec3> {
        let mut positions: Vec<Vec3> = self.vertices.iter().map(|vertex| vertex.position).collect();
        for (morph, weight) in self.morphs.iter().zip(self.morph_weights(clip, time)) {
            for delta in morph.deltas.iter().take_while(|_| weight != 0.0) {
                positions[delta.vertex as usize] += weight * delta.position;
            }
        }
        let nodes = self.node_matrices(clip, time, pose);
        let joints: Vec<_> = self.joints.iter().map(|joint| nodes[joint.node] * joint.node_from_bind).collect();
        for (vertex, position) in positions.iter_mut().enumerate() {
            *position = self.skin(vertex).blend(&joints).transform_point3(*position);
        }
        positions
    }

    /// The box around the parts that start shown, at `time` in `clip`.
    pub fn posed_bounds(&self, clip: Option<&Clip>, time: f32, pose: &Pose) -> Bounds {
        let positions = self.posed_positions(clip, time, pose);
        self.first_shown(clip).map(|vertex| positions[vertex as usize]).collect()
    }

    fn first_shown(&self, clip: Option<&Clip>) -> impl Iterator<Item = u32> + Clone + use<> {
        let on = Vec::from_iter(self.parts.iter().map(|part| self.starts_shown(part)));
        self.shown_vertices(clip, &on, &[]).into_iter().flatten()
    }

    /// The box around the model in its rest pose.
    pub fn rest_bounds(&self) -> Bounds {
        self.posed_bounds(None, 0.0, &Pose::new())
    }

    /// The same without its [scenery](Model::scenery). It sets the width of lines.
    pub fn figure_bounds(&self) -> Bounds {
        self.figure_among(&self.posed_positions(None, 0.0, &Pose::new()))
    }

    /// The box around the figure, whose vertices are at `positions`.
    pub(crate) fn figure_among(&self, positions: &[Vec3]) -> Bounds {
        let shown = self.first_shown(None);
        let has_figure = shown.clone().any(|vertex| !self.is_scenery(vertex));
        let figure = shown.filter(|&vertex| !(has_figure && self.is_scenery(vertex)));
        figure.map(|vertex| positions[vertex as usize]).collect()
    }
}
