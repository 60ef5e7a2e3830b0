//! The `culled` pipeline's work for one view: its calls as numbers, raster jobs and shading bins.

use super::{
    calls::{Call, DrawList, Side},
    tuning::Tuning,
    waves::{Wave, waves},
};
use crate::render::{
    abi::{self, AlphaMode, DrawRange, Ink, Job, Numbered, Step, Variant, View, end},
    error::{Error, Result},
    material::flags,
    options::Pipeline,
    store::GpuModel,
};
use ash::vk::CullModeFlags;
use glam::{FloatExt, IVec2, UVec2, Vec2, Vec4};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A band has at most this many pixels, so that a pixel's index leaves room for its samples' bits.
const MAX_BAND_PIXELS: u64 = 1 << 26;
/// The jobs share a queue with a place for this many samples, and each has this many places more.
const SAMPLES_PER_QUEUED: u64 = 4;
const LEAST_QUEUED: u64 = 1 << 15;
const LEAST_LAYERS: u64 = 4096;
/// The see-through fragments a pixel that there is room for from the start, if nothing and if all is blended.
const LAYERS_PER_PIXEL: [f32; 2] = [0.5, 8.0];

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
    /// See `ShadeConstants` in shaders/shade.comp.
    pub steps: UVec2,
    pub step_cutoffs: Vec4,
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
    /// The rows of each band. A picture that is too large for the visibility buffer is drawn in several.
    pub bands: Vec<IVec2>,
    /// Of the largest band.
    pub pixels: u64,
    /// How many see-through fragments there is room for; 0 if nothing is blended.
    pub layer_capacity: u64,
}

