//! What each material is to a character, and where its head is.

use glam::Vec3;

/// What a material is to a character, which a style can shade in a way of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Role {
    /// The skin of the head, with the inside of the mouth and layers of blush.
    Face,
    /// Whites, irises and highlights.
    Eyes,
    /// Brows, lashes and eye lines.
    Brows,
    /// The hair of the head.
    Hair,
    /// The skin of the body.
    Skin,
    /// Everything else.
    #[default]
    Cloth,
}

impl Role {
    /// Every role, in the order of their numbers.
    pub const ALL: [Self; 6] = [Self::Face, Self::Eyes, Self::Brows, Self::Hair, Self::Skin, Self::Cloth];

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        ["face", "eyes", "brows", "hair", "skin", "cloth"][self as usize]
    }
}

/// The head of a character with a face, in the bind space of its joint, which is that of the face's vertices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Head {
    /// Index of the joint that carries the face.
    pub joint: usize,
    /// The middle of a ball about as large as the skull, without hair and ears.
    pub center: Vec3,
    /// That ball's radius, above 0.
    pub radius: f32,
    /// The unit direction in which the face looks.
    pub forward: Vec3,
    /// The unit direction from its chin to its brow.
    pub up: Vec3,
}

impl Head {
    pub(crate) fn is_valid(&self) -> bool {
        let has_size = self.radius > 0.0 && self.radius.is_finite();
        has_size && self.center.is_finite() && self.forward.is_normalized() && self.up.is_normalized()
    }
}
