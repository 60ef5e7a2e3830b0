//! What one model's instances play on top of their clips: layers, turns and given poses. See shaders/lib/mixing.glsl.

use super::{
    clips::Clips,
    envelope::{Envelope, Ranges, angle_of},
    heap::Heap,
    layer::{Layer, Turn, TurnKind},
    table::Table,
};
use crate::{
    gpu::{self, Gpu},
    model::{Pose, Transform, rotation_of},
    render::{
        abi::{JointTurn, LAYER_COUNT_SHIFT, Mix, end, word},
        prepare::Skeleton,
    },
};
use bytemuck::Zeroable;
use glam::{Quat, UVec4, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::{collections::BTreeSet, f32::consts::PI, ops::Range, rc::Rc};

/// Layers are handed out in runs of 1, 2, 4 or 8, and a page holds runs of one length.
const PAGE: u32 = 64;
const LAYERS_PER_TASK: usize = 64 * PAGE as usize;
const WORDS_PER_TURN: u32 = (size_of::<JointTurn>() / size_of::<UVec4>()) as u32;

/// Whose the layers from some place on are.
#[derive(Clone, Copy, Default)]
struct Owner {
    row: u32,
    count: u32,
}

/// All that the instances have played since none was mixed. The envelope holds it, and so seldom changes.
#[derive(Default)]
struct Repertoire {
    blended: BTreeSet<u32>,
    additive: BTreeSet<u32>,
    /// The most additive layers on one instance.
    most_additive: u32,
    /// For each node that has been turned, the widest angle.
    turns: FxHashMap<usize, f32>,
    /// Around the poses that have been given.
    given: Option<Ranges>,
}

pub struct Mixes {
    /// As long as the last row that has been mixed.
    pub rows: Table<Mix>,
    pub layers: Table<Layer>,
    /// Set at the first layer of each run.
    owners: Vec<Owner>,
    /// By the logarithm of their length.
    free_runs: [Vec<u32>; Layer::MAX.ilog2() as usize + 1],
    /// How many instances are mixed.
    count: u32,
    /// By their weights' bits, where they are in the model's records.
    masks: FxHashMap<Vec<u32>, u32>,
    mask_records: BTreeSet<u32>,
    repertoire: Repertoire,
    /// By slot.
    clip_ranges: FxHashMap<u32, Ranges>,
    /// The clips that the envelope was made for; none when it is out of date.
    enveloped: Option<BTreeSet<u32>>,
    /// By node, [`JointTurn::rotation`] for a look; empty until one is needed.
    gazes: Vec<Quat>,
}

fn run_of(mix: Mix) -> Range<usize> {
    let first = (mix.layers & ((1 << LAYER_COUNT_SHIFT) - 1)) as usize;
    first..first + (mix.layers >> LAYER_COUNT_SHIFT) as usize
}

fn size_class(count: usize) -> Option<usize> {
    (count > 0).then(|| count.next_power_of_two().ilog2() as usize)
}

/// Puts `words` in the place of the record at `old`. Returns where they are, or 0 if there are none.
pub fn replace_record(records: &mut Heap<UVec4>, old: Range<u32>, words: &[UVec4]) -> gpu::Result<u32> {
    if old.len() == words.len() {
        records.write(old.start, words);
        return Ok(old.start);
    }
    let new = if words.is_empty() { 0 } else { records.insert(words)?.start };
    if !old.is_empty() {
        records.remove(old);
    }
    Ok(new)
}

/// A translation, a rotation and a scale, as records hold them.
pub fn transform_in(words: &[UVec4]) -> Transform {
    let [translation, rotation, scale] = [0, 1, 2].map(|index| bytemuck::cast::<_, Vec4>(words[index]));
    Transform { translation: translation.truncate(), rotation: Quat::from_vec4(rotation), scale: scale.truncate() }
}

pub fn words_of(Transform { translation, rotation, scale }: Transform) -> [UVec4; 3] {
    [translation.extend(0.0), Vec4::from(rotation), scale.extend(0.0)].map(word)
}

impl Mixes {
    pub fn new(gpu: &Rc<Gpu>) -> gpu::Result<Self> {
        Ok(Self {
            rows: Table::new(gpu, "the instances' mixes")?,
            layers: Table::new(gpu, "the instances' layers")?,
            owners: Vec::new(),
            free_runs: Default::default(),
            count: 0,
            masks: FxHashMap::default(),
            mask_records: BTreeSet::new(),
            repertoire: Repertoire::default(),
            clip_ranges: FxHashMap::default(),
            enveloped: None,
            gazes: Vec::new(),
        })
    }

    /// Whether any instance is mixed.
    pub fn any(&self) -> bool {
        self.count > 0
    }

    #[inline]
    pub fn get(&self, row: u32) -> Mix {
        self.rows.rows().get(row as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub fn layers_of(&self, row: u32) -> &[Layer] {
        &self.layers.rows()[run_of(self.get(row))]
    }

    pub fn turns_of<'a>(&self, row: u32, records: &'a Heap<UVec4>) -> &'a [JointTurn] {
        let Mix { turns, turn_count, .. } = self.get(row);
        bytemuck::cast_slice(&records.table.rows()[turns as usize..][..(WORDS_PER_TURN * turn_count) as usize])
    }

    #[inline]
    fn set(&mut self, row: u32, mix: Mix) {
        let old = self.get(row);
        if mix == old {
            return;
        }
        self.count = self.count + u32::from(old == Mix::default()) - u32::from(mix == Mix::default());
        self.rows.resize(self.rows.rows().len().max(row as usize + 1));
        self.rows.set(row, mix);
        if self.count == 0 {
            self.rows.resize(0);
            self.layers.resize(0);
            (self.owners, self.free_runs, self.repertoire, self.enveloped) = Default::default();
        }
    }

    /// Returns where the mask with these weights, by node, is in `records`.
    pub fn add_mask(&mut self, skeleton: &Skeleton, records: &mut Heap<UVec4>, weights: &[f32]) -> gpu::Result<u32> {
        let mut bits: Vec<_> = skeleton.order.iter().map(|&node| weights[node].to_bits()).collect();
        bits.resize(bits.len().next_multiple_of(4), 0);
        if let Some(&known) = self.masks.get(&bits) {
            return Ok(known);
        }
        let start = records.insert(&Vec::from_iter(bits.chunks(4).map(UVec4::from_slice)))?.start;
        self.masks.insert(bits, start);
        self.mask_records.insert(start);
        Ok(start)
    }

    pub fn has_mask(&self, record: u32) -> bool {
        self.mask_records.contains(&record)
    }

    /// The layers must be sound, and of this model.
    pub fn set_layers(&mut self, row: u32, layers: &[Layer]) {
        let mix = self.get(row);
        let old = run_of(mix);
        let is_alike = |old: &[Layer]| old.iter().zip(layers).all(|(old, new)| old.is_like(new));
        if old.len() != layers.len() || !is_alike(&self.layers.rows()[old.clone()]) {
            self.learn(layers);
        }
        let mut first = old.start as u32;
        if size_class(old.len()) != size_class(layers.len()) {
            if let Some(class) = size_class(old.len()) {
                self.owners[old.start] = Owner::default();
                self.free_runs[class].push(first);
            }
            first = size_class(layers.len()).map_or(0, |class| self.take_run(class));
        }
        if !layers.is_empty() {
            self.owners[first as usize] = Owner { row, count: end(layers) };
        }
        layers.iter().zip(first..).for_each(|(&layer, index)| self.layers.set(index, layer));
        self.set(row, Mix { layers: first | end(layers) << LAYER_COUNT_SHIFT, ..mix });
    }

    fn take_run(&mut self, class: usize) -> u32 {
        self.free_runs[class].pop().unwrap_or_else(|| {
            let page = end(&self.owners);
            self.owners.resize((page + PAGE) as usize, Owner::default());
            self.layers.resize(self.owners.len());
            self.free_runs[class].extend((page..page + PAGE).step_by(1 << class).skip(1).rev());
            page
        })
    }

    /// Makes room in the envelope for one instance's layers.
    fn learn(&mut self, layers: &[Layer]) {
        let Repertoire { blended, additive, most_additive, .. } = &mut self.repertoire;
        let count = layers.iter().filter(|layer| layer.is_additive()).count() as u32;
        let mut is_new = count > *most_additive;
        *most_additive = count.max(*most_additive);
        for layer in layers {
            is_new |= if layer.is_additive() { additive.insert(layer.slot()) } else { blended.insert(layer.slot()) };
        }
        if is_new {
            self.enveloped = None;
        }
    }

    /// Shows `change` each instance's row and layers, on all cores. Where it does more than change their clocks and
    /// weights, they stay as they were, and what it made of them is returned.
    pub fn change_layers(&mut self, change: impl Fn(u32, &mut [Layer]) + Sync) -> Vec<(u32, Vec<Layer>)> {
        let chunks =
            self.layers.rows_mut().par_chunks_mut(LAYERS_PER_TASK).zip(self.owners.par_chunks(LAYERS_PER_TASK));
        let of_chunk = |(layers, owners): (&mut [Layer], &[Owner])| {
            let (mut rest, mut before, mut first) = (Vec::new(), [Layer::zeroed(); Layer::MAX], 0);
            while let Some(&Owner { row, count }) = owners.get(first) {
                let run = &mut layers[first..first + count as usize];
                first += count.max(1) as usize;
                if run.is_empty() {
                    continue;
                }
                before.iter_mut().zip(&*run).for_each(|(before, layer)| *before = *layer);
                change(row, run);
                if !run.iter().zip(&before).all(|(new, old)| new.is_like(old) && new.fault().is_none()) {
                    rest.push((row, run.to_vec()));
                    run.copy_from_slice(&before[..run.len()]);
                }
            }
            rest
        };
        chunks.flat_map_iter(of_chunk).collect()
    }

    /// Whether any layer plays the clip in a slot.
    pub fn plays(&self, slot: u32) -> bool {
        (0..end(self.rows.rows())).any(|row| self.layers_of(row).iter().any(|layer| layer.slot() == slot))
    }

    pub fn forget_clip(&mut self, slot: u32) {
        self.clip_ranges.remove(&slot);
        self.repertoire.blended.remove(&slot);
        self.repertoire.additive.remove(&slot);
        self.forget_envelope();
    }

    pub fn forget_envelope(&mut self) {
        self.enveloped = None;
    }

    /// The turns must be sound, and of this model's nodes.
    pub fn set_turns(
        &mut self,
        row: u32,
        (skeleton, records): (&Skeleton, &mut Heap<UVec4>),
        turns: &[Turn],
    ) -> gpu::Result<()> {
        let packed: Vec<_> = turns.iter().map(|turn| self.packed(skeleton, turn)).collect();
        for turn in turns {
            let of_joint = turns.iter().filter(|other| other.joint == turn.joint);
            let angle = |turn: &Turn| match turn.kind {
                TurnKind::By(rotation) => angle_of(rotation),
                TurnKind::Toward { limit, .. } => limit,
            };
            // In steps, so that a turn that grows does not make a new envelope in every frame.
            let angle = (8.0 * of_joint.map(angle).sum::<f32>().min(PI)).ceil() / 8.0;
            let widest = self.repertoire.turns.entry(turn.joint).or_default();
            if angle > *widest {
                (*widest, self.enveloped) = (angle, None);
            }
        }
        let mix = self.get(row);
        let old = mix.turns..mix.turns + WORDS_PER_TURN * mix.turn_count;
        let start = replace_record(records, old, bytemuck::cast_slice(&packed))?;
        self.set(row, Mix { turns: start, turn_count: end(turns), ..mix });
        Ok(())
    }

    fn packed(&mut self, skeleton: &Skeleton, &Turn { joint, weight, kind }: &Turn) -> JointTurn {
        let turn = JointTurn { node: skeleton.places[joint], weight, ..JointTurn::default() };
        match kind {
            TurnKind::By(rotation) => JointTurn { rotation: rotation.into(), ..turn },
            TurnKind::Toward { target, limit } => {
                if self.gazes.is_empty() {
                    let (rest, facing) =
                        (skeleton.model.node_matrices(None, 0.0, &Pose::new()), skeleton.model.facing());
                    self.gazes = rest.iter().map(|node| rotation_of(node).conjugate() * facing).collect();
                }
                JointTurn { looks: 1, limit: limit.min(2.0 * PI), rotation: self.gazes[joint].into(), target, ..turn }
            }
        }
    }

    /// The pose has a sound transform for each node, or is empty.
    pub fn set_pose(
        &mut self,
        row: u32,
        (skeleton, records): (&Skeleton, &mut Heap<UVec4>),
        pose: &[Transform],
    ) -> gpu::Result<()> {
        let mix = self.get(row);
        if mix.pose == 0 && pose.is_empty() {
            return Ok(());
        }
        let words: Vec<_> =
            skeleton.order.iter().filter_map(|&node| pose.get(node)).flat_map(|&t| words_of(t)).collect();
        let old = mix.pose..mix.pose + if mix.pose == 0 { 0 } else { 3 * end(&skeleton.order) };
        let start = replace_record(records, old, &words)?;
        if !pose.is_empty() {
            let is_first = self.repertoire.given.is_none();
            let given = self.repertoire.given.get_or_insert_with(|| Ranges::of_pose(&skeleton.model, pose));
            if given.make_room_for(pose) || is_first {
                self.forget_envelope();
            }
        }
        self.set(row, Mix { pose: start, ..mix });
        Ok(())
    }

    /// Leaves a row with no mix.
    pub fn clear(&mut self, row: u32, skeleton: &Skeleton, records: &mut Heap<UVec4>) {
        self.set_layers(row, &[]);
        let cleared =
            self.set_turns(row, (skeleton, records), &[]).and_then(|()| self.set_pose(row, (skeleton, records), &[]));
        cleared.expect("an empty record takes no room");
    }

    /// The envelope, if it may be another than at the last call.
    pub fn new_envelope(&mut self, skeleton: &Skeleton, clips: &Clips, sockets: &[usize]) -> Option<Envelope> {
        let (model, Repertoire { blended, additive, most_additive, turns, given }) =
            (&*skeleton.model, &self.repertoire);
        let played: BTreeSet<u32> = self.any().then(|| clips.played().chain(blended.iter().copied()).collect())?;
        if self.enveloped.as_ref() == Some(&played) {
            return None;
        }
        for &slot in played.iter().chain(additive) {
            self.clip_ranges.entry(slot).or_insert_with(|| Ranges::of(model, clips.clip(slot, model)));
        }
        let mut ranges = self.clip_ranges[played.first()?].clone();
        played.iter().skip(1).for_each(|slot| ranges.include(&self.clip_ranges[slot]));
        given.iter().for_each(|given| ranges.include(given));
        ranges.add(&Vec::from_iter(additive.iter().map(|slot| &self.clip_ranges[slot])), *most_additive);
        let turns = Vec::from_iter((0..model.nodes.len()).map(|node| turns.get(&node).copied().unwrap_or(0.0)));
        self.enveloped = Some(played);
        Some(Envelope::of(skeleton, &ranges, &turns, sockets))
    }
}