impl Culling {
    pub fn new(list: &DrawList, models: &[&GpuModel], (view, samples): (&View, u32), tuning: &Tuning) -> Result<Self> {
        let limits = tuning.limits;
        let wanted = tuning.layers_per_pixel.max(LAYERS_PER_PIXEL[0].lerp(LAYERS_PER_PIXEL[1], blended_share(list)));
        // In steps, so that the buffer is seldom made anew.
        let layers_per_pixel = ((2.0 * wanted.log2()).ceil() / 2.0).exp2();
        let mut calls_of = vec![Vec::new(); list.items.len()];
        list.calls.iter().for_each(|call| calls_of[call.item].push(call));
        let is_layered = list.calls.iter().any(|call| call.step >= Step::BlendSolid);

        let most_layers = (limits.visibility_bytes / size_of::<abi::Layer>() as u64).max(LEAST_LAYERS);
        let by_layers = if is_layered { (most_layers as f32 / layers_per_pixel) as u64 } else { u64::MAX };
        let most_pixels = (limits.visibility_bytes / (8 * u64::from(samples))).min(by_layers).min(MAX_BAND_PIXELS);
        let rows = (most_pixels / view.size.x as u64).clamp(1, view.size.y as u64) as i32;
        let pixels = (rows * view.size.x) as u64;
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
            waves: waves(&crowds, pixels * u64::from(samples), tuning.budget(Pipeline::Culled)),
            bands: (0..view.size.y)
                .step_by(rows as usize)
                .map(|top| IVec2::new(top, (top + rows).min(view.size.y)))
                .collect(),
            pixels,
            layer_capacity: if is_layered {
                ((pixels as f32 * layers_per_pixel) as u64).clamp(LEAST_LAYERS, most_layers)
            } else {
                0
            },
        };
        let range_of_item = culling.add_jobs(list, &calls_of);
        culling.share_queue(models, pixels * u64::from(samples), tuning);
        culling.number(list, models, &calls_of, &range_of_item)?;
        Ok(culling)
    }

    /// Returns the index of each item's range.
    fn add_jobs(&mut self, list: &DrawList, calls_of: &[Vec<&Call>]) -> Vec<u32> {
        // Opaque triangles need no texture, and see-through ones none until they are shaded.
        let job_of = |&item: &usize| {
            let cuts = calls_of[item][0].step == Step::Toon && calls_of[item][0].variant.alpha != AlphaMode::Opaque;
            (list.items[item].model, calls_of[item][0].step > Step::Toon, cuts.then_some(list.items[item].material))
        };
        let mut items: Vec<usize> = (0..list.items.len()).collect();
        items.sort_by_key(job_of);
        let mut range_of_item = vec![0; items.len()];
        for items in items.chunk_by(|a, b| job_of(a) == job_of(b)) {
            let ((model, layered, cutting), calls) = (job_of(&items[0]), &calls_of[items[0]]);
            let Variant { msaa, from_light, .. } = calls[0].variant;
            let plain = Variant { msaa, from_light, layered, ..Variant::default() }.skinning_as(calls[0].variant);
            let for_alpha = Call { step: Step::BlendDepth, ..*calls[0] }.variant_for(calls[0].variant.alpha);
            let hull = items.iter().flat_map(|&item| &calls_of[item]).find(|call| call.side == Side::Hull);
            let cutoffs = Vec2::new(calls[0].cutoff, hull.map_or(0.0, |call| call.cutoff));
            self.jobs.push(RasterJob {
                model,
                material: list.items[items[0]].material,
                variant: cutting.map_or(plain, |_| for_alpha),
                cutoffs,
            });
            self.job_table.push(Job { first_range: end(&self.ranges), range_count: end(items), ..Job::default() });
            for &item in items {
                let range = list.items[item].range;
                let draws_backs =
                    calls_of[item].iter().any(|call| call.side == Side::Body && call.state.cull == CullModeFlags::NONE);
                range_of_item[item] = end(&self.ranges);
                self.ranges.push(DrawRange { flags: range.flags | flags([(abi::TWO_SIDED, draws_backs)]), ..range });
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

    /// Numbers every meshlet of every row, for bodies and for hulls, so that the greater number is drawn later.
    fn number(
        &mut self,
        list: &DrawList,
        models: &[&GpuModel],
        calls_of: &[Vec<&Call>],
        range_of_item: &[u32],
    ) -> Result<()> {
        // Opaque hulls come first, as they lose every tie. A see-through body counts once for all its steps.
        let mut calls: Vec<_> =
            list.calls.iter().filter(|call| !matches!(call.step, Step::BlendSolid | Step::BlendDepth)).collect();
        calls.sort_by_key(|call| call.step != Step::Outline);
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
            let own = shading_bin(call, &calls_of[call.item], entry);
            let bin = *bins.entry((item.model, item.material, own.variant, own.steps)).or_insert_with(|| {
                self.bins.push(own);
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

/// Of the triangles.
fn blended_share(list: &DrawList) -> f32 {
    let triangles = |step: Step| {
        let calls = list.calls.iter().filter(|call| call.step == step && call.side == Side::Body);
        calls.map(|call| list.items[call.item].mesh.triangles.len()).sum::<usize>() as f32
    };
    triangles(Step::Blend) / (triangles(Step::Blend) + triangles(Step::Toon)).max(1.0)
}

/// The bin for one side of an item, whose calls are `siblings`.
fn shading_bin(call: &Call, siblings: &[&Call], entry: u32) -> ShadingBin {
    let layered = call.step >= Step::BlendSolid;
    // The rasteriser has done the cutting.
    let variant = Variant { layered, ..call.variant_for(if layered { call.variant.alpha } else { AlphaMode::Opaque }) };
    let mut bin =
        ShadingBin { item: call.item, variant, steps: UVec2::ZERO, step_cutoffs: Vec4::ZERO, numbered: entry..entry };
    for sibling in siblings.iter().filter(|sibling| layered && sibling.side == call.side) {
        let own = flags([
            (1 << sibling.step as u32, true),
            (abi::BLEND_WRITES_DEPTH, sibling.step == Step::Blend && sibling.state.depth_write),
            (abi::IS_HULL, variant.ink != Ink::NoInk),
        ]);
        bin.steps |= UVec2::new(own, if sibling.state.cull == CullModeFlags::NONE { own } else { 0 });
        bin.step_cutoffs[sibling.step as usize - Step::BlendSolid as usize] = sibling.cutoff;
    }
    bin
}
