//! Pipelines, each made when it is first needed and specialized for just what its draws use.

use super::Shaders;
use crate::gpu::{Commands, Gpu, GraphicsDesc, Layout, Pipeline, PipelineDesc, Result, Set};
use ash::vk;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{cell::RefCell, rc::Rc};

/// Shaders write sRGB-encoded values themselves, as the looks are defined on those.
pub const COLOR_FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
pub const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

/// The specialization constants of shaders/variant.glsl.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    pub samples: u32,
    pub from_light: bool,
    pub morphs: bool,
    pub phase: u32,
    pub skin_in_vertex: bool,
    pub shading: Shading,
    pub alpha: AlphaMode,
    pub ink: Ink,
    pub textured: bool,
    pub detailed: bool,
    pub emissive: bool,
    pub contour: bool,
    pub shadowed: bool,
    pub smooth_edges: bool,
    /// Not a constant, but part of the pipeline all the same.
    pub wireframe: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Shading {
    Bands,
    Ramp,
    Steps,
    MToon,
    #[default]
    Unlit,
    ShowNormals,
    ShowWeights,
    ShowClusters,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum AlphaMode {
    #[default]
    Opaque,
    Masked,
    Cut,
    SeeThrough,
    NearlySolid,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Ink {
    #[default]
    Flat,
    Tinted,
    Lit,
}

impl Variant {
    /// Whether its vertex shader reads the surface plane of the shared vertex buffer.
    pub fn reads_surface(&self) -> bool {
        self.textured || self.detailed || self.shading == Shading::Steps
    }

    fn constants(&self) -> [u32; 14] {
        [
            self.samples.max(1),
            self.from_light.into(),
            self.morphs.into(),
            self.phase,
            self.skin_in_vertex.into(),
            self.shading as u32,
            self.alpha as u32,
            self.ink as u32,
            self.textured.into(),
            self.detailed.into(),
            self.emissive.into(),
            self.contour.into(),
            self.shadowed.into(),
            self.smooth_edges.into(),
        ]
    }
}

/// A compute shader, or a pair of graphics shaders.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Program {
    Pose,
    Clear,
    /// A compute shader that works on geometry, by file name.
    Compute(&'static str),
    Toon,
    Outline,
    /// The body, writing only depth.
    Depth,
    Ground,
}

pub struct Pipelines {
    gpu: Rc<Gpu>,
    pub shaders: Shaders,
    /// For shaders/rig.glsl.
    pub rig_layout: Layout,
    /// For shaders/geometry.glsl and shaders/look.glsl.
    pub layout: Layout,
    pub clear_layout: Layout,
    made: RefCell<FxHashMap<(Program, Variant), Pipeline>>,
}

impl Pipelines {
    pub fn new(gpu: &Rc<Gpu>, shaders: Shaders) -> Result<Self> {
        Ok(Self {
            rig_layout: Layout::new(gpu, "rig", &[[0, 13, 0, 0]])?,
            clear_layout: Layout::new(gpu, "clear", &[[0, 0, 0, 1]])?,
            layout: Layout::new(gpu, "geometry and look", &[[1, 15, 1, 0], [1, 0, 9, 0]])?,
            made: RefCell::default(),
            gpu: gpu.clone(),
            shaders,
        })
    }

    /// How many pipelines have been made.
    pub fn count(&self) -> usize {
        self.made.borrow().len()
    }

    /// Makes those of `wanted` that are new, all at once.
    pub fn prepare(&self, wanted: impl IntoIterator<Item = (Program, Variant)>) -> Result<()> {
        let mut made = self.made.borrow_mut();
        let new: FxHashSet<_> = wanted.into_iter().filter(|key| !made.contains_key(key)).collect();
        if !new.is_empty() {
            let descs: Vec<_> = new.iter().map(|&(program, variant)| self.describe(program, variant)).collect();
            made.extend(new.iter().copied().zip(Pipeline::many(&self.gpu, &descs)?));
        }
        Ok(())
    }

    pub fn bind(&self, commands: &mut Commands, program: Program, variant: Variant, sets: &[Set]) -> Result<()> {
        self.prepare([(program, variant)])?;
        commands.bind(&self.made.borrow()[&(program, variant)], self.layout_of(program), sets);
        Ok(())
    }

    fn layout_of(&self, program: Program) -> &Layout {
        match program {
            Program::Pose => &self.rig_layout,
            Program::Clear => &self.clear_layout,
            _ => &self.layout,
        }
    }

    fn describe(&self, program: Program, variant: Variant) -> PipelineDesc<'_> {
        let covers = variant.alpha == AlphaMode::Masked && variant.samples > 1;
        let (name, files): (_, &[&str]) = match program {
            Program::Pose => ("pose", &["pose.comp"]),
            Program::Clear if variant.samples > 1 => ("clear", &["clear_samples.comp"]),
            Program::Clear => ("clear", &["clear.comp"]),
            Program::Compute(file) => (file.trim_end_matches(".comp"), &[file]),
            Program::Toon if covers => ("masked toon", &["toon.vert", "toon_masked.frag"]),
            Program::Toon => ("toon", &["toon.vert", "toon.frag"]),
            Program::Outline if covers => ("masked outline", &["outline.vert", "outline_masked.frag"]),
            Program::Outline => ("outline", &["outline.vert", "outline.frag"]),
            Program::Depth if variant.alpha == AlphaMode::Opaque => ("depth", &["toon.vert"]),
            Program::Depth => ("masked depth", &["toon.vert", "depth.frag"]),
            Program::Ground => ("ground", &["ground.vert", "ground.frag"]),
        };
        let graphics = GraphicsDesc {
            color: (!variant.from_light).then_some(COLOR_FORMAT),
            depth: Some(DEPTH_FORMAT),
            samples: variant.samples,
            blend: matches!(variant.alpha, AlphaMode::SeeThrough | AlphaMode::NearlySolid),
            writes_color: program != Program::Depth,
            wireframe: variant.wireframe,
        };
        PipelineDesc {
            name,
            layout: self.layout_of(program),
            shaders: files.iter().map(|file| self.shaders.get(file)).collect(),
            constants: variant.constants().into(),
            graphics: files[0].ends_with(".vert").then_some(graphics),
        }
    }
}
