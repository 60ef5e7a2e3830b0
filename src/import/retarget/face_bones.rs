//! A dance's mouth and blinks, for a face that has bones in place of morphs, as XPS models do.

use super::face::{Expressions, VOWELS};
use crate::model::{Model, Pose, Target, Track, rotation_of};
use glam::{Quat, Vec3};

/// In radians, how far a jaw drops, and how far an upper lid.
const OPEN: f32 = 0.2;
const SHUT: f32 = 0.5;

pub(super) fn tracks(expressions: &Expressions, model: &Model) -> Vec<Track> {
    let has_shapes = model.morphs.iter().any(|morph| !morph.deltas.is_empty());
    let Some(humanoid) = model.humanoid.as_ref().filter(|_| !has_shapes) else { return Vec::new() };
    let (rest, left) = (model.node_matrices(None, 0.0, &Pose::new()), Vec3::Y.cross(humanoid.forward));
    let playing = |wanted: &str| expressions.iter().find(|(name, _)| *name == wanted).map(|(_, track)| track);
    let turned = |name: &str, shares: &[(&str, f32)], most: f32| {
        let node = model.nodes.iter().position(|node| node.name.eq_ignore_ascii_case(name))?;
        let parts = Vec::from_iter(shares.iter().filter_map(|&(name, share)| Some((playing(name)?, share))));
        let axis = rotation_of(&rest[node]).inverse() * left;
        let turn = |weight: f32| model.nodes[node].rest.rotation * Quat::from_axis_angle(axis, most * weight);
        Track::of_sum(Target::Rotation(node), &parts, |sum| turn(sum.clamp(0.0, 1.0)).into())
    };
    let lid = |name, own| turned(name, &[("blink", 1.0), (own, 1.0)], SHUT);
    let lids = [lid("head eyelid left upper", "blinkLeft"), lid("head eyelid right upper", "blinkRight")];
    lids.into_iter().chain([turned("head jaw", &VOWELS, OPEN)]).flatten().collect()
}
