//! The skeleton as the levels see it: the pose that they are made in, and the joints that they can do without.

use crate::model::{Clip, Model, Pose, Skin, Target};
use glam::{Affine3A, Mat3A, Vec3, Vec3A};

/// Levels are made in the rest pose, moved to the origin and scaled to a figure whose largest extent is 1.
pub struct Rig<'a> {
    model: &'a Model,
    unit_from_model: Affine3A,
    /// Each joint's matrix in that pose.
    pub joints: Vec<Affine3A>,
    /// By node, how far it can move any vertex from where its parent alone would put it.
    reaches: Vec<f32>,
    /// By node, a vector that differs between two nodes by about as much as they move apart.
    motions: Vec<Vec3A>,
    /// By vertex, what the morphs add at rest, and the longest of its deltas.
    morphs: Vec<[Vec3; 2]>,
}

impl<'a> Rig<'a> {
    pub fn new(model: &'a Model) -> Self {
        let bounds = model.figure_bounds();
        let scale = Some(bounds.size().max_element().recip()).filter(|scale| scale.is_normal()).unwrap_or(1.0);
        let unit_from_model = Affine3A::from_scale(Vec3::splat(scale)) * Affine3A::from_translation(-bounds.center());

        let mut locals: Vec<_> = model.nodes.iter().map(|node| node.rest).collect();
        let mut travels = vec![0.0_f32; locals.len()];
        for track in model.clips.iter().flat_map(|clip| &clip.tracks) {
            let keys = track.times.iter().map(|&time| track.sample(time).truncate());
            match track.target {
                Target::Translation(node) => {
                    travels[node] =
                        keys.map(|key| key.distance(locals[node].translation)).fold(travels[node], f32::max);
                }
                // A thing that is shrunk to hide it is simplified at the size at which it shows.
                Target::Scale(node) => {
                    let larger = |most: Vec3, key: Vec3| if key.length() > 2.0 * most.length() { key } else { most };
                    locals[node].scale = keys.fold(locals[node].scale, larger);
                }
                _ => {}
            }
        }
        let mut nodes: Vec<Affine3A> = Vec::with_capacity(locals.len());
        for ((node, local), travel) in model.nodes.iter().zip(locals).zip(&mut travels) {
            let parent = node.parent.map_or(unit_from_model, |parent| nodes[parent]);
            *travel *= parent.matrix3.x_axis.length();
            nodes.push(parent * local.matrix());
        }

        let mut morphs = vec![[Vec3::ZERO; 2]; if model.morphs.is_empty() { 0 } else { model.vertices.len() }];
        for morph in &model.morphs {
            for delta in &morph.deltas {
                let [at_rest, longest] = &mut morphs[delta.vertex as usize];
                *at_rest += morph.weight * delta.position;
                if delta.position.length_squared() > longest.length_squared() {
                    *longest = delta.position;
                }
            }
        }
        let joints = model.joints.iter().map(|joint| nodes[joint.node] * joint.node_from_bind).collect();
        let mut rig = Self { model, unit_from_model, joints, reaches: Vec::new(), motions: Vec::new(), morphs };
        rig.reaches = rig.reaches(&nodes, &travels);
        for (index, (node, reach)) in model.nodes.iter().zip(&rig.reaches).enumerate() {
            let any_way = (Vec3A::new(12.9, 78.2, 37.7) * index as f32 + 1.0).map(f32::sin).normalize_or_zero();
            let own = 0.3 * reach.min(0.25) * any_way;
            rig.motions.push(node.parent.map_or(own, |parent| rig.motions[parent] + own));
        }
        rig
    }

    fn reaches(&self, nodes: &[Affine3A], travels: &[f32]) -> Vec<f32> {
        // Nodes that carry nothing must not lengthen their parents' reach.
        let mut reaches = vec![f32::NEG_INFINITY; nodes.len()];
        for vertex in 0..self.model.vertices.len() {
            let position = self.position(vertex as u32);
            for (joint, weight) in self.model.skin(vertex).influences() {
                let node = self.model.joints[joint].node;
                reaches[node] = reaches[node].max(weight * position.distance(nodes[node].translation));
            }
        }
        for (index, node) in self.model.nodes.iter().enumerate().rev() {
            reaches[index] += travels[index];
            if let Some(parent) = node.parent {
                let bone = nodes[index].translation.distance(nodes[parent].translation);
                reaches[parent] = reaches[parent].max(reaches[index] + bone);
            }
        }
        reaches.into_iter().map(|reach| reach.max(0.0)).collect()
    }

