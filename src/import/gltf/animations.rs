//! Animations, as clips.

use super::{
    accessor::Accessor,
    buffers::Data,
    nodes::name_or,
    pointers::{Pointed, Pointers},
    scene::MorphsOfNodes,
};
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
    place: String,
    times: Accessor<'a>,
    values: Accessor<'a>,
    interpolation: Interpolation,
    targets: Targets<'a>,
}

enum Targets<'a> {
    Node(Target),
    /// With the values that give each a weight of 0, unless those are 0 too.
    Morphs(Range<usize>, &'a [f32]),
}

impl Targets<'_> {
    fn count(&self) -> usize {
        match self {
            Self::Node(_) => 1,
            Self::Morphs(morphs, _) => morphs.len(),
        }
    }
}

pub(super) fn read(
    data: &Data,
    hierarchy: &Hierarchy,
    morphs: &MorphsOfNodes,
    pointers: &Pointers,
) -> Result<Vec<Clip>> {
    let animations = &data.document.animations;
    let channels = try_map(animations, |number, animation| {
        let plain = |index| Channel::open(data, animation, index, hierarchy, morphs);
        let pointed = data.document.pointers[number].iter().map(|(sampler, pointer)| {
            let Some(Pointed { morphs, zeros }) = pointers.get(pointer) else { return Ok(None) };
            let targets = Targets::Morphs(morphs.clone(), zeros);
            Channel::of_sampler(data, animation, (*sampler, pointer.clone()), targets, false)
        });
        let channels = (0..animation.channels.len()).map(plain).chain(pointed);
        channels.filter_map(Result::transpose).collect::<Result<Vec<_>>>().at(format_args!("animation {number}"))
    })?;
    let all = || channels.iter().flatten();
    limits::TRACKS.check_sum(all().map(|channel| channel.targets.count()))?;
    limits::KEYS.check_sum(all().map(|channel| channel.times.count.saturating_mul(channel.targets.count().max(1))))?;
    try_map(&channels, |number, channels| {
        let mut clip = Clip { name: name_or(&animations[number].name, "clip", number), ..Clip::default() };
        for channel in channels {
            channel.add_to(&mut clip).at(format_args!("animation {number}, {}", channel.place))?;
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
        let place = format!("channel {index}");
        let node = hierarchy.node(json.target.node.value()).at(&place)?;
        let targets = match json.target.path {
            Valid(Property::Translation) => Targets::Node(Target::Translation(node)),
            Valid(Property::Rotation) => Targets::Node(Target::Rotation(node)),
            Valid(Property::Scale) => Targets::Node(Target::Scale(node)),
            Valid(Property::MorphTargetWeights) => {
                Targets::Morphs(morphs.get(&json.target.node.value()).cloned().unwrap_or_default(), &[])
            }
            _ => return Ok(None),
        };
        let are_fractions = matches!(targets, Targets::Node(Target::Rotation(_)) | Targets::Morphs(..));
        Self::of_sampler(data, animation, (json.sampler.value(), place), targets, are_fractions)
    }

    fn of_sampler(
        data: &'a Data,
        animation: &json::Animation,
        (sampler, place): (usize, String),
        targets: Targets<'a>,
        are_fractions: bool,
    ) -> Result<Option<Self>> {
        let sampler = lookup(&animation.samplers, "sampler", sampler).at(&place)?;
        let interpolation = match sampler.interpolation {
            Valid(Curve::Step) => Interpolation::Step,
            Valid(Curve::CubicSpline) => Interpolation::Cubic,
            _ => Interpolation::Linear,
        };
        let [times, values] = [sampler.input, sampler.output].map(|index| data.accessor(index.value()).at(&place));
        let (times, values) = (times?, if are_fractions { values?.fractions() } else { values? });
        ensure!(times.width == 1, "{place}: its times are not scalars");
        Ok((times.count > 0).then_some(Self { place, times, values, interpolation, targets }))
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
            Targets::Morphs(morphs, _) if morphs.is_empty() => return Ok(()),
            Targets::Morphs(morphs, _) => morphs.len(),
        };
        let Self { interpolation, .. } = *self;
        let per_key = if interpolation == Interpolation::Cubic { 3 } else { 1 };
        let needed = times.len() * width * per_key;
        let stored = self.values.count.saturating_mul(self.values.width);
        ensure!(stored == needed, "its {} keys need {needed} numbers, but it has {stored}", times.len());
        let values = self.values.numbers()?;
        ensure!(values.iter().all(|value| value.is_finite()), "a value is not a finite number");
        match &self.targets {
            &Targets::Node(target) => clip.tracks.push(Track { target, interpolation, times, values }),
            Targets::Morphs(morphs, zeros) => clip.tracks.extend(morphs.clone().enumerate().map(|(column, morph)| {
                let mut values = Vec::from_iter(values[column..].iter().step_by(width).copied());
                let zero = zeros.get(column).unwrap_or(&0.0);
                values.iter_mut().skip(per_key / 2).step_by(per_key).for_each(|value| *value -= zero);
                Track { target: Target::Morph(morph), interpolation, times: times.clone(), values }
            })),
        }
        Ok(())
    }
}
