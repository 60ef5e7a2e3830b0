//! What one view draws, and in which order. All three pipelines follow the same list, which is why coplanar
//! and blended surfaces come out the same in each.
//!
//! | [`Step`] | Draws |
//! |---|---|
//! | `Toon`, `Outline` | Opaque and masked bodies, and then their hulls |
//! | `BlendSolid` | The texels of blended materials that are nearly solid, which write depth |
//! | `Blend` | The see-through rest, by render queue and then in the model's order: never by distance, which pops |
//! | `BlendDepth`, `BlendOutline` | The depth of see-through surfaces, so that their hulls do not show through them; and the hulls |

use crate::{
    gpu::DrawState,
    model::{Alpha, Material, Shell},
    render::{
        abi::{self, AlphaMode, DrawRange, Ink, LineWidth, Probe, Shading, Sliders, Step, Variant},
        material::{Hull, StyledMaterial, flags},
        options::{DebugView, Options},
        prepare::{Mesh, Opacity},
        store::GpuModel,
    },
};
use ash::vk::{CompareOp, CullModeFlags};

/// A blended surface casts a shadow where its alpha is at least this.
const SHADOW_CUTOFF: f32 = 0.5;

/// One mesh, for all the instances of its model that are at its level of detail.
pub struct Item<'a> {
    /// Among the models on stage.
    pub model: usize,
    /// Among the model's.
    pub material: usize,
    pub mesh: &'a Mesh,
    pub range: DrawRange,
    pub sliders: Sliders,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Body,
    Hull,
}

/// One side of one item, in one step.
#[derive(Clone, Copy)]
pub struct Call {
    pub step: Step,
    pub item: usize,
    pub side: Side,
    pub variant: Variant,
    pub state: DrawState,
    pub cutoff: f32,
}

impl Call {
    /// Whether it writes only depth.
    pub fn is_colorless(&self) -> bool {
        self.variant.from_light || self.step == Step::BlendDepth
    }

    /// The streams of the shared vertex buffer that it reads, as a draw range's flags.
    pub fn reads(&self) -> u32 {
        flags([
            (abi::DRAWS_BODY, self.side == Side::Body),
            (abi::DRAWS_HULL, self.side == Side::Hull),
            (abi::READS_SURFACE, self.variant.reads_surface()),
        ])
    }

    /// Its variant in an alpha mode, without all that it then has no use for: it reads less, and more calls share it.
    pub fn variant_for(&self, alpha: AlphaMode) -> Variant {
        let variant = Variant { alpha, ..self.variant };
        let ink = if self.side == Side::Hull { variant.ink } else { Ink::NoInk };
        if self.side == Side::Body && !self.is_colorless() {
            return Variant { ink, ..variant };
        }
        let needs_color = ink > Ink::FlatInk;
        let needs_surface = needs_color || alpha != AlphaMode::Opaque;
        Variant {
            shading: if needs_surface && variant.shading == Shading::Mtoon { Shading::Mtoon } else { Shading::Unlit },
            textured: variant.textured && needs_surface,
            detailed: variant.detailed && needs_surface,
            light_mapped: variant.light_mapped && needs_color,
            emissive: false,
            contour: false,
            shadowed: false,
            smooth_edges: false,
            ink,
            ..variant
        }
    }
}

#[derive(Default)]
pub struct DrawList<'a> {
    pub items: Vec<Item<'a>>,
    /// By step, and then by item.
    pub calls: Vec<Call>,
}

