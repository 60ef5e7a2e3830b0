//! Which nodes are a humanoid's bones, by the names of VRM 1.0.

use glam::Vec3;
use std::{collections::BTreeMap, fmt, str::FromStr};

/// A skeleton that can play any other humanoid's motion.
#[derive(Clone, Debug, PartialEq)]
pub struct Humanoid {
    /// The index of each bone's node.
    pub bones: BTreeMap<Bone, usize>,
    /// The level unit direction that it faces at rest.
    pub forward: Vec3,
}

/// A side of the body, as its owner sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    /// Left, then right.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The direction to this side, for a figure that faces +Z.
    pub fn outward(self) -> Vec3 {
        if self == Self::Left { Vec3::X } else { Vec3::NEG_X }
    }
}

/// One of a hand's five.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Finger {
    Thumb,
    Index,
    Middle,
    Ring,
    Little,
}

impl Finger {
    /// From the thumb on.
    pub const ALL: [Self; 5] = [Self::Thumb, Self::Index, Self::Middle, Self::Ring, Self::Little];
}

/// A humanoid's bone. Parents sort before their children. As text it is its VRM 1.0 name, such as `leftUpperArm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Bone {
    Hips,
    Spine,
    Chest,
    UpperChest,
    Neck,
    Head,
    Jaw,
    Eye(Side),
    Shoulder(Side),
    UpperArm(Side),
    LowerArm(Side),
    Hand(Side),
    UpperLeg(Side),
    LowerLeg(Side),
    Foot(Side),
    Toes(Side),
    /// With its place in the finger, from 0 at the hand to 2.
    Finger(Side, Finger, u8),
}

impl Bone {
    /// How many there are.
    pub const COUNT: usize = 55;
    /// The bones of the back, from the lowest.
    pub const BACK: [Self; 3] = [Self::Spine, Self::Chest, Self::UpperChest];

    /// All of them, in order.
    pub fn all() -> impl Iterator<Item = Self> {
        use Bone::*;
        let paired = [Eye, Shoulder, UpperArm, LowerArm, Hand, UpperLeg, LowerLeg, Foot, Toes];
        let hand = |side| self::Finger::ALL.map(|finger| [0, 1, 2].map(|link| Finger(side, finger, link)));
        let middle = [Hips, Spine, Chest, UpperChest, Neck, Head, Jaw].into_iter();
        middle
            .chain(paired.into_iter().flat_map(|bone| Side::BOTH.map(bone)))
            .chain(Side::BOTH.into_iter().flat_map(hand).flatten())
    }

    /// Its place in [`Bone::all`].
    pub fn index(self) -> usize {
        let paired = |pair: usize, side: Side| 7 + 2 * pair + side as usize;
        match self {
            Self::Hips => 0,
            Self::Spine => 1,
            Self::Chest => 2,
            Self::UpperChest => 3,
            Self::Neck => 4,
            Self::Head => 5,
            Self::Jaw => 6,
            Self::Eye(side) => paired(0, side),
            Self::Shoulder(side) => paired(1, side),
            Self::UpperArm(side) => paired(2, side),
            Self::LowerArm(side) => paired(3, side),
            Self::Hand(side) => paired(4, side),
            Self::UpperLeg(side) => paired(5, side),
            Self::LowerLeg(side) => paired(6, side),
            Self::Foot(side) => paired(7, side),
            Self::Toes(side) => paired(8, side),
            Self::Finger(side, finger, link) => {
                25 + 15 * side as usize + 3 * finger as usize + usize::from(link.min(2))
            }
        }
    }

    /// The bones above it in a body that has them all, from its parent up.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |bone| bone.parent())
    }

    /// The bone that it hangs from in a body that has them all.
    pub fn parent(self) -> Option<Self> {
        Some(match self {
            Self::Hips => return None,
            Self::Spine | Self::UpperLeg(_) => Self::Hips,
            Self::Chest => Self::Spine,
            Self::UpperChest => Self::Chest,
            Self::Neck | Self::Shoulder(_) => Self::UpperChest,
            Self::Head => Self::Neck,
            Self::Jaw | Self::Eye(_) => Self::Head,
            Self::UpperArm(side) => Self::Shoulder(side),
            Self::LowerArm(side) => Self::UpperArm(side),
            Self::Hand(side) => Self::LowerArm(side),
            Self::LowerLeg(side) => Self::UpperLeg(side),
            Self::Foot(side) => Self::LowerLeg(side),
            Self::Toes(side) => Self::Foot(side),
            Self::Finger(side, _, 0) => Self::Hand(side),
            Self::Finger(side, finger, link) => Self::Finger(side, finger, link - 1),
        })
    }
}

impl fmt::Display for Bone {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut sided = |side, name: &str| write!(f, "{}{name}", if side == Side::Left { "left" } else { "right" });
        match *self {
            Self::Hips => f.write_str("hips"),
            Self::Spine => f.write_str("spine"),
            Self::Chest => f.write_str("chest"),
            Self::UpperChest => f.write_str("upperChest"),
            Self::Neck => f.write_str("neck"),
            Self::Head => f.write_str("head"),
            Self::Jaw => f.write_str("jaw"),
            Self::Eye(side) => sided(side, "Eye"),
            Self::Shoulder(side) => sided(side, "Shoulder"),
            Self::UpperArm(side) => sided(side, "UpperArm"),
            Self::LowerArm(side) => sided(side, "LowerArm"),
            Self::Hand(side) => sided(side, "Hand"),
            Self::UpperLeg(side) => sided(side, "UpperLeg"),
            Self::LowerLeg(side) => sided(side, "LowerLeg"),
            Self::Foot(side) => sided(side, "Foot"),
            Self::Toes(side) => sided(side, "Toes"),
            Self::Finger(side, finger, link) => {
                let links = match finger {
                    Finger::Thumb => ["Metacarpal", "Proximal", "Distal"],
                    _ => ["Proximal", "Intermediate", "Distal"],
                };
                sided(side, &format!("{finger:?}{}", links[usize::from(link.min(2))]))
            }
        }
    }
}

impl FromStr for Bone {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let names = || Self::all().map(|bone| (bone, bone.to_string()));
        names().find(|(_, known)| known.eq_ignore_ascii_case(name)).map(|(bone, _)| bone).ok_or_else(|| {
            let nearest = names().map(|(_, known)| known).min_by_key(|known| strsim::levenshtein(known, name));
            format!("{name:?} is no humanoid bone; the nearest is {}", nearest.unwrap_or_default())
        })
    }
}
