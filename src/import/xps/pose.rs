//! `.pose` files: a line a bone, `name: rx ry rz [tx ty tz [sx sy sz]]`. The old form has no names, and a
//! line for each bone in order.
//!
//! XPS bones have no rest rotation, so angles and moves are in the model's axes. Other models' bones may
//! have one, and get the same turn and move in their own axes.

use super::{
    source::Source,
    text::{Lines, number, unexpected, words},
};
use crate::{
    import::{
        error::{At, Result, ensure},
        folder::has_lost_letters,
    },
    model::{
        Model, Pose, Transform, from_degrees,
        limits::{self, Limit},
        rotation_of,
    },
};
use glam::{EulerRot, Mat3A, Quat, Vec3};
use rustc_hash::FxHashMap;
use std::io::{self, Write};

const LINE: &str = "a bone's name, a colon, and 3, 6 or 9 numbers";
const LINES: Limit = Limit { max: 2 * limits::NODES.max, what: "lines of a pose" };
/// How many bones of one name are told apart.
const MOST_NAMESAKES: usize = 256;

struct Bone {
    /// As a line can hold it.
    name: String,
    model_from_own: Quat,
    model_from_parent: Mat3A,
}

/// A model's nodes, as pose files know them.
pub(in crate::import) struct Bones {
    bones: Vec<Bone>,
    /// By name in lower case.
    named: FxHashMap<String, Vec<usize>>,
    /// The nodes of the joints, which are in the order of an XPS model's file.
    in_order: Vec<usize>,
}

impl Bones {
    pub fn of(model: &Model) -> Self {
        let rest = model.rest_matrices();
        let bones = model.nodes.iter().zip(&rest).map(|(node, matrix)| Bone {
            name: node.name.replace(char::is_control, " ").trim().into(),
            model_from_own: rotation_of(matrix),
            model_from_parent: node.parent.map_or(Mat3A::IDENTITY, |parent| rest[parent].matrix3),
        });
        let mut bones: Vec<_> = bones.collect();
        let mut named: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, bone) in bones.iter().enumerate() {
            named.entry(bone.name.to_lowercase()).or_default().push(index);
        }
        // A line must not turn one bone for another, so names that only look alike get a number.
        let confused = Vec::from_iter(named.extract_if(|name, alike| alike.len() > 1 && has_lost_letters(name)));
        for index in confused.into_iter().flat_map(|(_, alike)| alike) {
            bones[index].name += &format!(" {index}");
            named.insert(bones[index].name.to_lowercase(), vec![index]);
        }
        Self { bones, named, in_order: model.joints.iter().map(|joint| joint.node).collect() }
    }

    /// The pose, and warnings of what was skipped.
    pub fn read(&self, text: &str) -> Result<(Pose, Vec<String>)> {
        let mut lines = Lines::new(text);
        let (mut offsets, mut nameless) = (Vec::new(), Vec::new());
        let mut skipped = Skipped::default();
        // Bones that share a name take its lines in turn.
        let mut seen: FxHashMap<&str, usize> = FxHashMap::default();
        while let Some(line) = lines.next() {
            let (name, numbers) = line.rsplit_once(':').map_or((None, line), |(name, rest)| (Some(name.trim()), rest));
            let node = name.and_then(|name| self.find(name, &mut seen));
            match (node, name, offset(numbers)) {
                (Some(node), _, Some(offset)) => offsets.push((node, offset)),
                (Some(_), _, None) => return Err(unexpected(LINE, line)).at(lines.place()),
                _ if line.starts_with(['#', ';']) || line.starts_with("//") => {}
                (_, Some(name), Some(_)) => skipped.unknown_bone(name),
                (_, None, Some(offset)) => nameless.push((lines.place(), line, offset)),
                (_, _, None) => skipped.stray(&lines.place(), line),
            }
            LINES.check(offsets.len() + nameless.len())?;
        }
        if offsets.is_empty() && skipped.unknown_bones == 0 && !nameless.is_empty() {
            let (lines, bones) = (nameless.len(), self.in_order.len());
            ensure!(lines == bones, "it has no names, so it needs a line for each of {bones} bones, but has {lines}");
            offsets = self.in_order.iter().zip(nameless).map(|(&node, (.., offset))| (node, offset)).collect();
        } else {
            nameless.iter().for_each(|(place, line, _)| skipped.stray(place, line));
        }
        let warnings = skipped.warnings(offsets.len());
        ensure!(
            !offsets.is_empty(),
            "{}",
            [&["it names none of the model's bones".into()], &warnings[..]].concat().join("; ")
        );
        let mut pose: Pose =
            offsets.into_iter().map(|(node, offset)| (node, self.bones[node].own_axes(offset))).collect();
        pose.retain(|_, offset| *offset != Transform::IDENTITY);
        Ok((pose, warnings))
    }

    /// The node for a line with this name. `seen` counts the lines that have had each name.
    fn find<'a>(&self, name: &'a str, seen: &mut FxHashMap<&'a str, usize>) -> Option<usize> {
        let alike = self.named.get(&name.to_lowercase())?;
        let turn = *seen.entry(name).and_modify(|turn| *turn += 1).or_insert(0);
        let exact = alike.iter().take(MOST_NAMESAKES).filter(|&&node| self.bones[node].name == name);
        Some(*exact.take(turn + 1).last().unwrap_or(&alike[0]))
    }

    /// Writes every bone, as XPS does, so that the file replaces whatever pose was there.
    pub fn write(&self, pose: &Pose, out: &mut dyn Write) -> io::Result<()> {
        for (index, bone) in self.bones.iter().enumerate() {
            let offset = pose.get(&index).map_or(Transform::IDENTITY, |&offset| bone.model_axes(offset));
            // Single precision loses a tenth of a degree near the poles.
            let (y, x, z) = offset.rotation.as_dquat().normalize().to_euler(EulerRot::YXZ);
            let angles = [x, y, z].map(|angle| ((angle.to_degrees() * 1e4).round() / 1e4) as f32);
            write!(out, "{}:", bone.name)?;
            for number in [angles, offset.translation.into(), offset.scale.into()].as_flattened() {
                write!(out, " {}", number + 0.0)?;
            }
            out.write_all(b"\r\n")?;
        }
        Ok(())
    }
}

