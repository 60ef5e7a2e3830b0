//! `.pose` files: a line a bone, `name: rx ry rz [tx ty tz [sx sy sz]]`.
//!
//! XPS bones have no rest rotation, so angles and moves are in the model's axes. Other models' bones may
//! have one, and get the same turn and move in their own axes.

use super::{
    source::Source,
    text::{Lines, number, unexpected, words},
};
use crate::{
    import::error::{At, Result},
    model::{Model, Pose, Transform, rotation_of},
};
use glam::{EulerRot, Mat3A, Quat, Vec3};
use rustc_hash::FxHashMap;
use std::io::{self, Write};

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
}

impl Bones {
    pub fn of(model: &Model) -> Self {
        let rest = model.node_matrices(None, 0.0, &Pose::new());
        let bones = model.nodes.iter().zip(&rest).map(|(node, matrix)| Bone {
            name: node.name.replace(char::is_control, " ").trim().into(),
            model_from_own: rotation_of(matrix),
            model_from_parent: node.parent.map_or(Mat3A::IDENTITY, |parent| rest[parent].matrix3),
        });
        let bones: Vec<_> = bones.collect();
        let mut named: FxHashMap<_, Vec<_>> = FxHashMap::default();
        bones
            .iter()
            .enumerate()
            .for_each(|(index, bone)| named.entry(bone.name.to_lowercase()).or_default().push(index));
        Self { bones, named }
    }

    /// The pose, and how many of its lines name a bone of the model.
    pub fn read(&self, text: &str) -> Result<(Pose, usize)> {
        let mut lines = Lines::new(text);
        let mut pose = Pose::new();
        let mut known = 0;
        // Bones that share a name take its lines in turn.
        let mut seen: FxHashMap<&str, usize> = FxHashMap::default();
        while let Some(line) = lines.next() {
            let (name, offset) = match parse(line) {
                Err(_) if line.starts_with(['#', ';']) || line.starts_with("//") => continue,
                parsed => parsed.at(lines.place())?,
            };
            let Some(alike) = self.named.get(&name.to_lowercase()) else { continue };
            let turn = *seen.entry(name).and_modify(|turn| *turn += 1).or_insert(0);
            let exact = alike.iter().take(MOST_NAMESAKES).filter(|&&node| self.bones[node].name == name);
            let node = *exact.take(turn + 1).last().unwrap_or(&alike[0]);
            known += 1;
            pose.insert(node, self.bones[node].own_axes(offset));
        }
        pose.retain(|_, offset| *offset != Transform::IDENTITY);
        Ok((pose, known))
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

/// How many bones of one name are told apart.
const MOST_NAMESAKES: usize = 256;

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

fn parse(line: &str) -> Result<(&str, Transform)> {
    let wrong = || unexpected("a bone's name, a colon, and 3, 6 or 9 numbers", line);
    let (name, numbers) = line.rsplit_once(':').ok_or_else(wrong)?;
    let numbers = words(numbers).take(10).map(|word| number(word).filter(|number| number.is_finite()));
    let numbers = numbers.collect::<Option<Vec<_>>>().filter(|all| matches!(all.len(), 3 | 6 | 9)).ok_or_else(wrong)?;
    let triple = |index: usize| numbers.get(3 * index..3 * index + 3).map(Vec3::from_slice);
    let [x, y, z] = [0, 1, 2].map(|axis| numbers[axis].to_radians());
    let offset = Transform {
        rotation: Quat::from_euler(EulerRot::YXZ, y, x, z),
        translation: triple(1).unwrap_or(Vec3::ZERO),
        scale: triple(2).unwrap_or(Vec3::ONE),
    };
    Ok((name.trim(), offset))
}
