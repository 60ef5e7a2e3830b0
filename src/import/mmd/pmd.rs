//! PMD, the format before PMX. What it leaves unsaid is filled in as MMD does.

use super::{
    bytes::{self, Bytes},
    file::{self, Append, Body, Bone, File, Ik, Joint, Material, Morph, SphereMode, Vertex},
};
use crate::{
    import::error::{At, Result, ensure},
    model::limits::{self, Limit},
};
use glam::{Vec2, Vec3, Vec4};

const NAME: usize = 20;
const COMMENT: usize = 256;
const GROUP_NAME: usize = 50;
const IKS: Limit = Limit { what: "IK chains", ..file::BONES };

pub(super) fn read(bytes: &[u8]) -> Result<File> {
    let bytes = &mut Bytes::new(bytes);
    bytes.take(7 + NAME + COMMENT).at("its header")?;
    let mut file = File {
        vertices: bytes.list::<u32, _>("vertex", limits::VERTICES, vertex)?,
        corners: bytes.list::<u32, _>("corner", file::CORNERS, |bytes| bytes.get::<u16>().map(u32::from))?,
        ..File::default()
    };
    let materials = bytes.list::<u32, _>("material", limits::MATERIALS, |bytes| material(bytes, &mut file))?;
    file.bones = bones(bytes)?;
    let morphs = bytes.later_list::<u16, _>("morph", limits::MORPHS, morph)?;
    let shown_morphs = morphs.len().saturating_sub(1);
    file.morphs = on_base(morphs);

    bytes.later_list::<u8, _>("shown morph", file::DISPLAYED, |bytes| bytes.take(2))?;
    let groups = bytes.later_list::<u8, _>("display group", file::DISPLAYED, |bytes| bytes.take(GROUP_NAME))?.len();
    bytes.later_list::<u32, _>("shown bone", file::DISPLAYED, |bytes| bytes.take(3))?;
    if bytes.get().is_ok_and(|has_english: u8| has_english != 0) {
        let names = 1 + file.bones.len() + shown_morphs;
        bytes.take(NAME * names + COMMENT + GROUP_NAME * groups).at("its English names")?;
    }
    let toon = |index| if bytes.left() == 0 { Ok(file::shared_toon(index)) } else { bytes.name(100) };
    let toons: Vec<String> = (0..10).map(toon).collect::<Result<_>>().at("its toon ramps")?;
    for (material, toon) in materials {
        let toon = toons.get(usize::from(toon)).map(|path| file.texture(path));
        file.materials.push(Material { toon, ..material });
    }

    file.bodies = bytes.later_list::<u32, _>("rigid body", file::BODIES, |bytes| {
        // One with no bone goes with the first.
        let (_, bone) = (bytes.take(NAME)?, index(bytes.get()?).unwrap_or(0));
        let body = Body::read(bytes, Some(bone))?;
        Ok(Body { position: body.position + file.bones.get(bone).map_or(Vec3::ZERO, |bone| bone.position), ..body })
    })?;
    file.joints = bytes.later_list::<u32, _>("joint", file::JOINTS, |bytes| {
        let (_, bodies): (_, [u32; 2]) = (bytes.take(NAME)?, bytes.get()?);
        Joint::read(bytes, bodies.map(|body| Some(body as usize)))
    })?;
    Ok(file)
}

fn index(stored: u16) -> Option<usize> {
    (stored != u16::MAX).then_some(stored.into())
}

fn vertex(bytes: &mut Bytes) -> Result<Vertex> {
    let (position, normal) = (bytes.get().map(bytes::point)?, bytes.get().map(bytes::direction)?);
    let (uv, bones, [percent, lacks_edge]): (Vec2, [u16; 2], [u8; 2]) = (bytes.get()?, bytes.get()?, bytes.get()?);
    let ([first, second], weight) = (bones.map(|bone| index(bone).and(Some(bone))), f32::from(percent) / 100.0);
    let weights = [(first, weight), (second, 1.0 - weight), (None, 0.0), (None, 0.0)];
    Ok(Vertex { position, normal, uv: [uv; 2], weights, sdef: None, edge_scale: f32::from(lacks_edge == 0) })
}

