//! `VRMC_node_constraint`.

use super::reader::Reader;
use crate::{
    import::{
        error::{Fault, Result},
        gltf::value::{Lenient, extension},
    },
    model::{Constraint, ConstraintKind, limits},
};
use glam::Vec3;
use serde_json::Value;

impl Reader<'_> {
    pub(super) fn constraints(&mut self) -> Result<()> {
        for (index, node) in self.document.nodes.iter().enumerate() {
            let json = &extension!(node, "VRMC_node_constraint")["constraint"];
            if !json.is_null() {
                let constraint =
                    self.keep(format_args!("the constraint of node {index}"), self.constraint(index, json));
                self.model.constraints.extend(constraint);
            }
        }
        limits::CONSTRAINTS.check(self.model.constraints.len())?;
        let circular = self.model.circular_constraints();
        for (constraint, circular) in std::mem::take(&mut self.model.constraints).into_iter().zip(circular) {
            let what = format!("the constraint of node {:?}", self.model.nodes[constraint.node].name);
            let sound =
                if circular { Err(Fault("it depends on a circle of constraints".into())) } else { Ok(constraint) };
            let kept = self.keep(what, sound);
            self.model.constraints.extend(kept);
        }
        Ok(())
    }

    fn constraint(&self, index: usize, json: &Value) -> Result<Constraint> {
        let (json, kind) = match (&json["roll"], &json["aim"]) {
            (roll @ Value::Object(_), _) => (roll, ConstraintKind::Roll(axis(roll["rollAxis"].text())?)),
            (_, aim @ Value::Object(_)) => (aim, ConstraintKind::Aim(axis(aim["aimAxis"].text())?)),
            _ => (&json["rotation"], ConstraintKind::Rotation),
        };
        let weight = json["weight"].number_or(1.0).clamp(0.0, 1.0);
        Ok(Constraint { node: self.hierarchy.node(index)?, source: self.node(&json["source"])?, kind, weight })
    }
}

fn axis(name: &str) -> Result<Vec3> {
    let (sign, letter) =
        name.strip_prefix("Negative").map_or((1.0, name.trim_start_matches("Positive")), |l| (-1.0, l));
    let index = ["X", "Y", "Z"].iter().position(|&known| known == letter);
    index.map(|index| Vec3::AXES[index] * sign).ok_or_else(|| Fault(format!("the axis {name:?} is unknown")))
}
