//! Pipelines, each made when it is first needed and specialized for just what its work uses.

use super::{
    abi::Variant,
    error::{Error, Result},
    shaders::{Shaders, Slot},
};
use crate::gpu::{Binding, Compiling, Gpu, GraphicsDesc, Layout, Pipeline, PipelineDesc, Recording};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// A resource, with the name that the shaders know it by.
pub type Named = (&'static str, Binding);

/// All that makes a pipeline.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Program {
    /// A compute or vertex shader, and perhaps a fragment shader.
    files: (&'static str, Option<&'static str>),
    variant: Variant,
    graphics: Option<GraphicsDesc>,
}

impl Program {
    pub fn compute(file: &'static str) -> Self {
        Self { files: (file, None), variant: Variant::default(), graphics: None }
    }

    pub fn graphics(vertex: &'static str, fragment: Option<&'static str>, graphics: GraphicsDesc) -> Self {
        Self { files: (vertex, fragment), variant: Variant::default(), graphics: Some(graphics) }
    }

    pub fn with(self, variant: Variant) -> Self {
        Self { variant, ..self }
    }

    fn files(&self) -> impl Iterator<Item = &'static str> + use<> {
        [self.files.0].into_iter().chain(self.files.1)
    }
}

/// The resources that a program's shaders use, whatever the variant.
struct Interface {
    slots: Vec<Slot>,
    layout: Rc<Layout>,
}

pub struct Pipelines {
    gpu: Rc<Gpu>,
    pub shaders: Shaders,
    interfaces: FxHashMap<(&'static str, Option<&'static str>), Interface>,
    made: FxHashMap<Program, Pipeline>,
    compiling: Option<(Vec<Program>, Compiling)>,
    /// Whether a recording is given up rather than wait for a pipeline.
    pub gives_up: bool,
    pub binds: u64,
}

impl Pipelines {
    pub fn new(gpu: &Rc<Gpu>, shaders: Shaders) -> Self {
        Self {
            gpu: gpu.clone(),
            shaders,
            interfaces: FxHashMap::default(),
            made: FxHashMap::default(),
            compiling: None,
            gives_up: false,
            binds: 0,
        }
    }

    pub fn count(&self) -> usize {
        self.made.len()
    }

    /// Makes those of `wanted` that are new, side by side.
    pub fn prepare(&mut self, wanted: impl IntoIterator<Item = Program>) -> Result<()> {
        let mut new: FxHashSet<Program> =
            wanted.into_iter().filter(|program| !self.made.contains_key(program)).collect();
        // Some that an earlier frame wanted may have to be finished first.
        while !new.is_empty() {
            let (programs, mut compiling) =
                self.compiling.take().map_or_else(|| self.start(Vec::from_iter(new.clone())), Ok)?;
            if self.gives_up && !compiling.is_finished() {
                self.compiling = Some((programs, compiling));
                return Err(Error::NotReady);
            }
            self.made.extend(programs.into_iter().zip(compiling.finish()?));
            new.retain(|program| !self.made.contains_key(program));
        }
        Ok(())
    }

    fn start(&mut self, programs: Vec<Program>) -> Result<(Vec<Program>, Compiling)> {
        for program in &programs {
            if !self.interfaces.contains_key(&program.files) {
                self.interfaces.insert(program.files, self.interface_of(program)?);
            }
        }
        let describe = |program: &Program| PipelineDesc {
            name: program.files.0,
            layout: self.interfaces[&program.files].layout.clone(),
            shaders: program.files().map(|file| self.shaders.code(file, self.gpu.instrumented)).collect(),
            constants: program.variant.constants(),
            graphics: program.graphics,
        };
        let compiling = Compiling::start(&self.gpu, programs.iter().map(describe).collect())?;
        Ok((programs, compiling))
    }

    fn interface_of(&self, program: &Program) -> Result<Interface> {
        let slots: Vec<_> = program.files().flat_map(|file| self.shaders.slots(file)).collect();
        let layout =
            Layout::new(&self.gpu, program.files.0, slots.iter().map(|slot| (slot.number, slot.kind)).collect())?;
        Ok(Interface { slots, layout: Rc::new(layout) })
    }

    /// Binds `program`, and those of `resources` that its shaders name.
    pub fn bind(
        &mut self,
        commands: &mut Recording,
        program: Program,
        resources: &[&[Named]],
        constants: &[u8],
    ) -> Result<()> {
        self.prepare([program])?;
        self.binds += 1;
        let Interface { slots, layout } = &self.interfaces[&program.files];
        let find = |slot: &Slot| {
            let found = resources.iter().copied().flatten().find(|(name, _)| *name == slot.name);
            let files = || program.files().collect::<Vec<_>>().join(" or ");
            found
                .map(|named| named.1)
                .ok_or_else(|| Error::Shader(format!("{} uses `{}`, which its pass does not bind", files(), slot.name)))
        };
        let bindings = slots.iter().map(find).collect::<Result<Vec<_>>>()?;
        Ok(commands.bind(&self.made[&program], layout, &bindings, constants)?)
    }
}
