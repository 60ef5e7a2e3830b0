//! What each material is to a character.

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
