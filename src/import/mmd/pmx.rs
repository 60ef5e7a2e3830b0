//! PMX 2.0 and 2.1.

use super::{
    bytes::{self, Bytes},
    file::{self, Append, Body, Bone, File, Ik, Joint, Material, Morph, Sdef, SphereMode, Tint, Vertex},
};
use crate::{
    import::error::{At, Fault, Result, ensure},
    model::{
        Rigid,
        limits::{self, Limit},
    },
};
use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use glam::{Vec2, Vec3, Vec4};

const TEXTURES: Limit = Limit { max: 1 << 14, what: "textures" };

pub(super) fn read(bytes: &[u8]) -> Result<File> {
    let bytes = &mut Bytes::new(bytes);
    let layout = Layout::read(bytes).at("its header")?;
    let mut file = File {
        vertices: bytes.list::<u32, _>("vertex", limits::VERTICES, |bytes| layout.vertex(bytes))?,
        corners: bytes.list::<u32, _>("corner", file::CORNERS, |bytes| layout.vertex_index(bytes))?,
        textures: bytes.list::<u32, _>("texture", TEXTURES, |bytes| layout.text(bytes))?,
        ..File::default()
    };
    let stored = file.textures.len();
    file.materials =
        bytes.list::<u32, _>("material", limits::MATERIALS, |bytes| layout.material(bytes, &mut file, stored))?;
    file.bones = bytes.list::<u32, _>("bone", file::BONES, |bytes| layout.bone(bytes))?;
    file.morphs = bytes.later_list::<u32, _>("morph", limits::MORPHS, |bytes| layout.morph(bytes))?;
    bytes.later_list::<u32, _>("display group", file::DISPLAYED, |bytes| layout.skip_display_group(bytes))?;
    file.bodies = bytes.later_list::<u32, _>("rigid body", file::BODIES, |bytes| {
        let (_, bone) = (layout.name(bytes)?, index(bytes, layout.bone)?);
        Body::read(bytes, bone)
    })?;
    file.joints = bytes.later_list::<u32, _>("joint", file::JOINTS, |bytes| {
        let (_, _kind): (_, u8) = (layout.name(bytes)?, bytes.get()?);
        let bodies = [index(bytes, layout.body)?, index(bytes, layout.body)?];
        Joint::read(bytes, bodies)
    })?;
    Ok(file)
}

/// What the header says about the rest: its text, and how many bytes each kind of index has.
struct Layout {
    encoding: &'static Encoding,
    extra_uvs: usize,
    vertex: u8,
    texture: u8,
    material: u8,
    bone: u8,
    morph: u8,
    body: u8,
}

/// A negative one means none.
fn index(bytes: &mut Bytes, width: u8) -> Result<Option<usize>> {
    let index: i32 = match width {
        1 => bytes.get::<i8>()?.into(),
        2 => bytes.get::<i16>()?.into(),
        _ => bytes.get()?,
    };
    Ok(index.try_into().ok())
}

impl Layout {
    fn read(bytes: &mut Bytes) -> Result<Self> {
        let (_, version, count): ([u8; 4], f32, u8) = (bytes.get()?, bytes.get()?, bytes.get()?);
        ensure!((1.99..2.11).contains(&version), "it is PMX {version}, and only 2.0 and 2.1 are known");
        let settings: [u8; 8] = Bytes::new(bytes.take(count.into())?).get()?;
        let [encoding, extra_uvs, vertex, texture, material, bone, morph, body] = settings;
        ensure!(encoding <= 1, "the text encoding {encoding} is unknown");
        ensure!(extra_uvs <= 4, "{extra_uvs} extra sets of texture coordinates are more than 4");
        ensure!(settings[2..].iter().all(|width| [1, 2, 4].contains(width)), "an index is not 1, 2 or 4 bytes wide");
        let (encoding, extra_uvs) = (if encoding == 0 { UTF_16LE } else { UTF_8 }, extra_uvs.into());
        let layout = Self { encoding, extra_uvs, vertex, texture, material, bone, morph, body };
        // Its title, and its comments.
        layout.name(bytes)?;
        layout.name(bytes)?;
        Ok(layout)
    }

