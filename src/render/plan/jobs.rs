//! The `culled` pipeline's work for one view: its calls as numbers, raster jobs and shading bins.

use super::{
    bands::Bands,
    calls::{Call, DrawList, Side, Step},
    tuning::Tuning,
    waves::{Wave, waves},
};
use crate::render::{
    abi::{self, AlphaMode, Blending, DrawRange, Job, Numbered, Variant, end},
    error::{Error, Result},
    options::Pipeline,
    store::GpuModel,
};
use glam::Vec2;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The jobs share a queue with a place for this many samples, and each has this many places more.
const SAMPLES_PER_QUEUED: u64 = 4;
const LEAST_QUEUED: u64 = 1 << 15;

/// One dispatch of the software rasteriser.
pub struct RasterJob {
    pub model: usize,
    /// Whose textures it binds.
    pub material: usize,
    pub variant: Variant,
    /// Of the body and of the hull.
    pub cutoffs: Vec2,
}

/// What one shading dispatch takes: the bodies or the hulls of one material.
pub struct ShadingBin {
    /// One of the items that it shades.
    pub item: usize,
    pub variant: Variant,
    pub blending: Blending,
    /// The entries of the numbering that can be its own.
    pub numbered: Range<u32>,
}

pub struct Culling {
    /// The items' ranges, job by job.
    pub ranges: Vec<DrawRange>,
    /// By model.
    pub jobs: Vec<RasterJob>,
    /// The same, for the GPU.
    pub job_table: Vec<Job>,
    pub numbering: Vec<Numbered>,
    pub bins: Vec<ShadingBin>,
    pub waves: Vec<Wave>,
}

impl Culling {
    pub fn new(list: &DrawList, models: &[&GpuModel], (bands, msaa): (&Bands, u32), tuning: &Tuning) -> Result<Self> {
        let mut calls_of = vec![Vec::new(); list.items.len()];
        list.calls.iter().for_each(|call| calls_of[call.item].push(call));
        let samples = bands.pixels * u64::from(msaa);
        let crowds: Vec<_> = models
            .iter()
            .enumerate()
            .map(|(index, model)| (model.instances.count(), list.triangles_drawn(index)))
            .collect();

        let mut culling = Self {
            ranges: Vec::new(),
            jobs: Vec::new(),
            job_table: Vec::new(),
            numbering: Vec::new(),
            bins: Vec::new(),
            waves: waves(&crowds, samples, tuning.budget(Pipeline::Culled)),
        };
        let range_of_item = culling.add_jobs(list, &calls_of);
        culling.share_queue(models, samples, tuning);
        culling.number(list, models, &range_of_item)?;
        Ok(culling)
    }

    /// Returns the index of each item's range.
    fn add_jobs(&mut self, list: &DrawList, calls_of: &[Vec<&Call>]) -> Vec<u32> {
        // Opaque triangles need no texture, and see-through ones none until they are shaded.
        let job_of = |&item: &usize| {
            let cuts = calls_of[item][0].step == Step::Toon && calls_of[item][0].variant.alpha != AlphaMode::Opaque;
            let Variant { layered, under_hair, morphs, .. } = calls_of[item][0].variant;
            (list.items[item].model, layered, under_hair, cuts.then_some(list.items[item].material), morphs)
        };
        let mut items: Vec<usize> = (0..list.items.len()).collect();
        items.sort_by_key(job_of);
        let mut range_of_item = vec![0; items.len()];
        for items in items.chunk_by(|a, b| job_of(a) == job_of(b)) {
            let ((model, layered, under_hair, cutting, _), calls) = (job_of(&items[0]), &calls_of[items[0]]);
            let Variant { msaa, from_light, .. } = calls[0].variant;
            let plain =
                Variant { msaa, from_light, layered, under_hair, ..Variant::default() }.skinning_as(calls[0].variant);
            let for_alpha = Variant { guided: false, ..calls[0].variant.for_alpha_alone() };
            let hull = items.iter().flat_map(|&item| &calls_of[item]).find(|call| call.side == Side::Hull);
            let cutoffs = Vec2::new(calls[0].blending.cutoff, hull.map_or(0.0, |call| call.blending.cutoff));
            self.jobs.push(RasterJob {
                model,
                material: list.items[items[0]].material,
                variant: cutting.map_or(plain, |_| for_alpha),
                cutoffs,
            });
            self.job_table.push(Job { first_range: end(&self.ranges), range_count: end(items), ..Job::default() });
            for &item in items {
                range_of_item[item] = end(&self.ranges);
                self.ranges.push(list.items[item].range);
            }
        }
        range_of_item
    }

