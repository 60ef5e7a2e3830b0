//! The bones, and how far each one pulls on a point.

use crate::model::{Node, Transform};
use glam::{Vec3, vec3};
use std::sync::LazyLock;

/// The tail's curve, from its root to the tip of the brush.
pub const TAIL: [Vec3; 6] = [
    vec3(0.0, 0.45, -0.14),
    vec3(0.12, 0.36, -0.31),
    vec3(0.32, 0.34, -0.40),
    vec3(0.50, 0.43, -0.41),
    vec3(0.60, 0.59, -0.39),
    vec3(0.68, 0.98, -0.36),
];

/// A bone in the rest pose, in the model's space.
pub struct Bone {
    pub name: String,
    parent: String,
    pub from: Vec3,
    to: Vec3,
}

/// Parents come first.
pub static BONES: LazyLock<Vec<Bone>> = LazyLock::new(|| {
    let up = |y| vec3(0.0, y, 0.0);
    let bone = |name: &str, parent: &str, from, to| Bone { name: name.into(), parent: parent.into(), from, to };
    let mut bones = vec![
        bone("hips", "", up(0.44), up(0.52)),
        bone("spine", "hips", up(0.52), up(0.63)),
        bone("chest", "spine", up(0.63), up(0.77)),
        bone("neck", "chest", up(0.77), up(0.84)),
        bone("head", "neck", up(0.84), up(1.45)),
        bone("cap", "head", vec3(0.03, 1.52, 0.02), vec3(0.06, 1.7, 0.02)),
        bone("scarf", "chest", vec3(0.0, 0.73, 0.21), vec3(0.0, 0.6, 0.26)),
    ];
    for (side, sign) in [("left", 1.0), ("right", -1.0)] {
        let limbs = [
            ("Shoulder", "chest", vec3(0.06, 0.70, 0.0), vec3(0.18, 0.70, 0.0)),
            ("UpperArm", "Shoulder", vec3(0.18, 0.70, 0.0), vec3(0.35, 0.70, 0.0)),
            ("LowerArm", "UpperArm", vec3(0.35, 0.70, 0.0), vec3(0.48, 0.70, 0.0)),
            ("Hand", "LowerArm", vec3(0.48, 0.70, 0.0), vec3(0.60, 0.70, 0.0)),
            ("UpperLeg", "hips", vec3(0.115, 0.40, 0.0), vec3(0.115, 0.25, 0.0)),
            ("LowerLeg", "UpperLeg", vec3(0.115, 0.25, 0.0), vec3(0.115, 0.10, 0.0)),
            ("Foot", "LowerLeg", vec3(0.115, 0.10, 0.0), vec3(0.115, 0.04, 0.14)),
            ("Ear", "head", vec3(0.30, 1.46, 0.0), vec3(0.42, 1.72, 0.0)),
        ];
        for (name, parent, from, to) in limbs {
            let is_limb = parent.starts_with(char::is_uppercase);
            let parent = if is_limb { format!("{side}{parent}") } else { parent.into() };
            let mirror = vec3(sign, 1.0, 1.0);
            bones.push(bone(&format!("{side}{name}"), &parent, from * mirror, to * mirror));
        }
    }
    for (link, ends) in TAIL.windows(2).enumerate() {
        let parent = if link == 0 { "hips".into() } else { format!("tail{link}") };
        bones.push(bone(&format!("tail{}", link + 1), &parent, ends[0], ends[1]));
    }
    bones
});

pub fn index(name: &str) -> usize {
    BONES.iter().position(|bone| bone.name == name).expect("the mascot names only its own bones")
}

pub fn nodes() -> Vec<Node> {
    let node = |bone: &Bone| {
        let parent = BONES.iter().position(|other| other.name == bone.parent);
        let translation = bone.from - parent.map_or(Vec3::ZERO, |parent| BONES[parent].from);
        Node { name: bone.name.clone(), parent, rest: Transform { translation, ..Transform::IDENTITY }, hidden: false }
    };
    BONES.iter().map(node).collect()
}

/// Which bones move a piece.
pub struct Binding {
    bones: Vec<usize>,
}

impl Binding {
    /// The bones whose names hold one of these words.
    pub fn to(words: &[&str]) -> Self {
        Self { bones: (0..BONES.len()).filter(|&i| words.iter().any(|word| BONES[i].name.contains(word))).collect() }
    }

    /// The four bones that pull hardest on `point`, and their weights.
    pub fn weights(&self, point: Vec3) -> ([u8; 4], [f32; 4]) {
        /// A bone that is this much further away pulls 1/e as hard.
        const FALL_OFF: f32 = 0.025;
        let pull = |&index: &usize| {
            let Bone { name, from, to, .. } = &BONES[index];
            // Skull and belly are thick, or ears and arms would drag their skin along.
            let thickness = match name.as_str() {
                "head" => 0.25,
                "hips" | "spine" => 0.08,
                "chest" => 0.05,
                _ => 0.0,
            };
            let nearest = from.lerp(*to, super::field::along(point, *from, *to));
            (index as u8, ((thickness - point.distance(nearest)) / FALL_OFF).exp())
        };
        let mut pulls: Vec<(u8, f32)> = self.bones.iter().map(pull).collect();
        pulls.sort_by(|a, b| b.1.total_cmp(&a.1));
        pulls.resize(5, (0, 0.0));
        // Less the fifth pull, a bone's weight is zero as it drops out of the four, so the skin has no creases.
        let weights = glam::Vec4::from_array(std::array::from_fn(|i| pulls[i].1 - pulls[4].1));
        let weights = (weights / weights.element_sum()).to_array();
        (std::array::from_fn(|i| if weights[i] > 0.0 { pulls[i].0 } else { 0 }), weights)
    }
}
