//! One model's poses, morphs, expressions and items: those that its instances share, and those of single ones.

use super::{heap::Heap, mixes::words_of};
use crate::{
    gpu::Result,
    model::{Appearance, Controls, Pose},
    render::{
        abi::{self, end, word},
        prepare::Skeleton,
    },
};
use glam::UVec4;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// How far an appearance can take things from where a clip has them, for the scene's extent.
#[derive(Clone, Copy)]
pub struct Reach {
    pub vertices: f32,
    /// Of the nodes' origins, whether they have vertices or not.
    pub nodes: f32,
}

impl Reach {
    /// No vertex moves by more than `most`.
    fn of(skeleton: &Skeleton, pose: &Pose, most: f32) -> Self {
        let mut nodes = 0.0;
        if !pose.is_empty() {
            let [rest, posed] = [&Pose::new(), pose].map(|pose| skeleton.model.node_matrices(None, 0.0, pose));
            nodes = rest.iter().zip(&posed).map(|(a, b)| a.translation.distance(b.translation)).fold(0.0, f32::max);
        }
        // That bound is far more than is needed where many bones are posed.
        Self { vertices: most.min(2.0 * skeleton.extent() + nodes), nodes }
    }
}

struct Entry {
    /// In the model's records.
    words: Range<u32>,
    shown: Vec<bool>,
    reach: Reach,
}

/// Each is known by where its record starts.
pub struct Appearances {
    entries: FxHashMap<u32, Entry>,
    /// For each part, how many of them show it.
    showing: Vec<u32>,
    /// Whether any has mirrored a bone.
    pub mirrors: bool,
}

impl Appearances {
    pub fn new(part_count: usize) -> Self {
        Self { entries: FxHashMap::default(), showing: vec![0; part_count], mirrors: false }
    }

    pub fn insert(&mut self, skeleton: &Skeleton, records: &mut Heap<UVec4>, controls: &Controls) -> Result<u32> {
        let appearance = skeleton.model.appearance(controls);
        let record = record(skeleton, &appearance);
        let reach = Reach::of(skeleton, &appearance.pose, bytemuck::cast::<_, abi::Appearance>(record[0]).reach);
        let words = records.insert(&record)?;

        let Appearance { shown, pose, .. } = appearance;
        self.showing.iter_mut().zip(&shown).for_each(|(count, &shown)| *count += u32::from(shown));
        self.mirrors |= pose.values().any(|offset| offset.scale.element_product() < 0.0);
        let start = words.start;
        self.entries.insert(start, Entry { words, shown, reach });
        Ok(start)
    }

    /// Does nothing if there is none at `start`.
    pub fn remove(&mut self, records: &mut Heap<UVec4>, start: u32) {
        let Some(entry) = self.entries.remove(&start) else { return };
        self.showing.iter_mut().zip(entry.shown).for_each(|(count, shown)| *count -= u32::from(shown));
        records.remove(entry.words);
    }

    /// Of the one at `start`.
    pub fn reach(&self, start: u32) -> Reach {
        self.entries[&start].reach
    }

    /// Whether any shows a part.
    pub fn show(&self, part: usize) -> bool {
        self.showing[part] > 0
    }

    /// Whether some show a part that others hide.
    pub fn differ_in_parts(&self) -> bool {
        self.showing.iter().any(|&count| count > 0 && (count as usize) < self.entries.len())
    }
}

/// See `Appearance` in shaders/lib/instances.glsl.
fn record(skeleton: &Skeleton, appearance: &Appearance) -> Vec<UVec4> {
    let reaches = appearance.morphs.iter().zip(&skeleton.morph_reaches);
    let morph_reach = reaches.map(|(weight, reach)| weight.unwrap_or(0.0).abs() * reach).sum();
    let reach = skeleton.rest_leverage.reach(&skeleton.model, appearance, morph_reach);
    let mut header = abi::Appearance { reach, ..Default::default() };
    let mut words = vec![UVec4::ZERO; 1 + appearance.shown.len().div_ceil(128)];
    for (part, &shown) in appearance.shown.iter().enumerate() {
        words[1 + part / 128][part / 32 % 4] |= u32::from(shown) << (part % 32);
    }
    if appearance.morphs.iter().any(Option::is_some) {
        header.morphs = end(&words);
        words.extend(
            appearance
                .morphs
                .iter()
                .map(|weight| UVec4::new(weight.is_some().into(), weight.unwrap_or(0.0).to_bits(), 0, 0)),
        );
    }
    if !appearance.pose.is_empty() {
        header.offsets = end(&words);
        for node in &skeleton.order {
            words.extend(words_of(appearance.pose.get(node).copied().unwrap_or_default()));
        }
    }
    words[0] = word(header);
    words
}
