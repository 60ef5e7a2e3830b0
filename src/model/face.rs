//! An avatar's expressions and gaze, by the rules of VRM 1.0.

use super::{Avatar, Model, from_degrees, rotation_of};
use glam::{Quat, Vec2, Vec3};

/// The expressions of the mouth, of blinking and of the gaze, which others can override.
const GROUPS: [&[&str]; 3] = [&["aa", "ih", "ou", "ee", "oh"], &["blink", "blinkLeft", "blinkRight"], &GAZE];
const GAZE: [&str; 4] = ["lookLeft", "lookRight", "lookUp", "lookDown"];

/// A named face.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expression {
    /// Its name, such as `happy` or `blinkLeft`.
    pub name: String,
    /// Whether it is either off or, above a weight of 0.5, fully on.
    pub binary: bool,
    /// What it does to the expressions of the mouth, of blinking and of the gaze.
    pub overrides: [Override; 3],
    /// Indices of morphs, with their weights when it is fully on.
    pub morphs: Vec<(usize, f32)>,
}

/// What one expression does to a group of others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Override {
    /// Nothing.
    #[default]
    None,
    /// Any weight switches them off.
    Block,
    /// They fade as its weight grows.
    Blend,
}

/// How an avatar's eyes follow a direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LookAt {
    /// Whether it turns the eye bones, by degrees, or else weighs `lookLeft` and its like.
    pub turns_bones: bool,
    /// For an eye that turns toward the nose.
    pub inward: GazeRange,
    /// For an eye that turns away from the nose, and for expressions to either side.
    pub outward: GazeRange,
    /// For looking down.
    pub down: GazeRange,
    /// For looking up.
    pub up: GazeRange,
}

/// How far the eyes go in one direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GazeRange {
    /// The degrees beyond which they follow no further.
    pub input: f32,
    /// Their turn in degrees, or their expression's weight, there.
    pub output: f32,
}

impl GazeRange {
    /// 0 for degrees in the other direction.
    fn map(self, degrees: f32) -> f32 {
        share(degrees / self.input.max(1e-3)) * self.output
    }
}

/// From 0 to 1, and 0 for NaN.
fn share(number: f32) -> f32 {
    if number > 0.0 { number.min(1.0) } else { 0.0 }
}

impl Avatar {
    /// The index of an expression. One whose name is in lower case also answers to what its author typed.
    pub fn expression(&self, name: &str) -> Option<usize> {
        let find = |name: &str| self.expressions.iter().position(|expression| expression.name == name);
        find(name).or_else(|| find(&name.to_lowercase()))
    }

    /// Sorts values that go by name into one place for each expression.
    pub(crate) fn by_expression<'a, T: Clone>(&self, named: impl Iterator<Item = (&'a String, T)>) -> Vec<Option<T>> {
        let mut values = vec![None; self.expressions.len()];
        for (index, value) in named.filter_map(|(name, value)| Some((self.expression(name)?, value))) {
            values[index] = Some(value);
        }
        values
    }

    /// The weight that each expression shows with, from those asked for and the gaze in degrees left and up.
    /// `None` is for an expression that nothing sets or blocks.
    pub(crate) fn expression_weights(&self, mut weights: Vec<Option<f32>>, gaze: Vec2) -> Vec<Option<f32>> {
        let look = self.look_at.filter(|look| !look.turns_bones && gaze != Vec2::ZERO).map(|look| {
            [look.outward.map(gaze.x), look.outward.map(-gaze.x), look.up.map(gaze.y), look.down.map(-gaze.y)]
        });
        let mut overridden = [0.0; 3];
        for (expression, weight) in self.expressions.iter().zip(&mut weights) {
            let looks = look.and_then(|look| Some(look[GAZE.iter().position(|&name| name == expression.name)?]));
            *weight = weight.or(looks).map(|w| if expression.binary { f32::from(w > 0.5) } else { share(w) });
            let Some(weight) = weight.filter(|&weight| weight > 0.0) else { continue };
            for group in (0..3).filter(|&group| expression.group() != Some(group)) {
                overridden[group] += match expression.overrides[group] {
                    Override::None => 0.0,
                    Override::Block => 1.0,
                    Override::Blend => weight,
                };
            }
        }
        for (expression, weight) in self.expressions.iter().zip(&mut weights) {
            let lost = expression.group().map_or(0.0, |group| overridden[group]);
            let blocked = lost >= 1.0 || (expression.binary && lost > 0.0);
            *weight = if blocked { Some(0.0) } else { weight.map(|weight| weight * (1.0 - lost)) };
        }
        weights
    }
}

impl Expression {
    fn group(&self) -> Option<usize> {
        GROUPS.iter().position(|names| names.contains(&self.name.as_str()))
    }
}

/// An eye bone that follows the gaze.
pub(crate) struct Eye {
    pub node: usize,
    model_from_own: Quat,
    /// To the avatar's left, its right, up and down.
    ranges: [GazeRange; 4],
}

impl Eye {
    /// Its turn in its own axes, for a gaze in degrees left and up.
    pub fn turn(&self, gaze: Vec2) -> Quat {
        let [left, right, up, down] = self.ranges;
        let (yaw, pitch) = (left.map(gaze.x) - right.map(-gaze.x), down.map(-gaze.y) - up.map(gaze.y));
        self.model_from_own.inverse() * from_degrees(Vec3::new(pitch, yaw, 0.0)) * self.model_from_own
    }
}

impl Model {
    /// What morphs do to a vertex's look.
    pub(crate) fn paints_of(&self, vertex: &super::Vertex) -> &[super::Paint] {
        vertex.paint.map_or(&[], |paint| &self.paints[usize::from(paint)])
    }

    pub(crate) fn eyes(&self) -> Vec<Eye> {
        let Some((avatar, look)) = self.avatar.as_ref().and_then(|avatar| Some((avatar, avatar.look_at?))) else {
            return Vec::new();
        };
        let rest = self.rest_matrices();
        let eye = |(bone, left, right): (&str, _, _)| {
            let node = *avatar.humanoid.get(bone).filter(|_| look.turns_bones)?;
            Some(Eye { node, model_from_own: rotation_of(&rest[node]), ranges: [left, right, look.up, look.down] })
        };
        let sides = [("leftEye", look.outward, look.inward), ("rightEye", look.inward, look.outward)];
        sides.into_iter().filter_map(eye).collect()
    }
}
