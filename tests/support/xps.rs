//! Writes any model in its rest pose as an XPS model, in every variant, with DDS textures.
#![allow(dead_code, reason = "each test binary uses a part")]

use bytemuck::{Pod, cast_slice};
use glam::{Affine3A, Vec3, Vec3A};
use inkhull::model::{Alpha, Image, Model, Part, Pose, Texture, Vertex, Wrap};
use std::{
    fmt::Display,
    fs,
    path::{Path, PathBuf},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Variant {
    Text,
    Headerless,
    /// A binary file with this major and minor version.
    Version(u16, u16),
}

pub const VARIANTS: [Variant; 6] = [
    Variant::Text,
    Variant::Headerless,
    Variant::Version(1, 12),
    Variant::Version(2, 12),
    Variant::Version(2, 15),
    Variant::Version(3, 15),
];

/// Writes the model and its textures into `folder`, and returns the model's path.
pub fn save(model: &Model, variant: Variant, folder: &Path) -> PathBuf {
    for (index, image) in model.images.iter().enumerate() {
        fs::write(folder.join(format!("texture{index}.dds")), dds(image)).unwrap();
    }
    let path = folder.join(match variant {
        Variant::Text => "generic_item.mesh.ascii",
        Variant::Headerless => "generic_item.mesh",
        Variant::Version(..) => "xps.xps",
    });
    fs::write(&path, encode(model, variant, "")).unwrap();
    path
}

/// The model's file. One with a header also stores `pose`.
pub fn encode(model: &Model, variant: Variant, pose: &str) -> Vec<u8> {
    let mut out = Writer { variant, bytes: Vec::new() };
    if let Variant::Version(major, minor) = variant {
        out.header([major, minor], pose);
    }
    let rest = model.node_matrices(None, 0.0, &Pose::new());
    out.count(model.nodes.len(), "bones");
    for (node, matrix) in model.nodes.iter().zip(&rest) {
        out.name(&node.name);
        out.numbers(&[node.parent.map_or(-1, |parent| parent as i16)]);
        out.numbers(&matrix.translation.to_array());
    }
    let joints: Vec<_> = model.joints.iter().map(|joint| rest[joint.node] * joint.node_from_bind).collect();
    let meshes: Vec<_> = model.parts.chunk_by(|a, b| (a.material, a.item) == (b.material, b.item)).collect();
    out.count(meshes.len(), "meshes");
    meshes.into_iter().for_each(|parts| out.mesh(model, parts, &joints));
    out.bytes
}

struct Writer {
    variant: Variant,
    bytes: Vec<u8>,
}

impl Writer {
    fn numbers<T: Pod + Display>(&mut self, numbers: &[T]) {
        if self.variant == Variant::Text {
            self.name(&numbers.iter().map(T::to_string).collect::<Vec<_>>().join(" "));
        } else {
            self.bytes.extend(cast_slice::<T, u8>(numbers));
        }
    }

    fn count(&mut self, count: usize, what: &str) {
        if self.variant == Variant::Text {
            self.name(&format!("{count} # {what}"))
        } else {
            self.numbers(&[count as u32])
        }
    }

    fn name(&mut self, name: &str) {
        if self.variant == Variant::Text {
            return self.bytes.extend([name, "\n"].concat().bytes());
        }
        let mut length = name.len();
        while length >= 0x80 {
            self.bytes.push(length as u8 | 0x80);
            length >>= 7;
        }
        self.bytes.push(length as u8);
        self.bytes.extend(name.bytes());
    }

    fn header(&mut self, version: [u16; 2], pose: &str) {
        self.numbers(&[323_232_u32]);
        self.numbers(&version);
        self.name("XNAaraL");
        // A hash, three items, padding, a pose, and flags.
        let mut settings: Vec<u8> = cast_slice(&[180, 3, 0, 2, 0, 0, 0, 1, pose.len() as u32, 0]).to_vec();
        settings.extend(pose.bytes());
        settings.resize(settings.len().next_multiple_of(4), 0);
        settings.extend(cast_slice::<u32, u8>(&[2, 2, 0, 0, 0, 1, 1]));
        self.count(settings.len() / 4, "words");
        ["secret machine", "secret user", "secret path"].into_iter().for_each(|name| self.name(name));
        self.bytes.extend(settings);
    }

    fn mesh(&mut self, model: &Model, parts: &[Part], joints: &[Affine3A]) {
        let (first, last) = (&parts[0], &parts[parts.len() - 1]);
        let material = &model.materials[first.material];
        let group = [[5, 7], [10, 21]][usize::from(material.unlit)][usize::from(material.alpha != Alpha::Opaque)];
        let item = first.item.map(|item| &model.items[item]);
        let item = item.map(|item| format!("{}{}.", if item.shown { '+' } else { '-' }, item.name));
        self.name(&format!("{group}_{}{}_0.1_0_0", item.unwrap_or_default(), material.name));
        self.count(1, "uv layers");
        self.count(material.base_texture.iter().len(), "textures");
        if let Some(texture) = material.base_texture {
            self.name(&format!(r"C:\Models\Textures\TEXTURE{}.DDS", texture.image));
            self.count(0, "uv layer index");
        }
        let vertices = &model.vertices[first.vertices.start as usize..last.vertices.end as usize];
        self.count(vertices.len(), "vertices");
        for vertex in vertices {
            let bound = || (0..4).map(|slot| (joints[usize::from(vertex.joints[slot])], vertex.weights[slot]));
            let position: Vec3 = bound().map(|(matrix, w)| w * matrix.transform_point3(vertex.position)).sum();
            let normal: Vec3A = bound().map(|(matrix, w)| w * matrix.transform_vector3a(vertex.normal.into())).sum();
            self.numbers(&position.to_array());
            self.numbers(&normal.normalize().to_array());
            let color = vertex.color * material.base_color;
            self.numbers(&[srgb(color.x), srgb(color.y), srgb(color.z), color.w].map(|c| (255.0 * c).round() as u8));
            self.numbers(&material.base_texture.map_or(vertex.uv[0].into(), |texture| repeating_uv(&texture, vertex)));
            if matches!(self.variant, Variant::Headerless | Variant::Version(1, _) | Variant::Version(2, ..=12)) {
                self.numbers(&[1.0_f32, 0.0, 0.0, 1.0]);
            }
            let weighty = vertex.weights.to_array().iter().filter(|&&weight| weight > 0.0).count();
            let count = if matches!(self.variant, Variant::Text | Variant::Version(3, _)) { weighty } else { 4 };
            if matches!(self.variant, Variant::Version(3, _)) {
                self.numbers(&[count as u16]);
            }
            self.numbers(&vertex.joints.map(|joint| model.joints[usize::from(joint)].node as i16)[..count]);
            self.numbers(&vertex.weights.to_array()[..count]);
        }
        let triangles = &model.triangles[first.triangles.start as usize..last.triangles.end as usize];
        self.count(triangles.len(), "faces");
        triangles.iter().for_each(|&[a, b, c]| self.numbers(&[a, c, b].map(|corner| corner - first.vertices.start)));
    }
}

/// XPS has no transforms and its samplers repeat, so other ways of lying are folded into the coordinates.
fn repeating_uv(texture: &Texture, vertex: &Vertex) -> [f32; 2] {
    let uv = texture.transform.transform_point2(vertex.uv[texture.uv_set]);
    [0, 1].map(|axis| match texture.sampler.wrap[axis] {
        Wrap::Repeat => uv[axis],
        Wrap::Mirror => (1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs()).clamp(0.005, 0.995),
        Wrap::Clamp => uv[axis].clamp(0.005, 0.995),
    })
}

fn srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// A DDS file. `format` is its pixel format: flags, four-character code, bits a texel, and four masks.
pub fn dds_file(width: u32, height: u32, format: [u32; 7], data: &[u8]) -> Vec<u8> {
    let mut header = [0; 31];
    header[..4].copy_from_slice(&[124, 0x1007, height, width]);
    header[18] = 32;
    header[19..26].copy_from_slice(&format);
    header[26] = 0x1000;
    [b"DDS ", cast_slice(&header), data].concat()
}

pub fn four_cc(code: &[u8; 4]) -> [u32; 7] {
    [4, u32::from_le_bytes(*code), 0, 0, 0, 0, 0]
}

/// BC3, with each texel taking the nearest level between its block's extremes.
pub fn dds(image: &Image) -> Vec<u8> {
    let mut data = Vec::new();
    for (top, left) in (0..image.height).step_by(4).flat_map(|y| (0..image.width).step_by(4).map(move |x| (y, x))) {
        let texels: [[u8; 4]; 16] = std::array::from_fn(|i| {
            let (x, y) = ((left + i as u32 % 4).min(image.width - 1), (top + i as u32 / 4).min(image.height - 1));
            image.rgba.as_chunks().0[(y * image.width + x) as usize]
        });
        // The codes for the levels from the first end to the second.
        let pack = |codes: &[u64], bits: usize, share: &dyn Fn([u8; 4]) -> f32| -> u64 {
            let code = |&texel| codes[(share(texel).clamp(0.0, 1.0) * (codes.len() - 1) as f32).round() as usize];
            texels.iter().map(code).enumerate().map(|(i, code)| code << (bits * i)).sum()
        };
        data.extend([255, 0]);
        data.extend(&pack(&[0, 2, 3, 4, 5, 6, 7, 1], 3, &|texel| 1.0 - f32::from(texel[3]) / 255.0).to_le_bytes()[..6]);
        let rgb = |texel: [u8; 4]| Vec3::from([0, 1, 2].map(|channel| f32::from(texel[channel])));
        let mut sorted = texels.map(rgb);
        sorted.sort_by(|a, b| b.element_sum().total_cmp(&a.element_sum()));
        let (light, dark) = (sorted[0], sorted[15]);
        for end in [light, dark].map(|end| (end / 255.0 * Vec3::new(31.0, 63.0, 31.0)).round().as_u16vec3()) {
            data.extend((end.x << 11 | end.y << 5 | end.z).to_le_bytes());
        }
        let share = |texel| (rgb(texel) - light).dot(dark - light) / light.distance_squared(dark).max(1.0);
        data.extend((pack(&[0, 2, 3, 1], 2, &share) as u32).to_le_bytes());
    }
    dds_file(image.width, image.height, four_cc(b"DXT5"), &data)
}
