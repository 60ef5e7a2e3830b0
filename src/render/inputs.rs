//! What the passes of one view share: its plan, and the buffers that more than one of them uses.

use super::{
    abi::{self, DrawRange, LEVELS, Lists, Probe, View},
    encoder::Encoder,
    error::Result,
    pipelines::Named,
    plan::{Culling, FramePlan, ViewPlan},
    store::GpuModel,
};
use crate::gpu::{Binding, Buffer, Use};
use ash::vk;
use glam::UVec4;
use std::rc::Rc;

/// Shaders write sRGB-encoded values themselves, as the looks are defined on those.
pub const COLOR_FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

pub struct Inputs<'a> {
    pub frame: &'a FramePlan<'a>,
    pub plan: &'a ViewPlan<'a>,
    /// The view's buffers: `view`, `draw_ranges`, `list_counts`, `tally`, `shadow_map`, `layers` and `layer_count`.
    pub of_view: [Named; 7],
    /// For each model, all its own buffers, and its `clocks`, `poses`, `joint_rotations` and `listed_rows`.
    pub of_models: Vec<Vec<Named>>,
    /// A texture that can stand in for any that is not read.
    pub shadow_map: Binding,
    view: Rc<Buffer>,
    list_counts: Rc<Buffer>,
    layer_heads: Rc<Buffer>,
}

impl<'a> Inputs<'a> {
    /// Makes the buffers, and fills those that the CPU knows the contents of. There are lists for `waves` waves.
    pub fn new(
        encoder: &mut Encoder,
        (frame, plan): (&'a FramePlan<'a>, &'a ViewPlan<'a>),
        ranges: &[DrawRange],
        waves: usize,
        shadow_map: Binding,
    ) -> Result<Self> {
        encoder.barrier(Use::ANY, Use::COPY_TO);
        let view = encoder.buffer_with("the view", &[plan.view])?;
        let list_counts =
            encoder.buffer::<[u32; LEVELS as usize]>("the lists' lengths", (waves * frame.models.len()) as u64)?;
        let layers = plan.bands.layer_capacity;
        let layer_heads = encoder.buffer::<u32>("the pixels' first layers", layer_heads(plan))?;
        let of_view = [
            ("view", view.binding()),
            ("draw_ranges", encoder.buffer_with("the draw ranges", ranges)?.binding()),
            ("list_counts", list_counts.binding()),
            ("tally", tally(encoder)?.binding()),
            ("shadow_map", shadow_map),
            ("layers", encoder.buffer::<abi::Layer>("the see-through layers", layers)?.first::<abi::Layer>(layers)),
            ("layer_count", layer_heads.binding()),
        ];
        let of_model = |(index, model): (usize, &&GpuModel)| {
            let rows = u64::from(model.row_capacity());
            let words = rows * u64::from(model.assets.rig.pose_words);
            let rotations = if plan.variant.dual_quaternions { words / 3 } else { 0 };
            let own = [
                ("joint_rotations", encoder.buffer_of::<UVec4>(index, "the joints' rotations", rotations)?.binding()),
                ("clocks", clocks(encoder, index, model, frame.time)?),
                ("poses", encoder.buffer_of::<UVec4>(index, "the poses", words)?.binding()),
                (
                    "listed_rows",
                    encoder.buffer_of::<u32>(index, "the listed instances", rows * u64::from(levels(frame)))?.binding(),
                ),
            ];
            Ok(model.bindings().chain(own).collect())
        };
        let of_models = frame.models.iter().enumerate().map(of_model).collect::<Result<_>>()?;
        Ok(Self { frame, plan, of_view, of_models, shadow_map, view, list_counts, layer_heads })
    }

    /// Starts drawing what `view` sees, with empty lists.
    pub fn look_through(&self, encoder: &mut Encoder, view: View) {
        encoder.barrier(Use::ANY, Use::COPY_TO);
        encoder.zero(&self.list_counts, self.list_counts.size);
        self.set_view(encoder, view);
    }

    /// Goes on with the rows that `view` names, with no layers.
    pub fn start_band(&self, encoder: &mut Encoder, view: View) {
        encoder.barrier(Use::ANY, Use::COPY_TO);
        self.clear_layers(encoder);
        self.set_view(encoder, view);
    }

    fn clear_layers(&self, encoder: &mut Encoder) {
        encoder.zero(&self.layer_heads, 4 * layer_heads(self.plan));
    }

    fn set_view(&self, encoder: &mut Encoder, view: View) {
        encoder.update(&self.view, &[view]);
        encoder.barrier(Use::COPY_TO, Use::COMPUTE | Use::DRAW | Use::FRAGMENTS);
    }

