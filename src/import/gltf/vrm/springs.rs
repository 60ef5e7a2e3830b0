//! `VRMC_springBone` with its extended colliders and its limits, and the trees of bones that swing in VRM 0.x.

use super::reader::Reader;
use crate::{
    import::{
        error::{Fault, Result, ensure},
        gltf::value::Lenient,
    },
    model::{Collider, ColliderShape, Spring, SpringJoint, SwingLimit, limits, unit_rotation},
};
use glam::{Affine3A, Quat, Vec2, Vec3};
use rustc_hash::FxHashMap;
use serde_json::Value;
use std::{collections::BTreeSet, f32::consts::PI};

/// VRM 0.x swings a bone with no child as if it were this long.
const LEAF_LENGTH: f32 = 0.07;

/// What the reading of one spring's joints needs to know of the others.
struct Skeleton {
    rest: Vec<Affine3A>,
    /// The nodes that are joints already.
    taken: Vec<bool>,
}

impl Reader<'_> {
    pub(super) fn springs(&mut self) -> Result<()> {
        let json = &self.document.extensions["VRMC_springBone"];
        let springs = json["springs"].list();
        if springs.is_empty() {
            return Ok(());
        }
        limits::SPRING_JOINTS.check_sum(springs.iter().map(|spring| spring["joints"].list().len().max(2) - 1))?;
        limits::COLLIDERS.check(json["colliders"].list().len())?;
        let rest = self.model.rest_matrices();
        let mut skeleton = Skeleton { taken: vec![false; rest.len()], rest };
        for (index, spring) in springs.iter().enumerate() {
            let joints = match &spring["tree"] {
                Value::Null => self.chain(spring["joints"].list(), &mut skeleton),
                root => self.tree(root, spring, &mut skeleton),
            };
            let joints = self.keep(format_args!("spring {index}"), joints).unwrap_or_default();
            self.model.springs.push(Spring {
                joints,
                center: self.node(&spring["center"]).ok(),
                colliders: Vec::new(),
            });
        }

        // Which centres can be used depends on all the joints.
        let swings = self.model.swinging_nodes();
        let groups = self.collider_groups(json);
        for (spring, json) in self.model.springs.iter_mut().zip(springs) {
            let named: BTreeSet<usize> = json["colliderGroups"].list().iter().filter_map(Value::index).collect();
            let colliders: BTreeSet<_> = named.into_iter().filter_map(|group| groups.get(group)).flatten().collect();
            spring.colliders = colliders.into_iter().copied().collect();
            spring.center.take_if(|&mut center| swings[center]);
        }
        self.model.springs.retain(|spring| !spring.joints.is_empty());
        self.untangle_colliders();
        Ok(())
    }

    /// A spring waits for those that carry its colliders. So it cannot meet its own, nor those of one that waits too.
    fn untangle_colliders(&mut self) {
        let (model, swings) = (&*self.model, self.model.swinging_nodes());
        let mut springs = model.springs.clone();
        let owners =
            model.springs.iter().zip(0..).flat_map(|(spring, own)| spring.joints.iter().map(move |j| (j.node, own)));
        let owners: FxHashMap<usize, usize> = owners.collect();
        for (index, collider) in model.colliders.iter().enumerate() {
            let carriers =
                model.lineage(collider.node).take_while(|&node| swings[node]).filter_map(|node| owners.get(&node));
            BTreeSet::from_iter(carriers)
                .into_iter()
                .for_each(|&own| springs[own].colliders.retain(|&other| other != index));
        }
        let waits = |spring: &&Spring| spring.colliders.iter().any(|&index| swings[model.colliders[index].node]);
        let is_late =
            model.hanging(springs.iter().filter(waits).flat_map(|spring| &spring.joints).map(|joint| joint.node));
        springs.iter_mut().for_each(|spring| spring.colliders.retain(|&index| !is_late[model.colliders[index].node]));
        if springs != model.springs {
            self.model.warnings.push(
                "a spring does not meet a collider that it swings itself, or whose spring waits for another".into(),
            );
        }
        self.model.springs = springs;
    }

    /// Each joint swings toward the next; the last is only a tail.
    fn chain(&self, joints: &[Value], skeleton: &mut Skeleton) -> Result<Vec<SpringJoint>> {
        let mut chain = Vec::new();
        for pair in joints.windows(2) {
            let (node, tail) = (self.node(&pair[0]["node"])?, self.node(&pair[1]["node"])?);
            ensure!(
                self.model.lineage(tail).skip(1).any(|ancestor| ancestor == node),
                "a joint does not hang from the one before"
            );
            ensure!(!skeleton.taken[node], "node {:?} is in another spring too", self.model.nodes[node].name);
            chain.extend(skeleton.joint(node, skeleton.position(tail), &pair[0]));
        }
        chain.iter().for_each(|joint| skeleton.taken[joint.node] = true);
        Ok(chain)
    }

    /// Every node from `root` down swings toward its first child. Trees may overlap, and the first counts.
    fn tree(&self, root: &Value, settings: &Value, skeleton: &mut Skeleton) -> Result<Vec<SpringJoint>> {
        self.node(root)?;
        let mut pending = Vec::from_iter(root.index());
        let mut joints = Vec::new();
        while let Some(index) = pending.pop() {
            let node = self.hierarchy.node(index)?;
            if std::mem::replace(&mut skeleton.taken[node], true) {
                continue;
            }
            let children = self.document.nodes[index].children.as_deref().unwrap_or_default();
            let here = skeleton.position(node);
            let tail = match (children.first(), self.model.nodes[node].parent) {
                (Some(child), _) => skeleton.position(self.hierarchy.node(child.value())?),
                (None, Some(parent)) => here + LEAF_LENGTH * (here - skeleton.position(parent)).normalize_or_zero(),
                (None, None) => here,
            };
            joints.extend(skeleton.joint(node, tail, settings));
            pending.extend(children.iter().rev().map(|child| child.value()));
        }
        Ok(joints)
    }

    /// Fills in the model's colliders, and returns their indices by group.
    fn collider_groups(&mut self, json: &Value) -> Vec<BTreeSet<usize>> {
        let mut numbers = Vec::new();
        for (index, json) in json["colliders"].list().iter().enumerate() {
            let collider = self.node(&json["node"]).and_then(|node| {
                let extended = shape(&json["extensions"]["VRMC_springBone_extended_collider"]["shape"]);
                let shape = extended.or(shape(&json["shape"])).ok_or_else(|| Fault("it has no shape".into()))?;
                Ok(Collider { node, shape })
            });
            let collider = self.keep(format_args!("collider {index}"), collider);
            numbers.push(collider.map(|_| self.model.colliders.len()));
            self.model.colliders.extend(collider);
        }
        let members =
            |group: &Value| group["colliders"].list().iter().filter_map(|c| *numbers.get(c.index()?)?).collect();
        json["colliderGroups"].list().iter().take(limits::COLLIDERS.max).map(members).collect()
    }
}