impl Bone {
    fn own_axes(&self, offset: Transform) -> Transform {
        let translation = self.model_from_parent.inverse() * offset.translation;
        let turns = offset.rotation != Quat::IDENTITY;
        let rotation = (self.model_from_own.inverse() * offset.rotation * self.model_from_own).normalize();
        Transform {
            translation: if translation.is_finite() { translation } else { Vec3::ZERO },
            rotation: if turns { rotation } else { Quat::IDENTITY },
            ..offset
        }
    }

    fn model_axes(&self, offset: Transform) -> Transform {
        let rotation = self.model_from_own * offset.rotation * self.model_from_own.inverse();
        Transform { translation: self.model_from_parent * offset.translation, rotation, ..offset }
    }
}

/// The lines that moved no bone.
#[derive(Default)]
struct Skipped<'a> {
    strays: usize,
    first_stray: Option<String>,
    unknown_bones: usize,
    first_unknown: Option<&'a str>,
    has_lost_letters: bool,
}

impl<'a> Skipped<'a> {
    fn stray(&mut self, place: &str, line: &str) {
        self.strays += 1;
        self.first_stray.get_or_insert_with(|| format!("{place} is skipped: {}", unexpected(LINE, line)));
    }

    fn unknown_bone(&mut self, name: &'a str) {
        self.unknown_bones += 1;
        self.first_unknown.get_or_insert(name);
        self.has_lost_letters |= has_lost_letters(name);
    }

    /// A few unknown bones are normal beside `known` ones.
    fn warnings(self, known: usize) -> Vec<String> {
        let Self { strays, unknown_bones: unknown, .. } = self;
        let more = if strays > 1 { format!(" (one of {strays} such lines)") } else { String::new() };
        let lacked = |name: &str| {
            let name = format!("{name:.60}");
            format!("the model lacks {unknown} of its {} bones, such as {name:?}", unknown + known)
        };
        let lost = || "names that are not UTF-8 cannot be matched; save the pose and the model as UTF-8".into();
        let stray = self.first_stray.map(|first| first + &more);
        let lacked = self.first_unknown.filter(|_| unknown > known).map(lacked);
        [self.has_lost_letters.then(lost), lacked, stray].into_iter().flatten().collect()
    }
}

/// Reads 3, 6 or 9 numbers.
fn offset(text: &str) -> Option<Transform> {
    let numbers = words(text).take(10).map(|word| number(word).filter(|number| number.is_finite()));
    let numbers = numbers.collect::<Option<Vec<_>>>().filter(|all| matches!(all.len(), 3 | 6 | 9))?;
    let triple = |index: usize| numbers.get(3 * index..3 * index + 3).map(Vec3::from_slice);
    Some(Transform {
        rotation: from_degrees(triple(0)?),
        translation: triple(1).unwrap_or(Vec3::ZERO),
        scale: triple(2).unwrap_or(Vec3::ONE),
    })
}
