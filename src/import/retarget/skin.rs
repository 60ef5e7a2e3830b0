//! What a character's skin says where its bones do not: how its soles are shaped, and where an arm with no hand points.

use super::legs::Outlines;
use crate::{
    import::humanoid::{ByBone, Stance},
    model::{Bone, Humanoid, Model, Pose, Side, aim},
};
use glam::{Quat, Vec3};
use std::collections::BTreeMap;

/// The vertices of the feet, and of any forearm that has no hand, as they lie from their bone at rest.
pub(super) struct Skin(BTreeMap<Bone, Vec<Vec3>>);

impl Skin {
    pub fn new(model: &Model, humanoid: &Humanoid, rest: &Stance) -> Self {
        let mut owners: Vec<Option<Bone>> = vec![None; model.nodes.len()];
        humanoid.bones.iter().for_each(|(&bone, &node)| owners[node] = Some(bone));
        for (index, (node, original)) in model.nodes.iter().zip(model.originals()).enumerate() {
            owners[index] = owners[index].or(owners[original]).or_else(|| owners[node.parent?]);
        }
        let is_wanted = |bone: &Bone| match *bone {
            Bone::LowerArm(side) => !rest.has(Bone::Hand(side)),
            _ => matches!(bone, Bone::Foot(_) | Bone::Toes(_)),
        };
        let matrices = model.node_matrices(None, 0.0, &Pose::new());
        let mut points: BTreeMap<Bone, Vec<Vec3>> = BTreeMap::new();
        let shown = model.parts.iter().filter(|part| model.starts_shown(part));
        for vertex in shown.flat_map(|part| &model.vertices[part.vertices.start as usize..part.vertices.end as usize]) {
            let joint = &model.joints[usize::from(vertex.joints[0])];
            if let Some(bone) = owners[joint.node].filter(is_wanted) {
                let at = matrices[joint.node].transform_point3(joint.node_from_bind.transform_point3(vertex.position));
                points.entry(bone).or_default().push(at - rest.places[bone].at);
            }
        }
        Self(points)
    }

    /// `from_rest` turns each bone from its rest to the T-pose.
    pub fn straighten_forearms(&self, from_rest: &mut ByBone<Quat>) {
        for (side, bone) in Side::BOTH.map(|side| (side, Bone::LowerArm(side))) {
            let along = self.0.get(&bone).and_then(|points| points.iter().sum::<Vec3>().try_normalize());
            from_rest[bone] = aim(from_rest[bone], along, side.outward());
        }
    }

    /// The points of the feet that can touch the floor first.
    pub fn outlines(&self, from_rest: &ByBone<Quat>) -> Outlines {
        const SLOPES: [f32; 7] = [-12.0, -1.7, -0.5, 0.0, 0.5, 1.7, 12.0];
        Side::BOTH.map(|side| {
            let mut outline = Vec::new();
            for bone in [Bone::Foot(side), Bone::Toes(side)] {
                for down in
                    SLOPES.into_iter().flat_map(|x| SLOPES.map(|z| from_rest[bone].inverse() * Vec3::new(x, -1.0, z)))
                {
                    let farthest =
                        self.0.get(&bone).into_iter().flatten().max_by(|a, b| a.dot(down).total_cmp(&b.dot(down)));
                    let point = farthest.map(|&point| (bone, from_rest[bone] * point));
                    outline.extend(point.filter(|point| !outline.contains(point)));
                }
            }
            outline
        })
    }
}