impl Skeleton {
    fn position(&self, node: usize) -> Vec3 {
        self.rest[node].translation.into()
    }

    /// `None` for a bone of no length, which cannot swing. `tail` is in the model's space.
    fn joint(&self, node: usize, tail: Vec3, json: &Value) -> Option<SpringJoint> {
        let tail = self.rest[node].inverse().transform_vector3(tail - self.position(node));
        let down = json["gravityDir"].numbers().map_or(Vec3::NEG_Y, Vec3::from).normalize_or_zero();
        (tail.length() > 1e-6 && tail.length().is_finite()).then(|| SpringJoint {
            limit: limit(&json["extensions"]["VRMC_springBone_limit"]["limit"], tail.normalize()),
            node,
            tail,
            hit_radius: json["hitRadius"].number_or(0.0).max(0.0),
            stiffness: json["stiffness"].number_or(1.0).max(0.0),
            gravity: down * json["gravityPower"].number_or(0.0),
            drag: json["dragForce"].number_or(0.5).clamp(0.0, 1.0),
        })
    }
}

/// A cone is held to its angle about two axes. `along` is the bone's direction, in its own space.
fn limit(limits: &Value, along: Vec3) -> Option<SwingLimit> {
    let kind = ["cone", "hinge", "spherical"].into_iter().find(|&kind| limits[kind].is_object())?;
    let json = &limits[kind];
    let angle = |names: &[&str]| names.iter().find_map(|&name| json[name].number()).unwrap_or(PI).clamp(0.0, PI);
    let ranges = match kind {
        "cone" => Vec2::splat(angle(&["angle"])),
        "hinge" => Vec2::X * angle(&["angle"]),
        // Earlier drafts have the Greek names.
        _ => Vec2::new(angle(&["pitch", "phi"]), angle(&["yaw", "theta"])),
    };
    // A bone along -Y could be reached by a half turn about any axis, and the usual one keeps X.
    let to_bone =
        if along.y < -0.999_999 { Quat::from_rotation_x(PI) } else { Quat::from_rotation_arc(Vec3::Y, along) };
    let rotation = to_bone * json["rotation"].numbers().map_or(Quat::IDENTITY, unit_rotation);
    let to_middle = Quat::from_rotation_arc(along, rotation * Vec3::Y);
    let axis = (to_middle.inverse() * rotation * Vec3::X).reject_from_normalized(along).try_normalize()?;
    let middle = Vec2::from([axis, along.cross(axis)].map(|about| to_middle.to_scaled_axis().dot(about)));
    Some(SwingLimit { axis, min: middle - ranges, max: middle + ranges, half_width: 0.0 })
}

fn shape(shapes: &Value) -> Option<ColliderShape> {
    let kind = ["sphere", "capsule", "plane"].into_iter().find(|&kind| shapes[kind].is_object())?;
    let json = &shapes[kind];
    let vector = |name: &str, default| json[name].numbers().map_or(default, Vec3::from);
    let from = vector("offset", Vec3::ZERO);
    Some(match kind {
        "plane" => ColliderShape::Plane { point: from, normal: vector("normal", Vec3::Z).try_normalize()? },
        _ => ColliderShape::Capsule {
            from,
            to: if kind == "capsule" { vector("tail", Vec3::ZERO) } else { from },
            radius: json["radius"].number_or(0.0).max(0.0),
            inside: json["inside"] == true,
        },
    })
}
