//! What VRM adds to a model, in its 1.0 form.

use super::{Expression, LookAt};
use glam::{Vec2, Vec3};
use std::collections::BTreeMap;

/// An avatar's credits, body map and face.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Avatar {
    /// Its title.
    pub title: String,
    /// Who made it.
    pub authors: Vec<String>,
    /// The name or address of its licence.
    pub licence: String,
    /// Node indices by VRM 1.0 bone name, as the file gives them. Motions go by [`super::Model::humanoid`].
    pub humanoid: BTreeMap<String, usize>,
    /// Its faces.
    pub expressions: Vec<Expression>,
    /// How its eyes move.
    pub look_at: Option<LookAt>,
}

/// A node whose rotation follows another node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constraint {
    /// Index of the node that is turned.
    pub node: usize,
    /// Index of the node that it follows, which does not in turn depend on it.
    pub source: usize,
    /// How it follows.
    pub kind: ConstraintKind,
    /// How far it follows, from -1 to 1.
    pub weight: f32,
}

/// How one node follows another. Axes are unit vectors in the turned node's own space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConstraintKind {
    /// It turns as the source has turned from rest.
    Rotation,
    /// It takes only the source's twist about this axis.
    Roll(Vec3),
    /// It points this axis at the source.
    Aim(Vec3),
}

/// Joints that swing, and what they collide with.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spring {
    /// Its joints. A node is a joint of one spring at most.
    pub joints: Vec<SpringJoint>,
    /// Indices of its colliders. They may hang from other springs, unless those wait for this one in turn.
    pub colliders: Vec<usize>,
    /// A node whose own motion does not swing it; it hangs from no joint of any spring.
    pub center: Option<usize>,
}

/// A node that swings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpringJoint {
    /// Index of the node.
    pub node: usize,
    /// The end of its bone, in its own space; never zero.
    pub tail: Vec3,
    /// The radius of the ball at the tail.
    pub hit_radius: f32,
    /// The pull back toward the animated direction.
    pub stiffness: f32,
    /// Gravity's direction times its power.
    pub gravity: Vec3,
    /// The share of its speed lost in each step, from 0 to 1.
    pub drag: f32,
    /// How far it may swing.
    pub limit: Option<SwingLimit>,
}

/// The angles that a spring joint keeps to, also against its colliders.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SwingLimit {
    /// A unit vector in the node's space, at right angles to its tail.
    pub axis: Vec3,
    /// The least turns in radians: about the axis, and about the tail's direction crossed with the axis.
    pub min: Vec2,
    /// The greatest.
    pub max: Vec2,
    /// Above 0 for a panel of cloth, whose tail reaches this far along the axis to either side. Its colliders
    /// lie under it, and can only lift it, by a positive turn about the axis.
    pub half_width: f32,
}

/// A shape that springs collide with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collider {
    /// Index of the node that carries it.
    pub node: usize,
    /// Its shape, in that node's space.
    pub shape: ColliderShape,
}

/// The shape of a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColliderShape {
    /// All points within `radius` of a line segment; a sphere when both ends are equal.
    Capsule {
        /// One end.
        from: Vec3,
        /// The other end.
        to: Vec3,
        /// Its radius.
        radius: f32,
        /// Whether it keeps springs in, not out.
        inside: bool,
    },
    /// Everything behind a plane.
    Plane {
        /// A point on it.
        point: Vec3,
        /// The unit direction to the free side.
        normal: Vec3,
    },
}
