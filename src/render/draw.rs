//! The toon, outline and blend passes: draws from the shared vertex buffer, a batch at a time.

use super::{
    buffers::{Buffers, Slot},
    layout::{Ground, Push, Run},
    look,
    pipelines::{Pipelines, Program, Variant},
    plan::{Draw, Plan, Step},
    stage::Dressing,
};
use crate::gpu::{Attachments, Buffer, Commands, DrawState, Fault, Result, Set, Use};
use ash::vk;
use std::cell::Cell;

/// All that the passes of one view, the camera's or the light's, record with.
pub struct Context<'a> {
    pub pipelines: &'a Pipelines,
    pub buffers: &'a Buffers,
    pub indices: &'a Buffer,
    pub dressing: &'a Dressing,
    pub look_sets: &'a [Set],
    pub plan: &'a Plan,
    /// With what the view decides filled in.
    pub variant: Variant,
    pub set: Set,
    /// The first batch clears them.
    pub attachments: Cell<Attachments<'a>>,
    /// Drawn by the first batch, under everything.
    pub ground: Option<Ground>,
}

/// A draw, and where its vertices are.
pub struct Call {
    pub draw: Draw,
    pub source: Source,
}

pub enum Source {
    /// All the triangles of a run, and its index among the frame's.
    Run(Run, u32),
    /// Those that the indirect command with this index names.
    Survivors(usize),
}

impl Context<'_> {
    /// The name of a pass; all of the light's count as one.
    pub fn pass_name(&self, name: &'static str) -> &'static str {
        if self.variant.from_light { "shadow" } else { name }
    }

    /// Binds a compute shader that works on the view's geometry.
    pub fn bind_compute(
        &self,
        commands: &mut Commands,
        shader: &'static str,
        variant: Variant,
        set: Set,
        push: Push,
    ) -> Result<()> {
        self.pipelines.bind(commands, Program::Compute(shader), variant, &[set])?;
        let shared = self.dressing.style.settings();
        commands.push(&self.pipelines.layout, &look::sliders(shared, shared, push));
        Ok(())
    }

    /// Runs `skin`, which fills the shared vertex buffer, between the draws that read it before and after.
    pub fn skin_pass(&self, commands: &mut Commands, skin: impl FnOnce(&mut Commands) -> Result<()>) -> Result<()> {
        commands.pass(self.pass_name("skin"), |commands| {
            commands.barrier(Use::DRAW, Use::COMPUTE);
            skin(commands)?;
            if !commands.gpu.injects(Fault::SkinBarrier) {
                commands.barrier(Use::COMPUTE, Use::DRAW);
            }
            Ok(())
        })
    }

    /// Draws one batch. `capacity` is that of the shared vertex buffer.
    pub fn draw(&self, commands: &mut Commands, calls: &[Call], capacity: u32) -> Result<()> {
        let attachments =
            self.attachments.replace(Attachments { clear_color: None, clear_depth: false, ..self.attachments.get() });
        let is_first = attachments.clear_depth;
        if !is_first {
            commands.barrier(Use::COLOR_TARGET | Use::DEPTH_TARGET, Use::COLOR_TARGET | Use::DEPTH_TARGET);
        }
        let pass_of = |call: &Call| match call.draw.step {
            Step::Toon => self.pass_name("toon"),
            Step::Outline => "outline",
            _ => "blend",
        };
        commands.render(attachments, |commands| {
            if is_first {
                // The scope's own clears end at this stamp.
                commands.pass(self.pass_name("clear"), |_| Ok(()))?;
            }
            if let Some(ground) = self.ground.filter(|_| is_first) {
                commands.pass("ground", |commands| self.draw_ground(commands, &ground))?;
            }
            for calls in calls.chunk_by(|a, b| pass_of(a) == pass_of(b)) {
                commands.pass(pass_of(&calls[0]), |commands| {
                    calls.iter().try_for_each(|call| self.call(commands, call, capacity))
                })?;
            }
            Ok(())
        })
    }

    fn call(&self, commands: &mut Commands, Call { draw, source }: &Call, capacity: u32) -> Result<()> {
        let piece = &self.plan.pieces[draw.piece];
        self.pipelines.bind(commands, draw.program, draw.variant, &[self.set, self.look_sets[piece.look]])?;
        commands.state(draw.state);
        let (own, shared) = (&self.dressing.looks[piece.look].settings, self.dressing.style.settings());
        let push = look::sliders(own, shared, Push { capacity, cutoff: draw.cutoff, ..Push::default() });
        match *source {
            Source::Run(run, first_run) => {
                commands.push(
                    &self.pipelines.layout,
                    &Push { first_run, first_vertex: run.first_output, vertex_count: run.vertex_count, ..push },
                );
                commands.bind_indices(self.indices);
                commands.draw_indexed(3 * piece.triangles.start..3 * piece.triangles.end, 0, run.instance_count);
            }
            Source::Survivors(command) => {
                commands.push(&self.pipelines.layout, &push);
                commands.bind_indices(&self.buffers[Slot::SurvivorIndices]);
                commands.draw_indirect(&self.buffers[Slot::Commands], command);
            }
        }
        Ok(())
    }

    /// It writes no depth: a foot that dips under the rest pose's soles stays in view.
    fn draw_ground(&self, commands: &mut Commands, ground: &Ground) -> Result<()> {
        let Variant { samples, shadowed, .. } = self.variant;
        let variant =
            Variant { samples, shadowed, alpha: super::pipelines::AlphaMode::SeeThrough, ..Variant::default() };
        self.pipelines.bind(commands, Program::Ground, variant, &[self.set])?;
        commands.state(DrawState {
            cull: vk::CullModeFlags::BACK,
            depth_test: vk::CompareOp::ALWAYS,
            depth_write: false,
        });
        commands.push(&self.pipelines.layout, ground);
        commands.draw(6);
        Ok(())
    }
}
