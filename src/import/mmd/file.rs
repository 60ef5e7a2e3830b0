//! A PMX or PMD file as it is stored, but in metres and facing +Z. Its indices are not checked yet.

use super::bytes::{self, Bytes};
use crate::{
    import::error::Result,
    model::{
        Rigid,
        limits::{self, Limit},
    },
};
use glam::{Quat, Vec2, Vec3, Vec4};

pub(super) const BONES: Limit = Limit { max: 1 << 14, what: "bones" };
pub(super) const CORNERS: Limit = Limit { max: 3 * limits::TRIANGLES.max, what: "corners of triangles" };
pub(super) const IK_LINKS: Limit = Limit { max: 255, what: "links of an IK chain" };
pub(super) const DISPLAYED: Limit = Limit { max: 1 << 16, what: "entries of display groups" };
pub(super) const BODIES: Limit = Limit { max: 1 << 14, what: "rigid bodies" };
pub(super) const JOINTS: Limit = Limit { max: 1 << 16, what: "joints of rigid bodies" };

#[derive(Default)]
pub(super) struct File {
    pub vertices: Vec<Vertex>,
    /// Three for each triangle, clockwise.
    pub corners: Vec<u32>,
    pub textures: Vec<String>,
    pub materials: Vec<Material>,
    pub bones: Vec<Bone>,
    pub morphs: Vec<Morph>,
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
}

#[derive(Default)]
pub(super) struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: [Vec2; 2],
    pub weights: [(Option<u16>, f32); 4],
    pub sdef: Option<Sdef>,
    pub edge_scale: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Sdef {
    pub center: Vec3,
    /// Half of the way from the second bone's reference point to the first's.
    pub lever: Vec3,
}

