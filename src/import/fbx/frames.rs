//! Takes that their exporter has baked already, as Mixamo's and most captures are. Their keys go straight into tracks.

use super::{
    convert::{rotation, vector},
    curves::{self, Curve},
    takes,
};
use crate::{
    import::hierarchy::Hierarchy,
    model::{Clip, Target, Track, limits},
};
use glam::{Quat, Vec3, Vec4};
use rayon::prelude::*;
use std::{collections::BTreeMap, sync::Arc};
use ufbx::{AnimStack, AnimValue, ElementType, InheritMode, RotationOrder, SceneRoot};

const CHANNELS: [&str; 3] = ["Lcl Translation", "Lcl Rotation", "Lcl Scaling"];
const PIVOTS: [&str; 4] = ["RotationPivot", "RotationOffset", "ScalingPivot", "ScalingOffset"];
const AXES: [&str; 3] = ["PreRotation", "PostRotation", "RotationOrder"];

/// One property over time.
struct Channel<'a> {
    target: Target,
    /// For each number, its curve, or else its value.
    numbers: [Result<&'a Curve, f32>; 3],
    /// For angles, their order, and the turns after and before them.
    euler: Option<(RotationOrder, Quat, Quat)>,
}

/// `scene` was parsed from `bytes` without its curves. There are no clips if any take has layers, pivots or keys
/// that need baking.
pub(super) fn read(bytes: &[u8], scene: &SceneRoot, hierarchy: &Hierarchy) -> Option<Vec<Clip>> {
    let curves = curves::read(bytes, scene.metadata.ktime_second as f64)?;
    let is_plain = curves.len() == scene.anim_curves.len() && !scene.nodes.iter().any(|node| node.is_scale_helper);
    let stacks = Some(&scene.anim_stacks).filter(|stacks| is_plain && stacks.len() <= limits::CLIPS.max)?;
    // Where a joint ignores its parent's scale, keys of scale need nodes in between.
    let can_scale = scene.nodes.iter().all(|node| node.original_inherit_mode == InheritMode::Normal);
    let mut room = limits::KEYS.max;
    let take = |stack: &AnimStack| {
        let span = [stack.time_begin, stack.time_end];
        let channels = channels(scene, stack, &curves, hierarchy)?;
        let size = |channel: &Channel| channel.frames().map_or(1, |times| takes::within(span, times, |&at| at).len());
        room = room.checked_sub(channels.iter().map(size).sum())?;
        let tracks: Vec<Track> = channels.par_iter().map(|channel| channel.track(span)).collect::<Option<_>>()?;
        let scales = |track: &Track| {
            matches!(track.target, Target::Scale(_)) && track.values.iter().any(|scale| (scale - 1.0).abs() > 1e-4)
        };
        let is_sound = tracks.is_empty() || span[1] > span[0] && (can_scale || !tracks.iter().any(scales));
        is_sound.then(|| Clip { name: stack.element.name.to_string(), duration: (span[1] - span[0]) as f32, tracks })
    };
    stacks.into_iter().map(take).collect()
}

fn channels<'a>(
    scene: &SceneRoot,
    stack: &AnimStack,
    curves: &'a [Curve],
    hierarchy: &Hierarchy,
) -> Option<Vec<Channel<'a>>> {
    let numbers = |value: &AnimValue| {
        let curve = |axis: usize| value.curves[axis].as_ref().map(|curve| &curves[curve.element.typed_id as usize]);
        [0, 1, 2].map(|axis| curve(axis).ok_or(vector(value.default_value)[axis]))
    };
    let (mut channels, mut nodes) = (Vec::new(), BTreeMap::<usize, [Option<_>; 3]>::new());
    for prop in Some(&stack.layers).filter(|layers| layers.len() <= 1)?.iter().flat_map(|layer| &layer.anim_props) {
        let (index, name) = (prop.element.typed_id as usize, &*prop.prop_name);
        match (prop.element.type_, CHANNELS.iter().position(|&channel| channel == name)) {
            (ElementType::Node, Some(channel)) => {
                nodes.entry(index).or_default()[channel].get_or_insert(numbers(&prop.anim_value));
            }
            (ElementType::Node, _) if PIVOTS.contains(&name) || AXES.contains(&name) => return None,
            (ElementType::BlendChannel, _) if name == "DeformPercent" => {
                channels.push(Channel {
                    target: Target::Morph(index),
                    numbers: numbers(&prop.anim_value),
                    euler: None,
                });
            }
            _ => {}
        }
    }
    for (index, keyed) in nodes {
        let node = &scene.nodes[index];
        let own = |name: &str, otherwise: Vec3| {
            node.element.props.find_prop(name).map_or(otherwise, |prop| super::convert::color(prop.value_vec4))
        };
        if node.is_root || node.has_adjust_transform || PIVOTS.iter().any(|name| own(name, Vec3::ZERO) != Vec3::ZERO) {
            return None;
        }
        let fixed = |name| turn(own(name, Vec3::ZERO), RotationOrder::Xyz);
        let euler = match node.use_rotation_space {
            true => (node.rotation_order, fixed(AXES[0]), fixed(AXES[1]).inverse()),
            false => (RotationOrder::Xyz, Quat::IDENTITY, Quat::IDENTITY),
        };
        let index = hierarchy.nodes()[index];
        let targets = [Target::Translation(index), Target::Rotation(index), Target::Scale(index)];
        channels.extend((0..3).map(|channel| {
            let still = || own(CHANNELS[channel], Vec3::splat(f32::from(channel == 2))).to_array().map(Err);
            let numbers = keyed[channel].unwrap_or_else(still);
            Channel { target: targets[channel], numbers, euler: (channel == 1).then_some(euler) }
        }));
    }
    Some(channels)
}

fn turn(degrees: Vec3, order: RotationOrder) -> Quat {
    let [x, y, z] = degrees.to_array().map(f64::from);
    rotation(ufbx::euler_to_quat(ufbx::Vec3 { x, y, z }, order))
}

impl Channel<'_> {
    fn all_frames(&self) -> impl Iterator<Item = &Arc<[f64]>> {
        self.numbers.iter().filter_map(|number| match number {
            Ok(Curve::Frames { seconds, .. }) => Some(seconds),
            _ => None,
        })
    }

    fn frames(&self) -> Option<&[f64]> {
        self.all_frames().next().map(|seconds| &**seconds)
    }

    /// There is none if its numbers have their keys at different times.
    fn track(&self, span: [f64; 2]) -> Option<Track> {
        let times = self.frames().unwrap_or(&span[..1]);
        self.all_frames().all(|other| std::ptr::eq(&**other, times)).then_some(())?;
        let key = |frame: usize| {
            let value = Vec3::from(self.numbers.map(|number| match number {
                Ok(Curve::Frames { values, .. }) => values[frame],
                Ok(&Curve::Constant(value)) | Err(value) => value,
            }));
            let value = match (self.euler, self.target) {
                (Some((order, after, before)), _) => (after * turn(value, order) * before).into(),
                (_, Target::Morph(_)) => Vec4::splat(value.x / 100.0),
                _ => value.extend(0.0),
            };
            (times[frame], value)
        };
        takes::track(self.target, span, takes::within(span, times, |&at| at).map(key))
    }
}