impl<'a> DrawList<'a> {
    /// `view` is the variant with what the view decides filled in.
    pub fn new(models: &[&'a GpuModel], view: Variant, sliders: Sliders, options: &Options) -> Self {
        let mut list = Self::default();
        for (index, model, mesh) in
            shown_meshes(models, options.lod > 0.0).filter(|(.., mesh)| mesh.opacity != Opacity::Clear)
        {
            let part = &model.model().parts[mesh.part];
            let (material, styled) = (&model.model().materials[part.material], &model.materials.styled[part.material]);
            let hull = styled.hull(sliders, options.size[1] as f32).filter(|_| {
                (options.debug_view == DebugView::Off || view.probe != Probe::Unprobed) && !view.from_light
            });
            let (hull, two_sided) = fit_hull(hull, material, part.shell);
            let two_sided = two_sided || view.from_light;
            let own = flags([
                (abi::TWO_SIDED, two_sided),
                (abi::SHOW_OUTLINE_NORMAL, options.debug_view == DebugView::OutlineNormals),
            ]);
            let range = draw_range(mesh, styled, hull.unwrap_or_default(), own);
            list.items.push(Item {
                model: index,
                material: part.material,
                mesh,
                range,
                sliders: styled.sliders(sliders),
            });
            list.add_calls(material, styled, variant_of(view, model.variant(), styled.variant, options.debug_view));
        }
        list.calls.sort_by_key(|call| call.step);
        list
    }

    /// Every shown triangle once, at full detail, and without hulls.
    pub fn of_bodies(models: &[&'a GpuModel]) -> Self {
        let mut list = Self::default();
        for (index, model, mesh) in shown_meshes(models, false) {
            let material = model.model().parts[mesh.part].material;
            let styled = &model.materials.styled[material];
            let range = draw_range(mesh, styled, Hull::default(), 0);
            list.items.push(Item { model: index, material, mesh, range, sliders: Sliders::default() });
            list.add_calls(&Material::default(), styled, Variant::default());
        }
        list
    }

    /// Adds the calls of the last item.
    fn add_calls(&mut self, material: &Material, styled: &StyledMaterial, variant: Variant) {
        let item = self.items.len() - 1;
        let (has, opacity) = (|flag| self.items[item].range.flags & flag != 0, self.items[item].mesh.opacity);
        // The body wins a tie with a hull, and a later body one with an earlier.
        let cull = if has(abi::TWO_SIDED) { CullModeFlags::NONE } else { CullModeFlags::BACK };
        let body = DrawState { cull, depth_test: CompareOp::GREATER_OR_EQUAL, depth_write: true };
        let cull = if has(abi::HULL_INSIDE_OUT) { CullModeFlags::BACK } else { CullModeFlags::FRONT };
        let hull = DrawState { cull, depth_test: CompareOp::GREATER, depth_write: true };
        let (outlined, authored, ink_cutoff) =
            (has(abi::DRAWS_HULL), has(abi::HULL_AS_AUTHORED), styled.settings.outline.alpha_cutoff);
        let mut add = |step, side, state, alpha, cutoff| {
            let call = Call { step, item, side, variant, state, cutoff };
            self.calls
                .extend((side == Side::Body || outlined).then(|| Call { variant: call.variant_for(alpha), ..call }));
        };
        match material.alpha {
            Alpha::Mask { cutoff } if opacity != Opacity::Solid => {
                add(Step::Toon, Side::Body, body, AlphaMode::Masked, cutoff);
                // Ink never stands where the body has been cut away.
                add(
                    Step::Outline,
                    Side::Hull,
                    hull,
                    AlphaMode::Masked,
                    if authored { cutoff } else { cutoff.max(ink_cutoff) },
                );
            }
            Alpha::Opaque | Alpha::Mask { .. } => {
                add(Step::Toon, Side::Body, body, AlphaMode::Opaque, 0.0);
                add(Step::Outline, Side::Hull, hull, AlphaMode::Opaque, 0.0);
            }
            Alpha::Blend { .. } if variant.from_light => {
                add(Step::Toon, Side::Body, body, AlphaMode::Cut, SHADOW_CUTOFF)
            }
            Alpha::Blend { solid_from, writes_depth: depth_write } => {
                if material.base_color.w >= solid_from {
                    add(Step::BlendSolid, Side::Body, body, AlphaMode::NearlySolid, solid_from);
                }
                add(Step::Blend, Side::Body, DrawState { depth_write, ..body }, AlphaMode::SeeThrough, solid_from);
                if authored {
                    add(Step::Blend, Side::Hull, DrawState { depth_write, ..hull }, AlphaMode::SeeThrough, f32::MAX);
                } else if outlined {
                    add(
                        Step::BlendDepth,
                        Side::Body,
                        DrawState { cull: CullModeFlags::NONE, ..body },
                        AlphaMode::Cut,
                        ink_cutoff,
                    );
                    add(Step::BlendOutline, Side::Hull, hull, AlphaMode::Cut, ink_cutoff);
                }
            }
        }
    }

    /// The widest line of one model, with the thickness slider applied.
    pub fn widest_line(&self, model: usize) -> LineWidth {
        let wider = |widest: LineWidth, item: &Item| {
            let thickness = if item.range.flags & abi::HULL_BY_SLIDER != 0 { item.sliders.thickness } else { 1.0 };
            LineWidth {
                in_model: widest.in_model.max(thickness * item.range.line.in_model),
                in_pixels: widest.in_pixels.max(thickness * item.range.line.in_pixels),
            }
        };
        self.items.iter().filter(|item| item.model == model).fold(LineWidth::default(), wider)
    }

    /// The triangles of one instance of a model at full detail, each counted for every call that draws it.
    pub fn triangles_drawn(&self, model: usize) -> u64 {
        let items = self.calls.iter().map(|call| &self.items[call.item]);
        items
            .filter(|item| item.model == model && item.mesh.level == 0)
            .map(|item| item.mesh.triangles.len() as u64)
            .sum()
    }

    pub fn ranges(&self) -> Vec<DrawRange> {
        self.items.iter().map(|item| item.range).collect()
    }
}

/// The meshes that some instance shows, by render queue and material, each with its model and that model's index.
fn shown_meshes<'a>(
    models: &[&'a GpuModel],
    all_levels: bool,
) -> impl Iterator<Item = (usize, &'a GpuModel, &'a Mesh)> {
    let mut shown = Vec::new();
    for (index, &model) in models.iter().enumerate() {
        for mesh in model.assets.meshes.iter().take_while(|mesh| all_levels || mesh.level == 0) {
            let material = model.model().parts[mesh.part].material;
            if model.shows(mesh.part) {
                shown.push(((model.model().materials[material].render_queue, index, material), model, mesh));
            }
        }
    }
    shown.sort_by_key(|&(order, ..)| order);
    shown.into_iter().map(|((_, index, _), model, mesh)| (index, model, mesh))
}

/// A hull is made of back faces, so it shows as solid ink wherever the back of a surface is in view and is not
/// drawn. Returns the hull that a shell can have, and whether its body is then drawn two-sided.
fn fit_hull(hull: Option<Hull>, material: &Material, shell: Shell) -> (Option<Hull>, bool) {
    let Some(hull) = hull.filter(|hull| hull.flags & abi::HULL_AS_AUTHORED == 0) else {
        return (hull, material.two_sided);
    };
    // The others' hulls lie against them, and would show wherever they themselves do not.
    if !(matches!(shell, Shell::Closed | Shell::Open) || material.alpha == Alpha::Opaque && material.two_sided) {
        return (None, material.two_sided);
    }
    let own =
        flags([(abi::HULL_INSIDE_OUT, shell == Shell::InsideOut), (abi::HULL_OF_OPEN_SHELL, shell != Shell::Closed)]);
    let has_holes = shell == Shell::Open || matches!(material.alpha, Alpha::Mask { .. });
    (Some(Hull { flags: hull.flags | own, ..hull }), material.two_sided || has_holes)
}

fn draw_range(mesh: &Mesh, styled: &StyledMaterial, hull: Hull, flags: u32) -> DrawRange {
    // The sharp corners of a coarse mesh make its hull thinner.
    let wider = if mesh.level >= 6 { 1.15 } else { 1.0 };
    DrawRange {
        first_vertex: mesh.vertices.start,
        vertex_count: mesh.vertices.len() as u32,
        first_meshlet: mesh.meshlets.start,
        meshlet_count: mesh.meshlets.len() as u32,
        line: LineWidth { in_model: wider * hull.line.in_model, in_pixels: wider * hull.line.in_pixels },
        level: mesh.level,
        part: mesh.part as u32,
        flags: abi::DRAWS_BODY | hull.flags | flags,
        round_normals: styled.settings.normals.round,
        hull_depth_offset: hull.depth_offset,
        bind_size: mesh.bind_size,
        ..DrawRange::default()
    }
}

fn variant_of(view: Variant, model: Variant, material: Variant, debug: DebugView) -> Variant {
    let Variant { msaa, from_light, shadowed, skin_in_vertex, dual_quaternions, probe, .. } = view;
    let own = Variant { msaa, from_light, shadowed, skin_in_vertex, probe, recolored: model.recolored, ..material }
        .skinning_as(Variant { dual_quaternions, ..model });
    let shading = match debug {
        DebugView::Off | DebugView::Wireframe | DebugView::Nan | DebugView::Overdraw | DebugView::Occluded => {
            return own;
        }
        DebugView::Normals | DebugView::OutlineNormals => Shading::ShowNormals,
        DebugView::Weights => Shading::ShowWeights,
        DebugView::Clusters => Shading::ShowMeshlets,
    };
    Variant { shading, detailed: true, emissive: false, contour: false, shadowed: false, ..own }
}