    /// Where one model's lists are, in one wave.
    pub fn lists(&self, wave: u32, model: usize) -> Lists {
        let first_count = (wave * abi::end(&self.frame.models) + model as u32) * LEVELS;
        Lists { first_count, capacity: self.frame.models[model].row_capacity() }
    }

    /// How many squares with this side cover a band.
    pub fn tiles(&self, rows: glam::IVec2, side: u32) -> u32 {
        (self.plan.view.size.x as u32).div_ceil(side) * ((rows.y - rows.x) as u32).div_ceil(side)
    }

    /// How many levels of detail the frame draws.
    pub fn levels(&self) -> u32 {
        levels(self.frame)
    }
}

/// The count of the layers, and each pixel's first.
fn layer_heads(plan: &ViewPlan) -> u64 {
    1 + if plan.bands.is_layered() { plan.bands.pixels } else { 0 }
}

fn levels(frame: &FramePlan) -> u32 {
    if frame.lod > 0.0 { LEVELS } else { 1 }
}

/// Where the GPU counts the frame's work.
pub fn tally(encoder: &mut Encoder) -> Result<Rc<Buffer>> {
    encoder.buffer::<abi::Tally>("the tally", 1_u32)
}

/// Writes where each of a model's clips is at `time`, as [`Use::COPY_TO`].
pub fn clocks(encoder: &mut Encoder, index: usize, model: &GpuModel, time: f64) -> Result<Binding> {
    let clocks = model.clips.clocks(model.model(), time);
    let buffer = encoder.buffer_of::<abi::Clock>(index, "the clips' clocks", clocks.len() as u64)?;
    encoder.update(&buffer, &clocks);
    Ok(buffer.binding())
}

/// The visibility buffer, and what goes with it in the `culled` pipeline.
pub struct Visibility<'a> {
    pub plan: &'a Culling,
    /// `visibility`, `pyramid`, `tile_counts` and `seen`.
    pub bindings: [Named; 4],
    /// It starts with the sizes of the dispatches over what has been drawn.
    pub tiles: Rc<Buffer>,
    buffer: Rc<Buffer>,
    samples: u64,
}

impl<'a> Visibility<'a> {
    pub fn new(encoder: &mut Encoder, inputs: &Inputs, plan: &'a Culling) -> Result<Self> {
        let samples = inputs.plan.bands.pixels * if inputs.plan.variant.msaa { 4 } else { 1 };
        let count_of = |side| inputs.tiles(glam::IVec2::new(0, inputs.plan.bands.rows), side);
        let words = size_of::<abi::TileCounts>() as u32 / 4 + 2 * count_of(abi::TILE_SIDE);
        let tiles = encoder.buffer::<u32>("the tiles", words)?;
        let pyramid =
            if plan.waves.len() > 1 { count_of(abi::PYRAMID_TILE) * (4_u32.pow(abi::PYRAMID_LEVELS) / 3) } else { 0 };
        let visibility = encoder.buffer::<u64>("the visibility buffer", samples)?;
        let bindings = [
            ("visibility", visibility.binding()),
            ("pyramid", encoder.buffer::<u32>("the depth pyramid", pyramid)?.binding()),
            ("tile_counts", tiles.binding()),
            ("seen", seen(encoder, inputs)?.binding()),
        ];
        Ok(Self { plan, bindings, tiles, buffer: visibility, samples })
    }

    /// Starts a band of what `view` sees, with nothing drawn.
    pub fn clear(&self, encoder: &mut Encoder, inputs: &Inputs, view: View) -> Result<()> {
        encoder.pass("clear", |encoder| {
            encoder.barrier(Use::ANY, Use::COPY_TO);
            encoder.zero(&self.buffer, 8 * self.samples);
            encoder.zero(&self.tiles, self.tiles.size);
            inputs.clear_layers(encoder);
            if inputs.plan.variant.probe == Probe::ShowOccluded {
                let marks = seen(encoder, inputs)?;
                encoder.zero(&marks, marks.size);
            }
            inputs.look_through(encoder, view);
            Ok(())
        })
    }
}

/// The triangles that a frozen cull camera has seen, or the samples that hidden ones would have covered.
pub fn seen(encoder: &mut Encoder, inputs: &Inputs) -> Result<Rc<Buffer>> {
    let is_used = inputs.frame.cull_camera.is_some() || inputs.plan.variant.probe == Probe::ShowOccluded;
    encoder.buffer::<u32>("the triangles seen", if is_used { abi::SEEN_WORDS } else { 0 })
}