    fn morphs(&self, vertex: u32) -> [Vec3; 2] {
        self.morphs.get(vertex as usize).copied().unwrap_or_default()
    }

    pub fn is_morphed(&self, vertex: u32) -> bool {
        self.morphs(vertex)[1] != Vec3::ZERO
    }

    pub fn matrix(&self, skin: Skin) -> Affine3A {
        skin.blend(&self.joints)
    }

    /// Where one of the model's vertices is.
    pub fn position(&self, index: u32) -> Vec3A {
        let vertex = &self.model.vertices[index as usize];
        self.matrix(self.model.skin(index as usize)).transform_point3a((vertex.position + self.morphs(index)[0]).into())
    }

    pub fn normal(&self, skin: Skin, normal: Vec3) -> Vec3A {
        (self.matrix(skin).matrix3.inverse_or_zero().transpose() * Vec3A::from(normal)).normalize_or_zero()
    }

    /// The position in bind space that `skin` and the morphs of `vertex` bring to `position`, if there is one.
    pub fn unposed(&self, position: Vec3A, skin: Skin, vertex: u32) -> Option<Vec3> {
        Some(self.bind_position(position, skin)?.to_vec3() - self.morphs(vertex)[0])
    }

    /// The same with the morphs left in.
    pub fn bind_position(&self, position: Vec3A, skin: Skin) -> Option<Vec3A> {
        let Affine3A { matrix3, translation } = self.matrix(skin);
        Some(matrix3.try_inverse()? * (position - translation)).filter(|position| position.is_finite())
    }

    /// Stands for the way that a vertex moves. Where it varies evenly, vertices can go without harm to a bend.
    pub fn motion(&self, index: u32) -> Vec3A {
        let skin = self.model.skin(index as usize);
        let by_joints = skin.influences().map(|(joint, weight)| weight * self.motions[self.model.joints[joint].node]);
        by_joints.sum::<Vec3A>() + self.matrix(skin).transform_vector3a(self.morphs(index)[1].into())
    }

    /// The joints' matrices at `time` in `clip`.
    pub fn joints_at(&self, clip: &Clip, time: f32) -> Vec<Affine3A> {
        let nodes = self.model.node_matrices(Some(clip), time, &Pose::new());
        self.model.joints.iter().map(|joint| self.unit_from_model * nodes[joint.node] * joint.node_from_bind).collect()
    }

    /// Hands the weights of joints that reach less far than `error` to their ancestors.
    pub fn rebind<'s>(&self, skins: impl Iterator<Item = &'s mut Skin>, error: f32) {
        let stand_ins = self.stand_ins(error);
        for skin in skins {
            let mut merged = [(0, 0.0_f32); Skin::MOST];
            for (joint, weight) in skin.influences() {
                let joint = stand_ins[joint];
                let slot = merged.iter_mut().find(|slot| slot.0 == joint || slot.1 == 0.0).expect("there are as many");
                *slot = (joint, slot.1 + weight);
            }
            merged.sort_by(|a, b| b.1.total_cmp(&a.1));
            let joints = merged.map(|(joint, weight)| if weight > 0.0 { joint } else { merged[0].0 });
            *skin = Skin { joints, weights: merged.map(|slot| slot.1) };
        }
    }

    /// For each joint, itself or the ancestor that does its work.
    fn stand_ins(&self, error: f32) -> Vec<u16> {
        let Model { nodes, joints, .. } = self.model;
        let mut carriers = vec![None; nodes.len()];
        joints.iter().enumerate().rev().for_each(|(index, joint)| carriers[joint.node] = Some(index));
        let mut inherited = vec![None; nodes.len()];
        for (index, node) in nodes.iter().enumerate().filter(|&(index, _)| self.reaches[index] < error) {
            inherited[index] = node.parent.and_then(|parent| inherited[parent].or(carriers[parent]));
        }
        let mut morphed = vec![false; joints.len()];
        for vertex in (0..self.model.vertices.len()).filter(|&vertex| self.is_morphed(vertex as u32)) {
            self.model.skin(vertex).influences().for_each(|(joint, _)| morphed[joint] = true);
        }
        let stand_in = |index: usize| {
            // Deltas stay in their own bind space, so a morphed vertex cannot move to a different one.
            let suits = |&ancestor: &usize| {
                let change = self.joints[ancestor].matrix3.try_inverse().map(|from| from * self.joints[index].matrix3);
                change.is_some_and(|change| !morphed[index] || change.abs_diff_eq(Mat3A::IDENTITY, 0.25))
            };
            inherited[joints[index].node].filter(suits).unwrap_or(index) as u16
        };
        (0..joints.len()).map(stand_in).collect()
    }
}
