//! What a literal of a model's piece gets from `..Default::default()`, so that the piece can gain fields.

use super::{
    Collider, ColliderShape, Constraint, ConstraintKind, GazeRange, Head, Humanoid, Image, Interpolation, Item, LookAt,
    MaterialMorph, MorphedProperty, Paint, Part, Shell, SpringJoint, SwingLimit, Target, Texture, Track,
};
use glam::{Vec2, Vec3, Vec4};
use std::{collections::BTreeMap, f32::consts::PI, sync::Arc};

impl Default for Track {
    fn default() -> Self {
        Self {
            target: Target::Translation(0),
            interpolation: Interpolation::Linear,
            times: Vec::new(),
            values: Vec::new(),
        }
    }
}

impl Default for Part {
    fn default() -> Self {
        Self { vertices: 0..0, triangles: 0..0, material: 0, item: None, shell: Shell::Open }
    }
}

impl Default for Item {
    fn default() -> Self {
        Self { name: String::new(), shown: true, shown_by: Vec::new() }
    }
}

impl Default for Paint {
    fn default() -> Self {
        Self { morph: 0, uv: Vec2::ZERO, factor: Vec4::ONE, color: Vec4::ZERO }
    }
}

impl Default for MaterialMorph {
    fn default() -> Self {
        Self { morph: 0, property: MorphedProperty::Texture, adds: true, value: Vec4::ZERO }
    }
}

impl Default for Texture {
    fn default() -> Self {
        Self::new(0)
    }
}

impl Default for Image {
    fn default() -> Self {
        Self { name: String::new(), width: 1, height: 1, rgba: Arc::new(vec![255; 4]) }
    }
}

impl Default for Constraint {
    fn default() -> Self {
        Self { node: 0, source: 0, kind: ConstraintKind::Rotation, weight: 1.0 }
    }
}

impl Default for SpringJoint {
    fn default() -> Self {
        Self { node: 0, tail: Vec3::Y, hit_radius: 0.0, stiffness: 1.0, gravity: Vec3::ZERO, drag: 0.5, limit: None }
    }
}

impl Default for SwingLimit {
    fn default() -> Self {
        Self { axis: Vec3::X, min: Vec2::splat(-PI), max: Vec2::splat(PI), half_width: 0.0 }
    }
}

impl Default for Collider {
    fn default() -> Self {
        Self { node: 0, shape: ColliderShape::Capsule { from: Vec3::ZERO, to: Vec3::ZERO, radius: 0.0, inside: false } }
    }
}

impl Default for GazeRange {
    fn default() -> Self {
        Self { input: 90.0, output: 10.0 }
    }
}

impl Default for LookAt {
    fn default() -> Self {
        Self {
            turns_bones: true,
            inward: GazeRange::default(),
            outward: GazeRange::default(),
            down: GazeRange::default(),
            up: GazeRange::default(),
        }
    }
}

impl Default for Humanoid {
    fn default() -> Self {
        Self { bones: BTreeMap::new(), forward: Vec3::Z }
    }
}

impl Default for Head {
    fn default() -> Self {
        Self { joint: 0, center: Vec3::ZERO, radius: 0.1, forward: Vec3::Z, up: Vec3::Y }
    }
}
