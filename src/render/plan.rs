//! What one view draws, and in which order. All three pipelines follow the same plan, which is why
//! coplanar and blended surfaces come out the same in each.

use super::{
    DebugView,
    geometry::Geometry,
    layout::Run,
    look::Look,
    pipelines::{AlphaMode, Ink, Program, Shading, Variant},
    stage::{Dressing, Stage},
};
use crate::{
    gpu::DrawState,
    model::{Alpha, Shell},
};
use ash::vk::{CompareOp, CullModeFlags};
use std::ops::Range;

/// The steps of a view, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Toon,
    Outline,
    /// The texels of blended materials that are nearly solid, which write depth.
    BlendSolid,
    /// The see-through rest, by render queue and then in the model's order: never by distance, which pops.
    Blend,
    /// The depth of see-through surfaces, so that their hulls do not show through them as ink.
    BlendDepth,
    BlendOutline,
}

/// One mesh, for one group of instances.
pub struct Piece {
    /// Its flags name all the sides that its draws use.
    pub run: Run,
    pub triangles: Range<u32>,
    pub look: usize,
    /// Whether it hides all that is behind it.
    pub occludes: bool,
}

#[derive(Clone, Copy)]
pub struct Draw {
    pub step: Step,
    pub piece: usize,
    pub program: Program,
    pub variant: Variant,
    pub state: DrawState,
    pub cutoff: f32,
}

impl Draw {
    /// The planes of the shared vertex buffer that it reads, as a run's flags.
    pub fn reads(&self) -> u32 {
        let side = if self.program == Program::Outline { Run::HULL } else { Run::BODY };
        side | if self.variant.reads_surface() { Run::SURFACE } else { 0 }
    }
}

impl Piece {
    /// Its run, for skinning just what `draws` read.
    pub fn run_for(&self, draws: &[Draw]) -> Run {
        let flags = draws.iter().fold(self.run.flags & !(Run::BODY | Run::HULL), |flags, draw| flags | draw.reads());
        Run { flags, ..self.run }
    }

    /// Its triangles, over all its instances.
    pub fn triangle_total(&self) -> u64 {
        self.triangles.len() as u64 * u64::from(self.run.instance_count)
    }
}

#[derive(Default)]
pub struct Plan {
    pub pieces: Vec<Piece>,
    /// By step, and then by piece.
    pub draws: Vec<Draw>,
}

/// A blended surface casts a shadow where its alpha is at least this.
const SHADOW_CUTOFF: f32 = 0.5;

impl Plan {
    /// `view` is the variant with what the view decides filled in.
    pub fn new(
        stage: &Stage,
        geometry: &Geometry,
        dressing: &Dressing,
        view: Variant,
        debug: DebugView,
        height: u32,
    ) -> Self {
        let mut shown = Vec::new();
        for group in &stage.groups {
            for mesh in &geometry.shapes[group.model].levels[group.level] {
                let part = &stage.scene.models[group.model].parts[mesh.part];
                shown.extend(
                    dressing.look_if_shown(group.model, mesh.part, part).map(|look| (look, part.shell, mesh, group)),
                );
            }
        }
        shown.sort_by_key(|&(look, ..)| (dressing.looks[look].material.render_queue, look));

        let mut plan = Self::default();
        for (index, shell, mesh, group) in shown {
            let look = &dressing.looks[index];
            let opaque = look.material.alpha == Alpha::Opaque;
            // The others' hulls lie against them, and would show wherever they themselves do not.
            let hides_its_hull = matches!(shell, Shell::Closed | Shell::Open) || opaque && look.material.two_sided;
            let outlined = look.is_outlined() && hides_its_hull && debug == DebugView::Off && !view.from_light;
            // Where holes show the inside of a hull, the inside of the body is drawn over it.
            let lined = outlined && (shell == Shell::Open || matches!(look.material.alpha, Alpha::Mask { .. }));
            let two_sided = look.material.two_sided || lined || view.from_light;
            let flag = |flag, on| if on { flag } else { 0 };
            let flags = Run::BODY
                | flag(Run::HULL, outlined)
                | flag(Run::TWO_SIDED, two_sided || outlined && !opaque)
                | flag(Run::INSIDE_OUT, shell == Shell::InsideOut)
                | flag(Run::OPEN, shell != Shell::Closed)
                | flag(Run::SHOW_OUTLINE_NORMAL, debug == DebugView::OutlineNormals);
            let run = Run {
                flags,
                first_instance: group.instances.start,
                instance_count: group.instances.len() as u32,
                ..mesh.run
            };
            let run = look.shape(run, dressing.style.settings(), height as f32);
            plan.add_draws(look, shading_variant(look, view, debug), two_sided, outlined.then_some(shell));
            plan.pieces.push(Piece { run, triangles: mesh.triangles.clone(), look: index, occludes: opaque });
        }
        plan.draws.sort_by_key(|draw| draw.step);
        plan
    }

