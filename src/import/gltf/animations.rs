//! Animations, as clips.

use super::{accessor::Accessor, buffers::Data, nodes::name_or, scene::MorphsOfNodes};
use crate::{
    import::{
        error::{At, Result, ensure, lookup},
        hierarchy::Hierarchy,
        parallel::try_map,
    },
    model::{Clip, Interpolation, Target, Track, limits},
};
use gltf::json::{
    self,
    animation::{Interpolation as Curve, Property},
    validation::Checked::Valid,
};
use std::ops::Range;

/// A channel whose size is known, but which has not been read.
struct Channel<'a> {
    index: usize,
    times: Accessor<'a>,
    values: Accessor<'a>,
    interpolation: Interpolation,
    targets: Targets,
}

enum Targets {
    Node(Target),
    Morphs(Range<usize>),
}

impl Targets {
    fn count(&self) -> usize {
        match self {
            Self::Node(_) => 1,
            Self::Morphs(morphs) => morphs.len(),
        }
    }
}

pub(super) fn read(data: &Data, hierarchy: &Hierarchy, morphs: &MorphsOfNodes) -> Result<Vec<Clip>> {
    let animations = &data.document.animations;
    let channels = try_map(animations, |number, animation| {
        let open = |index| {
            Channel::open(data, animation, index, hierarchy, morphs)
                .at(format_args!("animation {number}, channel {index}"))
        };
        (0..animation.channels.len()).filter_map(|index| open(index).transpose()).collect::<Result<Vec<_>>>()
    })?;
    let all = || channels.iter().flatten();
    limits::TRACKS.check_sum(all().map(|channel| channel.targets.count()))?;
    limits::KEYS.check_sum(all().map(|channel| channel.times.count.saturating_mul(channel.targets.count().max(1))))?;
    try_map(&channels, |number, channels| {
        let mut clip = Clip { name: name_or(&animations[number].name, "clip", number), ..Clip::default() };
        for channel in channels {
            channel.add_to(&mut clip).at(format_args!("animation {number}, channel {}", channel.index))?;
        }
        Ok(clip)
    })
}

impl<'a> Channel<'a> {
    /// `None` for a channel with no keys, or of a property that is not drawn.
    fn open(
        data: &'a Data,
        animation: &json::Animation,
        index: usize,
        hierarchy: &Hierarchy,
        morphs: &MorphsOfNodes,
    ) -> Result<Option<Self>> {
        let json = &animation.channels[index];
        let node = hierarchy.node(json.target.node.value())?;
        let targets = match json.target.path {
            Valid(Property::Translation) => Targets::Node(Target::Translation(node)),
            Valid(Property::Rotation) => Targets::Node(Target::Rotation(node)),
            Valid(Property::Scale) => Targets::Node(Target::Scale(node)),
            Valid(Property::MorphTargetWeights) => {
                Targets::Morphs(morphs.get(&json.target.node.value()).cloned().unwrap_or_default())
            }
            _ => return Ok(None),
        };
        let sampler = lookup(&animation.samplers, "sampler", json.sampler.value())?;
        let interpolation = match sampler.interpolation {
            Valid(Curve::Step) => Interpolation::Step,
            Valid(Curve::CubicSpline) => Interpolation::Cubic,
            _ => Interpolation::Linear,
        };
        let (times, mut values) = (data.accessor(sampler.input.value())?, data.accessor(sampler.output.value())?);
        if matches!(targets, Targets::Node(Target::Rotation(_)) | Targets::Morphs(_)) {
            values = values.fractions();
        }
        ensure!(times.width == 1, "its times are not scalars");
        Ok((times.count > 0).then_some(Self { index, times, values, interpolation, targets }))
    }

    fn add_to(&self, clip: &mut Clip) -> Result<()> {
        self.times.backed_count().at("its times")?;
        let mut times = self.times.numbers()?;
        ensure!(times.iter().all(|time| time.is_finite()), "a time is not a finite number");
        // Rounding in exporters can put a key just before the one that it follows.
        (1..times.len()).for_each(|key| times[key] = times[key].max(times[key - 1]));
        clip.duration = clip.duration.max(times[times.len() - 1]);
        let width = match &self.targets {
            Targets::Node(target) => target.width(),
            Targets::Morphs(morphs) if morphs.is_empty() => return Ok(()),
            Targets::Morphs(morphs) => morphs.len(),
        };
        let Self { interpolation, .. } = *self;
        let needed = times.len() * width * if interpolation == Interpolation::Cubic { 3 } else { 1 };
        let stored = self.values.count.saturating_mul(self.values.width);
        ensure!(stored == needed, "its {} keys need {needed} numbers, but it has {stored}", times.len());
        let values = self.values.numbers()?;
        ensure!(values.iter().all(|value| value.is_finite()), "a value is not a finite number");
        match &self.targets {
            &Targets::Node(target) => clip.tracks.push(Track { target, interpolation, times, values }),
            Targets::Morphs(morphs) => clip.tracks.extend(morphs.clone().enumerate().map(|(column, morph)| {
                let values = values[column..].iter().step_by(width).copied().collect();
                Track { target: Target::Morph(morph), interpolation, times: times.clone(), values }
            })),
        }
        Ok(())
    }
}