    fn text(&self, bytes: &mut Bytes) -> Result<String> {
        let length: u32 = bytes.get()?;
        Ok(self.encoding.decode_without_bom_handling(bytes.take(length as usize)?).0.trim_end_matches('\0').into())
    }

    /// The Japanese one of a pair, which motions go by.
    fn name(&self, bytes: &mut Bytes) -> Result<String> {
        let (japanese, english) = (self.text(bytes)?, self.text(bytes)?);
        Ok(if japanese.is_empty() { english } else { japanese })
    }

    fn vertex_index(&self, bytes: &mut Bytes) -> Result<u32> {
        match self.vertex {
            1 => bytes.get::<u8>().map(u32::from),
            2 => bytes.get::<u16>().map(u32::from),
            _ => bytes.get(),
        }
    }

    fn vertex(&self, bytes: &mut Bytes) -> Result<Vertex> {
        let (position, normal, uv) = (bytes.get().map(bytes::point)?, bytes.get().map(bytes::direction)?, bytes.get()?);
        let second = Bytes::new(bytes.take(16 * self.extra_uvs)?).get::<Vec2>().unwrap_or(uv);
        let mut vertex = Vertex { position, normal, uv: [uv, second], ..Vertex::default() };
        let kind: u8 = bytes.get()?;
        let count = [1, 2, 4, 2, 4].get(usize::from(kind));
        let count = *count.ok_or_else(|| Fault(format!("its kind of weights, {kind}, is unknown")))?;
        for (bone, _) in &mut vertex.weights[..count] {
            *bone = index(bytes, self.bone)?.map(|bone| bone.try_into().unwrap_or(u16::MAX));
        }
        let weights = match count {
            1 => [1.0, 0.0, 0.0, 0.0],
            2 => bytes.get().map(|first: f32| [first, 1.0 - first, 0.0, 0.0])?,
            _ => bytes.get()?,
        };
        vertex.weights.iter_mut().zip(weights).for_each(|((_, own), weight)| *own = weight);
        if kind == 3 {
            let [center, first, second] = bytes.get::<[[f32; 3]; 3]>()?.map(bytes::point);
            vertex.sdef = (center + first + second).is_finite().then(|| Sdef { center, lever: (first - second) / 2.0 });
        }
        Ok(Vertex { edge_scale: bytes.get()?, ..vertex })
    }

    /// The file itself has the first `stored` of its textures.
    fn material(&self, bytes: &mut Bytes, file: &mut File, stored: usize) -> Result<Material> {
        let texture = |bytes: &mut Bytes| Ok::<_, Fault>(index(bytes, self.texture)?.filter(|&index| index < stored));
        let (name, diffuse) = (self.name(bytes)?, Vec4::from(bytes.finite()?));
        let (specular, [specular_power]) = (bytes.finite()?.into(), bytes.finite()?);
        let (ambient, flags): (_, u8) = (bytes.finite()?.into(), bytes.get()?);
        let (edge_color, [edge_size]) = (Vec4::from(bytes.finite()?), bytes.finite()?);
        let (base, sphere, [mode, is_shared]): (_, _, [u8; 2]) = (texture(bytes)?, texture(bytes)?, bytes.get()?);
        let toon = if is_shared == 0 { texture(bytes)? } else { Some(file.texture(&file::shared_toon(bytes.get()?))) };
        let (_memo, corners): (_, u32) = (self.text(bytes)?, bytes.get()?);
        let modes = [None, Some(SphereMode::Multiply), Some(SphereMode::Add), Some(SphereMode::Layer)];
        Ok(Material {
            name,
            diffuse,
            ambient,
            specular,
            specular_power,
            two_sided: flags & 1 != 0,
            edge_color,
            edge_size: (flags & 16 != 0).then_some(edge_size),
            texture: base,
            sphere: sphere.zip(modes.get(usize::from(mode)).copied().flatten()),
            toon,
            corners: corners as usize,
        })
    }

