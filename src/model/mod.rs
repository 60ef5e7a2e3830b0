//! A character as plain data: triangles, materials, a skeleton and its clips.
//!
//! Importers fill a [`Model`] in, and [`Model::check`] holds it to the rules that the shaders rely on.

mod animation;
mod avatar;
mod check;
pub(crate) mod color;
mod controls;
mod defaults;
mod face;
mod hinge;
mod humanoid;
mod ik;
mod in_between;
pub mod limits;
mod linkage;
mod material;
mod material_morphs;
mod mesh;
mod mixing;
mod order;
mod posing;
mod role;
mod skeleton;
mod skin;
mod visibility;

pub(crate) use animation::padded;
pub use animation::{Clip, Interpolation, Target, Track};
pub use avatar::{Avatar, Collider, ColliderShape, Constraint, ConstraintKind, Spring, SpringJoint, SwingLimit};
pub use check::InvalidModel;
pub use controls::{Appearance, Controls};
pub use face::{Expression, GazeRange, LookAt, Override};
pub(crate) use hinge::{Hinge, aim, fold, spin};
pub use humanoid::{Bone, Finger, Humanoid, Side};
pub(crate) use ik::{Ik, Limits, Link};
pub use in_between::InBetween;
pub use linkage::Linkage;
pub(crate) use linkage::{Append, Blend, BoneMorph, Posing, Rigid, Rule};
pub use material::{Alpha, Image, MToon, MToonOutline, Material, Minify, MmdLook, Sampler, Texture, Wrap};
pub use material_morphs::{MaterialMorph, MaterialMorphs, MorphedProperty};
pub use mesh::{Bounds, Item, Morph, MorphDelta, Paint, Part, Shell, Vertex};
pub use posing::Poser;
pub use role::{Head, Role};
#[cfg(feature = "cli")]
pub(crate) use skeleton::to_degrees;
pub use skeleton::{Joint, Node, Pose, Transform};
pub(crate) use skeleton::{facing, from_degrees, rotation_of, unit_rotation};
pub use skin::ExtraWeights;
pub(crate) use skin::Skin;

/// One character, or any other thing made of triangles.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// What to call it in titles and reports.
    pub name: String,
    /// The vertices of all parts, each part's in one run.
    pub vertices: Vec<Vertex>,
    /// By vertex, the joints beyond its four. Vertices past its end have none, so for most models it is empty.
    pub extra_weights: Vec<ExtraWeights>,
    /// By vertex, whether it belongs to a floor, a sky or other scenery that was saved with the figure. Vertices past its
    /// end do not, so for most models it is empty.
    pub scenery: Vec<bool>,
    /// The size of the figure whose lines it has, in its own units. With none that is its own size.
    pub line_size: Option<f32>,
    /// Indices into `vertices`, counter-clockwise seen from outside in the rest pose.
    pub triangles: Vec<[u32; 3]>,
    /// Runs of vertices and triangles, in order, which together cover both lists.
    pub parts: Vec<Part>,
    /// What the parts are made of.
    pub materials: Vec<Material>,
    /// The pictures that materials use.
    pub images: Vec<Image>,
    /// The hierarchy, parents before children.
    pub nodes: Vec<Node>,
    /// What vertices are bound to. A rigid mesh has one joint, whose bind matrix is the identity.
    pub joints: Vec<Joint>,
    /// Blend shapes.
    pub morphs: Vec<Morph>,
    /// What morphs do to texture coordinates and colours: a list for each set of vertices that they change alike.
    pub paints: Vec<Vec<Paint>>,
    /// Motions.
    pub clips: Vec<Clip>,
    /// Optional things to wear or hold.
    pub items: Vec<Item>,
    /// A pose stored in the file, which applies until another is given.
    pub pose: Option<Pose>,
    /// Nodes that follow other nodes, at most one for a node.
    pub constraints: Vec<Constraint>,
    /// What follows from what among the bones of a MikuMikuDance model.
    pub linkage: Option<std::sync::Arc<Linkage>>,
    /// Chains that swing.
    pub springs: Vec<Spring>,
    /// Shapes that the springs stay out of.
    pub colliders: Vec<Collider>,
    /// Its body, if it has a human one.
    pub humanoid: Option<Humanoid>,
    /// Its head, if it has a face.
    pub head: Option<Head>,
    /// What a VRM file adds.
    pub avatar: Option<Avatar>,
    /// The file that it was read from, and then the other files that were read for it.
    pub sources: Vec<std::path::PathBuf>,
    /// The files that it or its motions name, whether they were read or not.
    pub named_files: Vec<std::path::PathBuf>,
    /// What was left out or repaired on loading.
    pub warnings: Vec<String>,
    #[doc(hidden)]
    pub _open: crate::open::Open,
}

impl Model {
    /// Whether a vertex is no part of the figure.
    pub fn is_scenery(&self, vertex: u32) -> bool {
        self.scenery.get(vertex as usize) == Some(&true)
    }

    /// Every file that belongs to it, and that no output may replace.
    pub fn files(&self) -> impl Iterator<Item = &std::path::PathBuf> {
        self.sources.iter().chain(&self.named_files)
    }
}
