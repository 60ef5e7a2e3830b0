//! Checks what callers ask of one model's instances, and hands it to the tables.

use super::{
    handles::{InstanceId, MaskId},
    layer::{Layer, Turn},
    model::GpuModel,
    tints::is_tint,
};
use crate::{
    model::{Node, Transform},
    render::error::{Result, invalid},
};
use glam::Vec3;

const NO_TINT: &str = "a tint's red, green and blue must be from 0 to 10,000";

impl GpuModel {
    pub fn check_node(&self, node: usize) -> Result<()> {
        let (name, count) = (&self.model().name, self.model().nodes.len());
        if node < count { Ok(()) } else { Err(invalid(format!("{name:?} has {count} nodes, and so no joint {node}"))) }
    }

    #[inline]
    pub fn set_layers(&mut self, row: u32, layers: &[Layer]) -> Result<()> {
        if layers.len() > Layer::MAX {
            return Err(invalid(format!("an instance can have {} layers, and not {}", Layer::MAX, layers.len())));
        }
        for layer in layers {
            let is_own = self.clips.generation(layer.slot()).is_some_and(|generation| layer.is_of(self.id, generation));
            let fault = if !is_own || layer.mask().is_some_and(|mask| !self.mixes.has_mask(mask)) {
                Some("names a clip or a mask that its model lacks")
            } else {
                layer.fault()
            };
            fault.map_or(Ok(()), |fault| Err(invalid(["the layer ", fault].concat())))?;
        }
        self.mixes.set_layers(row, layers);
        self.note_mix(row);
        Ok(())
    }

    pub fn update_layers(&mut self, change: impl Fn(InstanceId, &mut [Layer]) + Sync) -> Result<()> {
        let (model, generations) = (self.id, self.instances.generations());
        let id = |row: u32| InstanceId { model, row, generation: generations[row as usize] };
        let rest = self.mixes.change_layers(|row, layers| change(id(row), layers));
        let results: Vec<_> = rest.iter().map(|(row, layers)| self.set_layers(*row, layers)).collect();
        results.into_iter().collect()
    }

    pub fn add_mask(&mut self, joints: &[(usize, f32)]) -> Result<MaskId> {
        let mut named = vec![None; self.model().nodes.len()];
        for &(node, weight) in joints {
            self.check_node(node)?;
            if !(0.0..=1.0).contains(&weight) {
                return Err(invalid(format!("a mask's weights must be from 0 to 1, and not {weight}")));
            }
            named[node] = Some(weight);
        }
        let mut weights: Vec<f32> = Vec::with_capacity(named.len());
        for (node, named) in self.model().nodes.iter().zip(named) {
            weights.push(named.or(node.parent.map(|parent| weights[parent])).unwrap_or(0.0));
        }
        Ok(MaskId { model: self.id, record: self.mixes.add_mask(&self.skeleton, &mut self.records, &weights)? })
    }

    pub fn set_turns(&mut self, row: u32, turns: &[Turn]) -> Result<()> {
        turns.iter().try_for_each(|turn| self.check_node(turn.joint))?;
        if turns.len() > Turn::MAX {
            return Err(invalid(format!("an instance can have {} turns, and not {}", Turn::MAX, turns.len())));
        } else if !turns.iter().all(Turn::is_sound) {
            return Err(invalid("a turn needs a unit quaternion, or a point and a limit of 0 or more"));
        }
        self.mixes.set_turns(row, (&self.skeleton, &mut self.records), turns)?;
        self.note_mix(row);
        Ok(())
    }

    pub fn set_joints(&mut self, row: u32, joints: Option<&[Transform]>) -> Result<()> {
        let (count, given) = (self.model().nodes.len(), joints.unwrap_or_default());
        if joints.is_some() && given.len() != count {
            return Err(invalid(format!("the pose has {} joints, and its model {count} nodes", given.len())));
        } else if let Some(joint) = given.iter().position(|joint| !joint.is_sound()) {
            return Err(invalid(format!("joint {joint} needs finite numbers and a unit quaternion")));
        }
        let flips = |(joint, node): (&Transform, &Node)| (joint.scale * node.rest.scale).element_product() < 0.0;
        self.added_mirrors |= given.iter().zip(&self.model().nodes).any(flips);
        self.mixes.set_pose(row, (&self.skeleton, &mut self.records), given)?;
        self.note_mix(row);
        Ok(())
    }

    /// Tints the whole of an instance, or one material.
    #[inline]
    pub fn set_tint(&mut self, row: u32, material: Option<usize>, color: Vec3) -> Result<()> {
        let count = self.model().materials.len();
        if !is_tint(color) {
            return Err(invalid(NO_TINT));
        } else if let Some(material) = material.filter(|&material| material >= count) {
            return Err(invalid(format!("the model has {count} materials, and so none with the index {material}")));
        }
        self.tints.cover(self.instances.row_count());
        match material {
            Some(material) => self.tints.set_material(row, &mut self.records, (material, count), color)?,
            None => self.tints.set(row, color),
        }
        Ok(())
    }

    pub fn update_tints(&mut self, change: impl Fn(InstanceId, &mut Vec3) + Sync) -> Result<()> {
        self.tints.cover(self.instances.row_count());
        let (model, generations) = (self.id, self.instances.generations());
        let are_sound = self.tints.change_all(|row, color| {
            let generation = generations[row as usize];
            if generation % 2 == 1 {
                change(InstanceId { model, row, generation }, color);
            }
        });
        if are_sound { Ok(()) } else { Err(invalid(NO_TINT)) }
    }
}