/// With the number of its toon ramp, whose name comes later.
fn material(bytes: &mut Bytes, file: &mut File) -> Result<(Material, u8)> {
    let (diffuse, [specular_power], specular) = (Vec4::from(bytes.finite()?), bytes.finite()?, bytes.finite()?.into());
    let (ambient, [toon, has_edge], corners): (_, [u8; 2], u32) = (bytes.finite()?, bytes.get()?, bytes.get()?);
    let mut material = Material {
        diffuse,
        ambient: ambient.into(),
        specular,
        specular_power,
        // So authors ask for both sides with an alpha of 0.999.
        two_sided: diffuse.w < 1.0,
        edge_color: Vec4::W,
        edge_size: (has_edge != 0).then_some(1.0),
        corners: corners as usize,
        ..Material::default()
    };
    for path in bytes.name(NAME)?.split('*').filter(|path| !path.is_empty()) {
        let (stem, extension) = path.rsplit_once('.').unwrap_or((path, ""));
        match &*extension.to_lowercase() {
            "spa" => material.sphere = Some((file.texture(path), SphereMode::Add)),
            other if other == "sph" || material.texture.is_some() => {
                material.sphere = Some((file.texture(path), SphereMode::Multiply));
            }
            _ => (material.texture, material.name) = (Some(file.texture(path)), stem.into()),
        }
    }
    Ok((material, toon))
}

/// With their IK chains, which are solved in their own order, before the bones that follow others.
fn bones(bytes: &mut Bytes) -> Result<Vec<Bone>> {
    const FOLLOWS: u8 = 5;
    const TWISTS: u8 = 8;
    const FOLLOWS_IN_PART: u8 = 9;
    let stored = bytes.list::<u16, _>("bone", file::BONES, |bytes| {
        let (name, [parent, tail], kind, other): (_, [u16; 2], u8, i16) =
            (bytes.name(NAME)?, bytes.get()?, bytes.get()?, bytes.get()?);
        let append = match kind {
            FOLLOWS => other.try_into().ok().map(|source| Append::rotation(source, 1.0)),
            FOLLOWS_IN_PART => index(tail).map(|source| Append::rotation(source, f32::from(other) / 100.0)),
            _ => None,
        };
        let (position, parent) = (bytes.point()?, index(parent));
        let bone = Bone { name, position, parent, rank: (true, 0), append, ..Bone::default() };
        Ok((bone, index(tail).filter(|_| kind == TWISTS)))
    })?;
    let with_axis = |(bone, tail): &(Bone, Option<usize>)| {
        let fixed_axis = tail.and_then(|tail| (stored.get(tail)?.0.position - bone.position).try_normalize());
        Bone { fixed_axis, ..bone.clone() }
    };
    let mut bones = Vec::from_iter(stored.iter().map(with_axis));
    let mut solved = 0;
    bytes.list::<u16, _>("IK chain", IKS, |bytes| {
        let ([goal, end], count, loops, [step]): ([u16; 2], u8, u16, _) =
            (bytes.get()?, bytes.get()?, bytes.get()?, bytes.finite()?);
        let link = |_| {
            let link = usize::from(bytes.get::<u16>()?);
            Ok((link, bones.get(link).filter(|bone| bone.name.contains("ひざ")).map(|_| file::KNEE)))
        };
        let links = (0..count).map(link).collect::<Result<_>>()?;
        ensure!(usize::from(goal) < bones.len(), "bone {goal} does not exist");
        let bone = &mut bones[usize::from(goal)];
        bone.iks.push(Ik { end: end.into(), loops: loops.into(), step: 4.0 * step, links });
        (bone.rank, solved) = ((false, solved), solved + 1);
        Ok(())
    })?;
    Ok(bones)
}

/// With whether it is the base.
fn morph(bytes: &mut Bytes) -> Result<(Morph, bool)> {
    let (name, count, kind): (_, u32, u8) = (bytes.name(NAME)?, bytes.get()?, bytes.get()?);
    let entry = |_| Ok((bytes.get::<u32>()? as usize, bytes.get().map(bytes::point)?));
    Ok((Morph { name, vertices: (0..count).map(entry).collect::<Result<_>>()?, ..Morph::default() }, kind == 0))
}

/// The base lists all the vertices that move, and the others go by their places in it.
fn on_base(morphs: Vec<(Morph, bool)>) -> Vec<Morph> {
    let (bases, others): (Vec<_>, Vec<_>) = morphs.into_iter().partition(|(_, is_base)| *is_base);
    let base = bases.first().map_or(&[][..], |(base, _)| &base.vertices);
    let renumbered = |(morph, _): (Morph, bool)| Morph {
        vertices: morph.vertices.iter().filter_map(|&(place, offset)| Some((base.get(place)?.0, offset))).collect(),
        ..morph
    };
    others.into_iter().map(renumbered).collect()
}
