//! `VRMC_vrm`: credits, humanoid, expressions and gaze.

use super::reader::{Reader, named_expressions};
use crate::{
    import::{
        error::{Fault, Result},
        gltf::{materials::emissive_strength, scene::MorphsOfNodes, value::Lenient},
    },
    model::{Avatar, Expression, GazeRange, LookAt, Morph, MorphedProperty, Override, limits},
};
use glam::{Vec2, Vec3, Vec4};
use serde_json::Value;

impl Reader<'_> {
    pub(super) fn avatar(&mut self, morphs: &MorphsOfNodes) -> Result<()> {
        let json = &self.document.extensions["VRMC_vrm"];
        if !json.is_object() {
            return Ok(());
        }
        limits::EXPRESSIONS.check(named_expressions(json).count())?;
        let meta = &json["meta"];
        let line =
            |text: &Value| Some(text.text().replace(char::is_control, " ").trim().to_owned()).filter(|t| !t.is_empty());
        let licences: Vec<_> = [&meta["licenseUrl"], &meta["otherLicenseUrl"]].into_iter().filter_map(line).collect();
        let expressions = named_expressions(json).filter(|(_, json)| json.is_object());
        self.model.avatar = Some(Avatar {
            title: line(&meta["name"]).unwrap_or_default(),
            authors: meta["authors"].list().iter().filter_map(line).collect(),
            licence: licences.join(", "),
            humanoid: self.nodes_by_name(json["humanoid"]["humanBones"].members(), "bone"),
            expressions: expressions.map(|(name, json)| self.expression(name, json, morphs)).collect(),
            look_at: json["lookAt"].is_object().then(|| look_at(&json["lookAt"])),
        });
        Ok(())
    }

    fn expression(&mut self, name: &str, json: &Value, morphs: &MorphsOfNodes) -> Expression {
        let what = format!("a bind of expression {name:?}");
        let rule = |group: &str| match json[group].text() {
            "block" => Override::Block,
            "blend" => Override::Blend,
            _ => Override::None,
        };
        let mut expression = Expression {
            name: name.into(),
            binary: json["isBinary"] == true,
            overrides: ["overrideMouth", "overrideBlink", "overrideLookAt"].map(rule),
            ..Expression::default()
        };
        for bind in json["morphTargetBinds"].list() {
            let of_node = bind["node"].index().and_then(|node| morphs.get(&node).cloned());
            let morph = of_node.zip(bind["index"].index()).and_then(|(mut morphs, index)| morphs.nth(index));
            let morph = self.keep(&what, morph.ok_or_else(|| Fault("its morph target does not exist".into())));
            expression.morphs.extend(morph.map(|morph| (morph, bind["weight"].number_or(1.0))));
        }
        let colors = json["materialColorBinds"].list().iter().map(|bind| (bind, self.color(bind)));
        let transforms = json["textureTransformBinds"].list().iter().map(|bind| (bind, Ok(coordinates(bind))));
        let (morph, mut changes) = (self.model.morphs.len(), false);
        for (bind, target) in Vec::from_iter(colors.chain(transforms)) {
            let bound = self.material(bind).and_then(|index| Ok((index, target?)));
            let Some((index, (property, target))) = self.keep(&what, bound) else { continue };
            let material = &mut self.model.materials[index];
            changes |= material.own_value(property).is_some_and(|own| material.add_term(morph, property, target - own));
        }
        // One morph of its own stands for all that it does to materials.
        if changes {
            self.model.morphs.push(Morph { name: format!("{name:.200} (materials)"), ..Morph::default() });
            expression.morphs.push((morph, 1.0));
        }
        expression
    }

    fn color(&self, bind: &Value) -> Result<(MorphedProperty, Vec4)> {
        let rgb = Vec3::from(bind["targetValue"].numbers().ok_or_else(|| Fault("it has no colour".into()))?);
        let property = match bind["type"].text() {
            "color" => return Ok((MorphedProperty::Color, rgb.extend(bind["targetValue"][3].number_or(1.0)))),
            "emissionColor" => {
                let strength = emissive_strength(&self.document.materials[self.material(bind)?]);
                return Ok((MorphedProperty::Emission, (rgb * strength).extend(1.0)));
            }
            "shadeColor" => MorphedProperty::ShadeColor,
            "matcapColor" => MorphedProperty::MatcapColor,
            "rimColor" => MorphedProperty::RimColor,
            "outlineColor" => MorphedProperty::OutlineColor,
            other => return Err(Fault(format!("the property {other:?} is unknown"))),
        };
        Ok((property, rgb.extend(1.0)))
    }

    fn material(&self, bind: &Value) -> Result<usize> {
        let index = bind["material"].index().filter(|&index| index < self.document.materials.list().len());
        index.ok_or_else(|| Fault("its material does not exist".into()))
    }
}

fn coordinates(bind: &Value) -> (MorphedProperty, Vec4) {
    let pair = |name: &str, default| bind[name].numbers().map_or(default, Vec2::from);
    (MorphedProperty::Coordinates, (pair("scale", Vec2::ONE), pair("offset", Vec2::ZERO)).into())
}

fn look_at(json: &Value) -> LookAt {
    let turns_bones = json["type"] != "expression";
    let range = |name: &str| GazeRange {
        input: json[name]["inputMaxValue"].number_or(90.0),
        output: json[name]["outputScale"].number_or(if turns_bones { 10.0 } else { 1.0 }),
    };
    LookAt {
        turns_bones,
        inward: range("rangeMapHorizontalInner"),
        outward: range("rangeMapHorizontalOuter"),
        down: range("rangeMapVerticalDown"),
        up: range("rangeMapVerticalUp"),
    }
}