    fn bone(&self, bytes: &mut Bytes) -> Result<Bone> {
        let (name, position, parent) = (self.name(bytes)?, bytes.point()?, index(bytes, self.bone)?);
        let (layer, flags): (i32, u16) = (bytes.get()?, bytes.get()?);
        let has = |flag: u16| flags & flag != 0;
        let mut bone = Bone { name, position, parent, rank: (has(0x1000), layer), ..Bone::default() };
        // Its tail only shows in editors, as do its own axes below.
        bytes.take(if has(0x1) { self.bone.into() } else { 12 })?;
        if has(0x300) {
            let (source, [ratio]) = (index(bytes, self.bone)?, bytes.finite()?);
            bone.append = source.map(|source| Append {
                source,
                ratio,
                turns: has(0x100),
                shifts: has(0x200),
                in_model: has(0x80),
            });
        }
        if has(0x400) {
            bone.fixed_axis = bytes::direction(bytes.get()?).try_normalize();
        }
        bytes.take(24 * usize::from(has(0x800)) + 4 * usize::from(has(0x2000)))?;
        if has(0x20) {
            let (end, loops, [step]): (_, i32, _) = (index(bytes, self.bone)?, bytes.get()?, bytes.finite()?);
            let links = bytes.list::<u32, _>("link", file::IK_LINKS, |bytes| {
                let (bone, is_limited) = (index(bytes, self.bone)?, bytes.get::<u8>()? != 0);
                let limits =
                    if is_limited { Some([bytes.finite()?, bytes.finite()?].map(bytes::angles)) } else { None };
                Ok(bone.map(|bone| (bone, limits)))
            })?;
            let links = links.into_iter().flatten().collect();
            bone.iks.extend(end.map(|end| Ik { end, loops: loops.max(0) as u32, step, links }));
        }
        Ok(bone)
    }

    fn morph(&self, bytes: &mut Bytes) -> Result<Morph> {
        let mut morph = Morph { name: self.name(bytes)?, ..Morph::default() };
        let [_panel, kind]: [u8; 2] = bytes.get()?;
        bytes.list::<u32, _>("entry", limits::MORPH_DELTAS, |bytes| {
            match kind {
                0 | 9 => {
                    let (member, [weight]) = (index(bytes, self.morph)?, bytes.finite()?);
                    // A flip morph steps through its members, and at full weight shows the last.
                    morph.members.truncate(if kind == 0 { usize::MAX } else { 0 });
                    morph.members.extend(member.map(|member| (member, weight)));
                }
                1 => morph.vertices.push((self.vertex_index(bytes)? as usize, bytes.get().map(bytes::point)?)),
                2 => {
                    let (bone, shift, turn) = (index(bytes, self.bone)?, bytes.point()?.into(), bytes.finite()?);
                    morph.bones.extend(bone.map(|bone| (bone, Rigid { turn: bytes::rotation(turn), shift })));
                }
                3 => morph.uvs.push((self.vertex_index(bytes)? as usize, bytes.get::<[Vec2; 2]>()?[0])),
                4..=7 => _ = bytes.take(usize::from(self.vertex) + 16)?,
                8 => {
                    let (material, adds) = (index(bytes, self.material)?, bytes.get::<u8>()? != 0);
                    let numbers: [f32; 28] = bytes.finite()?;
                    let [diffuse, specular, edge_color, texture, sphere, toon] =
                        [0, 4, 11, 16, 20, 24].map(|first| Vec4::from_slice(&numbers[first..]));
                    let (ambient, edge_size) = (Vec3::from_slice(&numbers[8..]), numbers[15]);
                    let tint = Tint { adds, diffuse, ambient, specular, edge_color, edge_size, texture, sphere, toon };
                    morph.materials.push((material, tint));
                }
                10 => _ = bytes.take(usize::from(self.body) + 25)?,
                _ => return Err(Fault(format!("its kind, {kind}, is unknown"))),
            }
            Ok(())
        })?;
        Ok(morph)
    }

    fn skip_display_group(&self, bytes: &mut Bytes) -> Result<()> {
        let (_, _is_special): (_, u8) = (self.name(bytes)?, bytes.get()?);
        let entry = |bytes: &mut Bytes| {
            let width = if bytes.get::<u8>()? == 0 { self.bone } else { self.morph };
            index(bytes, width).map(drop)
        };
        bytes.list::<u32, _>("entry", file::DISPLAYED, entry).map(drop)
    }
}