/// Its colours are sRGB-encoded.
#[derive(Default)]
pub(super) struct Material {
    pub name: String,
    pub diffuse: Vec4,
    pub ambient: Vec3,
    pub specular: Vec3,
    pub specular_power: f32,
    pub two_sided: bool,
    pub edge_color: Vec4,
    /// Of its edge, unless that is switched off.
    pub edge_size: Option<f32>,
    pub texture: Option<usize>,
    pub sphere: Option<(usize, SphereMode)>,
    pub toon: Option<usize>,
    pub corners: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SphereMode {
    Multiply,
    Add,
    /// No sphere, but a second texture on the second set of coordinates.
    Layer,
}

#[derive(Clone, Default)]
pub(super) struct Bone {
    pub name: String,
    pub position: Vec3,
    pub parent: Option<usize>,
    /// Bones are posed by whether they come after physics, then by their layer, and then in the file's order.
    pub rank: (bool, i32),
    pub append: Option<Append>,
    pub fixed_axis: Option<Vec3>,
    pub iks: Vec<Ik>,
}

#[derive(Clone, Copy)]
pub(super) struct Append {
    pub source: usize,
    pub ratio: f32,
    pub turns: bool,
    pub shifts: bool,
    pub in_model: bool,
}

impl Append {
    pub fn rotation(source: usize, ratio: f32) -> Self {
        Self { source, ratio, turns: true, shifts: false, in_model: false }
    }
}

#[derive(Clone)]
pub(super) struct Ik {
    pub end: usize,
    pub loops: u32,
    pub step: f32,
    /// Bones, with the two ends of their ranges of angles.
    pub links: Vec<(usize, Option<[Vec3; 2]>)>,
}

/// The range of a knee, where a file gives none.
pub(super) const KNEE: [Vec3; 2] =
    [Vec3::new(0.5_f32.to_radians(), 0.0, 0.0), Vec3::new(std::f32::consts::PI, 0.0, 0.0)];

#[derive(Default)]
pub(super) struct Morph {
    pub name: String,
    /// Other morphs, with their weights.
    pub members: Vec<(usize, f32)>,
    pub vertices: Vec<(usize, Vec3)>,
    pub bones: Vec<(usize, Rigid)>,
    pub uvs: Vec<(usize, Vec2)>,
    /// None stands for every material.
    pub materials: Vec<(Option<usize>, Tint)>,
}

/// What a morph at full weight does to a material.
#[derive(Clone, Copy)]
pub(super) struct Tint {
    /// Or else it multiplies.
    pub adds: bool,
    pub diffuse: Vec4,
    pub ambient: Vec3,
    /// With its power.
    pub specular: Vec4,
    pub edge_color: Vec4,
    pub edge_size: f32,
    pub texture: Vec4,
    pub sphere: Vec4,
    pub toon: Vec4,
}

pub(super) struct Body {
    pub bone: Option<usize>,
    pub group: u8,
    /// A bit for each group that it collides with.
    pub mask: u16,
    pub shape: Shape,
    pub position: Vec3,
    pub rotation: Quat,
    /// The share of its speed that it loses in a second.
    pub damping: f32,
    pub is_simulated: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    /// Along Y. A sphere has no length.
    Capsule {
        radius: f32,
        length: f32,
    },
    Box {
        half_size: Vec3,
    },
}

impl Body {
    /// Both formats store the same after its bone. Editors leave numbers that are not finite in some.
    pub fn read(bytes: &mut Bytes, bone: Option<usize>) -> Result<Self> {
        let (group, mask, shape): (u8, u16, u8) = (bytes.get()?, bytes.get()?, bytes.get()?);
        let [size, position, angles]: [[f32; 3]; 3] = bytes.get()?;
        let ([_mass, linear, angular, _bounce, _friction], mode): ([f32; 5], u8) = (bytes.get()?, bytes.get()?);
        let is_sound = [size, position, angles].as_flattened().iter().all(|number| number.abs() < 1e6);
        let size = bytes::point(size).abs();
        Ok(Self {
            bone: bone.filter(|_| is_sound),
            group,
            mask,
            shape: match shape {
                1 => Shape::Box { half_size: size },
                _ => Shape::Capsule { radius: size.x, length: if shape == 2 { size.y } else { 0.0 } },
            },
            position: bytes::point(position),
            rotation: bytes::from_angles(bytes::angles(angles)),
            damping: linear.max(angular),
            is_simulated: mode != 0,
        })
    }
}

pub(super) struct Joint {
    pub bodies: [Option<usize>; 2],
    pub rotation: Quat,
    /// The least and the greatest angles of the first body on the second. Where they cross, the axis is free.
    pub angles: [Vec3; 2],
    /// How hard it pulls back about each axis.
    pub springs: Vec3,
}

impl Joint {
    /// Both formats store the same after its bodies.
    pub fn read(bytes: &mut Bytes, bodies: [Option<usize>; 2]) -> Result<Self> {
        let numbers: [[f32; 3]; 8] = bytes.get()?;
        let [_, rotation, _, _, min, max, _, springs] = numbers;
        let is_sound = numbers.as_flattened().iter().all(|number| number.is_finite());
        let [min, max] = [min, max].map(bytes::angles);
        Ok(Self {
            bodies: bodies.map(|body| body.filter(|_| is_sound)),
            rotation: bytes::from_angles(bytes::angles(rotation)),
            angles: [max.with_z(min.z), min.with_z(max.z)],
            springs: springs.into(),
        })
    }
}

/// The file name of one of the ten toon ramps that come with MMD.
pub(super) fn shared_toon(index: u8) -> String {
    format!("toon{:02}.bmp", u32::from(index) + 1)
}

impl File {
    /// A morph's members and the morph itself, with their weights. A group in a group does nothing.
    pub fn parts_of(&self, morph: usize) -> impl Iterator<Item = (&Morph, f32)> {
        let members = self.morphs[morph].members.iter();
        let members = members.filter_map(|&(member, weight)| Some((self.morphs.get(member)?, weight)));
        members.chain([(&self.morphs[morph], 1.0)])
    }

    /// The index of a texture, which is added if it is new.
    pub fn texture(&mut self, path: &str) -> usize {
        self.textures.iter().position(|known| known == path).unwrap_or_else(|| {
            self.textures.push(path.into());
            self.textures.len() - 1
        })
    }
}