    /// Gives each job its share of the queue of large triangles, but no more than it could ever fill.
    fn share_queue(&mut self, models: &[&GpuModel], samples: u64, tuning: &Tuning) {
        let ranges = |job: &Job| &self.ranges[job.first_range as usize..][..job.range_count as usize];
        let meshlets = |ranges: &[DrawRange]| ranges.iter().map(|range| u64::from(range.meshlet_count)).sum::<u64>();
        let (all_meshlets, mut first_queued) = (meshlets(&self.ranges), 0);
        let most = (tuning.limits.visibility_bytes.max(32 << 20) / size_of::<abi::Queued>() as u64)
            / self.jobs.len().max(1) as u64;
        for (row, job) in self.job_table.iter_mut().zip(&self.jobs) {
            let own = meshlets(ranges(row));
            let share = (LEAST_QUEUED + samples / SAMPLES_PER_QUEUED * own / all_meshlets) * tuning.queue_growth;
            // Bodies and hulls, in the half of the queue that any triangle may take.
            let fills = 4 * own * u64::from(abi::MESHLET_TRIANGLES) * u64::from(models[job.model].instances.count());
            (row.first_queued, row.queue_capacity) = (first_queued, share.min(fills).min(most) as u32);
            first_queued += row.queue_capacity;
        }
    }

    /// Numbers every meshlet of every row, for bodies and for hulls, so that the greater number wins a tie.
    fn number(&mut self, list: &DrawList, models: &[&GpuModel], range_of_item: &[u32]) -> Result<()> {
        // Opaque hulls come first and in reverse, as each loses a tie with all that is drawn before it.
        let (hulls, others): (Vec<_>, Vec<_>) = list.calls.iter().partition(|call| call.step == Step::Outline);
        let calls = Vec::from_iter(hulls.into_iter().rev().chain(others));
        let numbers_of = |call: &&Call| {
            let item = &list.items[call.item];
            u64::from(item.range.meshlet_count) * u64::from(models[item.model].instances.row_count())
        };
        let total: u64 = calls.iter().map(numbers_of).sum();
        if total > 1 << abi::NUMBER_BITS {
            let count: u64 = models.iter().map(|model| u64::from(model.instances.row_count())).sum();
            return Err(Error::CrowdTooLarge {
                count: count as usize,
                fits: ((count << abi::NUMBER_BITS) / total) as usize,
            });
        }

        let (mut first_number, mut bins) = (0, FxHashMap::default());
        for call in calls {
            let (item, range, entry) = (&list.items[call.item], range_of_item[call.item], end(&self.numbering));
            // The rasteriser has done the cutting.
            let variant = if call.variant.layered { call.variant } else { call.variant_for(AlphaMode::Opaque) };
            let bin = *bins.entry((item.model, item.material, variant, call.blending.flags)).or_insert_with(|| {
                self.bins.push(ShadingBin {
                    item: call.item,
                    variant,
                    blending: call.blending,
                    numbered: entry..entry,
                });
                self.bins.len() - 1
            });
            self.bins[bin].numbered.end = entry + 1;
            self.ranges[range as usize].first_numbers[usize::from(call.side == Side::Hull)] = first_number;
            self.numbering.push(Numbered { first_number, range, bin: bin as u32 });
            first_number += numbers_of(&call) as u32;
        }
        Ok(())
    }

    /// How many large triangles all jobs can queue.
    pub fn queue_capacity(&self) -> u32 {
        self.job_table.last().map_or(0, |job| job.first_queued + job.queue_capacity)
    }
}