    /// Adds the draws of the next piece.
    fn add_draws(&mut self, look: &Look, shaded: Variant, two_sided: bool, hull_of: Option<Shell>) {
        let outlined = hull_of.is_some();
        let near_side = if hull_of == Some(Shell::InsideOut) { CullModeFlags::BACK } else { CullModeFlags::FRONT };
        // The body wins a tie with a hull, and a later body one with an earlier.
        let cull = if two_sided { CullModeFlags::NONE } else { CullModeFlags::BACK };
        let body = DrawState { cull, depth_test: CompareOp::GREATER_OR_EQUAL, depth_write: true };
        let hull = DrawState { cull: near_side, depth_test: CompareOp::GREATER, depth_write: true };
        let mut add = |step, program, state, alpha, cutoff| {
            let variant = trimmed(Variant { alpha, ..shaded }, program);
            self.draws.push(Draw { step, piece: self.pieces.len(), program, variant, state, cutoff });
        };
        let ink_cutoff = look.settings.outline.alpha_cutoff;
        let solid = if shaded.from_light { Program::Depth } else { Program::Toon };
        let (hull_step, hull_alpha, hull_cutoff) = match look.material.alpha {
            Alpha::Opaque => {
                add(Step::Toon, solid, body, AlphaMode::Opaque, 0.0);
                (Step::Outline, AlphaMode::Opaque, 0.0)
            }
            Alpha::Mask { cutoff } => {
                add(Step::Toon, solid, body, AlphaMode::Masked, cutoff);
                // Ink never stands where the body has been cut away.
                (Step::Outline, AlphaMode::Masked, cutoff.max(ink_cutoff))
            }
            Alpha::Blend { .. } if shaded.from_light => {
                return add(Step::Toon, solid, body, AlphaMode::Cut, SHADOW_CUTOFF);
            }
            Alpha::Blend { solid_from, writes_depth } => {
                if look.material.base_color.w >= solid_from {
                    add(Step::BlendSolid, solid, body, AlphaMode::NearlySolid, solid_from);
                }
                add(
                    Step::Blend,
                    solid,
                    DrawState { depth_write: writes_depth, ..body },
                    AlphaMode::SeeThrough,
                    solid_from,
                );
                if outlined {
                    add(
                        Step::BlendDepth,
                        Program::Depth,
                        DrawState { cull: CullModeFlags::NONE, ..body },
                        AlphaMode::Cut,
                        ink_cutoff,
                    );
                }
                (Step::BlendOutline, AlphaMode::Cut, ink_cutoff)
            }
        };
        if outlined {
            add(hull_step, Program::Outline, hull, hull_alpha, hull_cutoff);
        }
    }

    /// The triangles that its draws take in when nothing is culled.
    pub fn triangles_unculled(&self) -> u64 {
        self.draws.iter().map(|draw| self.pieces[draw.piece].triangle_total()).sum()
    }
}

fn shading_variant(look: &Look, view: Variant, debug: DebugView) -> Variant {
    let Variant { samples, from_light, morphs, skin_in_vertex, shadowed, .. } = view;
    let own =
        Variant { samples, from_light, morphs: morphs && skin_in_vertex, skin_in_vertex, shadowed, ..look.variant };
    let shading = match debug {
        DebugView::Off => return own,
        DebugView::Wireframe => return Variant { wireframe: true, ..own },
        DebugView::Normals | DebugView::OutlineNormals => Shading::ShowNormals,
        DebugView::Weights => Shading::ShowWeights,
        DebugView::Clusters => Shading::ShowClusters,
    };
    Variant { shading, detailed: true, emissive: false, contour: false, shadowed: false, ..own }
}

/// Switches off all that `program` has no use for, so that it reads less and more draws share it.
fn trimmed(variant: Variant, program: Program) -> Variant {
    if program == Program::Toon {
        return Variant { ink: Ink::Flat, ..variant };
    }
    let ink = if program == Program::Outline { variant.ink } else { Ink::Flat };
    let needs_surface = variant.alpha != AlphaMode::Opaque || ink != Ink::Flat;
    Variant {
        shading: if needs_surface && variant.shading == Shading::MToon { Shading::MToon } else { Shading::Unlit },
        textured: variant.textured && needs_surface,
        detailed: variant.detailed && needs_surface,
        emissive: false,
        contour: false,
        shadowed: false,
        smooth_edges: false,
        ink,
        ..variant
    }
}
