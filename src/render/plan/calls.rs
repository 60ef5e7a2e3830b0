//! What one view draws, and in which order. All three pipelines follow the same list, which is why coplanar
//! surfaces come out the same in each.

use crate::{
    gpu::DrawState,
    model::{Alpha, Material, Role, Shell},
    render::{
        abi::{self, AlphaMode, Blending, DrawRange, Ink, LineWidth, Probe, Shading, Sliders, Variant},
        material::{Hull, StyledMaterial, flags},
        options::{DebugView, Options},
        prepare::{Casting, Mesh, Opacity, is_sheet},
        store::GpuModel,
    },
};
use ash::vk::{CompareOp, CullModeFlags};

/// A blended surface casts a shadow where its alpha is at least this.
const SHADOW_CUTOFF: f32 = 0.5;
/// Each of a model's blended materials is sorted as nearer than the one before: by 1.5 parts in 100,000, which is
/// more than rounding moves a depth, up to 1 in 1,000.
const DECAL_BIAS: u32 = 32;
const MOST_DECAL_BIAS: u32 = 64 * DECAL_BIAS;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    /// Opaque and masked bodies, and the solid texels of blended ones.
    Toon,
    /// Their hulls.
    Outline,
    /// See-through bodies and hulls. They go into their pixels' lists of layers, so their order does not matter.
    Blend,
}

/// One mesh, for all the instances of its model that are at its level of detail. A mesh that is drawn both as opaque
/// and as layers has an item for each.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    /// Among the models on stage.
    pub model: usize,
    /// Among the model's.
    pub material: usize,
    pub mesh: &'a Mesh,
    pub range: DrawRange,
    pub sliders: Sliders,
}

impl Item<'_> {
    fn has(&self, flag: u32) -> bool {
        self.range.flags & flag != 0
    }

    fn with_flags(mut self, added: u32, removed: u32) -> Self {
        self.range.flags = (self.range.flags | added) & !removed;
        self
    }
}

type Styled<'a> = (&'a Material, &'a StyledMaterial);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Body,
    Hull,
}

/// One side of one item.
#[derive(Clone, Copy)]
pub struct Call {
    pub step: Step,
    pub item: usize,
    pub side: Side,
    pub variant: Variant,
    pub state: DrawState,
    /// Outside [`Step::Blend`], only its cutoff counts.
    pub blending: Blending,
}

impl Call {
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
        match (self.side, variant.ink) {
            (Side::Body, _) if variant.from_light => Variant { ink: Ink::NoInk, ..variant.for_alpha_alone() },
            (Side::Body, _) => Variant { ink: Ink::NoInk, ..variant },
            (Side::Hull, Ink::FlatInk) => variant.for_alpha_alone(),
            (Side::Hull, Ink::TintedInk) => Variant { shading: Shading::Unlit, ..variant.unlit() },
            (Side::Hull, _) => variant.unlit(),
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
    /// `view` is the variant with what the view decides filled in. `faces` are the numbers of the models' face shadows.
    pub fn new(models: &[&'a GpuModel], (view, faces): (Variant, &[u32]), sliders: Sliders, options: &Options) -> Self {
        let (mut list, mut order) = (Self::default(), BlendOrder::default());
        let has_hulls = (options.debug_view == DebugView::Off || view.probe != Probe::Unprobed) && !view.from_light;
        for (index, model, mesh) in shown_meshes(models, options.lod > 0.0) {
            let part = &model.model().parts[mesh.part];
            let (material, styled) = (&model.model().materials[part.material], &model.materials.styled[part.material]);
            let (settings, casting) = (&styled.settings, model.casting[mesh.part]);
            let is_enclosure = casting == Casting::Enclosure && !settings.cast_shadows.enclosures;
            if mesh.opacity == Opacity::Clear || view.from_light && (is_enclosure || !settings.material.casts_shadow) {
                continue;
            }
            let hull = styled.hull(sliders, options.size[1] as f32, model.model().line_size).filter(|_| has_hulls);
            let (hull, two_sided) = fit_hull(hull, (material, styled), part.shell);
            let own = flags([
                (
                    abi::TWO_SIDED,
                    two_sided || view.from_light && (casting == Casting::BothSides || settings.cast_shadows.enclosures),
                ),
                (abi::SHOW_OUTLINE_NORMAL, options.debug_view == DebugView::OutlineNormals),
            ]);
            let range = draw_range(mesh, styled, hull.unwrap_or_default(), own);
            let item = Item { model: index, material: part.material, mesh, range, sliders: styled.sliders(sliders) };
            let skinned_as = Variant { morphs: mesh.morphs, ..model.variant() };
            let face_shadow = if view.face_shadow > 0 && styled.role == Role::Face { faces[index] } else { 0 };
            let variant = Variant { face_shadow, ..variant_of(view, skinned_as, styled.variant, options.debug_view) };
            let blending = order.next(&item, material);
            list.add_surface(item, (material, styled), variant, blending);
            if view.guided && model.materials.shows_through_hair && styled.is_of_face() {
                list.add_under_hair(item, (material, styled), variant, blending);
            }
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
            let item = Item { model: index, material, mesh, range, sliders: Sliders::default() };
            list.add(item, Variant::default(), [(AlphaMode::Opaque, Blending::default()); 2]);
        }
        list
    }

    /// Adds a mesh as its material's alpha has it drawn.
    fn add_surface(&mut self, item: Item<'a>, (material, styled): Styled, variant: Variant, blending: Blending) {
        let (authored, ink_cutoff) = (item.has(abi::HULL_AS_AUTHORED), styled.settings.outline.alpha_cutoff);
        let cut_at = |cutoff| Blending { cutoff, ..Blending::default() };
        let opaque = [(AlphaMode::Opaque, cut_at(0.0)); 2];
        let (solid_from, writes_depth) = match material.alpha {
            Alpha::Mask { cutoff } if item.mesh.opacity != Opacity::Solid => {
                // Ink never stands where the body has been cut away.
                let cutoffs = [cutoff, if authored { cutoff } else { cutoff.max(ink_cutoff) }];
                return self.add(item, variant, cutoffs.map(|cutoff| (AlphaMode::Masked, cut_at(cutoff))));
            }
            Alpha::Opaque | Alpha::Mask { .. } => return self.add(item, variant, opaque),
            Alpha::Blend { .. } if item.mesh.opacity == Opacity::Solid => return self.add(item, variant, opaque),
            Alpha::Blend { .. } if variant.from_light => {
                return self.add(item, variant, [(AlphaMode::Cut, cut_at(SHADOW_CUTOFF)); 2]);
            }
            Alpha::Blend { .. } if variant.probe == Probe::ShowOverdraw => {
                return self.add(
                    item,
                    variant,
                    [f32::MIN_POSITIVE, ink_cutoff].map(|least| (AlphaMode::Cut, cut_at(least))),
                );
            }
            Alpha::Blend { solid_from, writes_depth } => (solid_from, writes_depth),
        };
        // Solid texels hide what is behind them, and have inner lines. What is painted on a face needs neither.
        let has_solid = material.base_color.w >= solid_from && !matches!(styled.role, Role::Eyes | Role::Brows);
        if has_solid {
            self.add(item.with_flags(0, abi::DRAWS_HULL), variant, [(AlphaMode::Cut, cut_at(solid_from)); 2]);
        }
        let own_hull = item.has(abi::DRAWS_HULL) && !authored;
        let body = Blending {
            flags: flags([
                (abi::WRITES_DEPTH, writes_depth),
                (abi::HIDES_HULLS, own_hull),
                (abi::CLEAR_BACKS, !item.has(abi::TWO_SIDED)),
            ]),
            cutoff: if has_solid { solid_from } else { f32::MAX },
            ink_cutoff,
            ..blending
        };
        let hull = match authored {
            true => {
                (AlphaMode::SeeThrough, Blending { flags: body.flags & abi::WRITES_DEPTH | abi::IS_HULL, ..blending })
            }
            false => (
                AlphaMode::Cut,
                Blending { flags: abi::IS_HULL | abi::IS_HIDDEN_BY_BODIES, cutoff: ink_cutoff, ..blending },
            ),
        };
        let item = item.with_flags(flags([(abi::TWO_SIDED, own_hull)]), 0);
        self.add(item, Variant { layered: true, ..variant }, [(AlphaMode::SeeThrough, body), hull]);
    }

    /// Adds a part of the face once more, for where it is behind hair.
    fn add_under_hair(&mut self, item: Item<'a>, (material, styled): Styled, variant: Variant, blending: Blending) {
        let (alpha, cutoff) = match material.alpha {
            Alpha::Opaque => (AlphaMode::Opaque, 0.0),
            Alpha::Mask { cutoff } => (AlphaMode::Cut, cutoff),
            Alpha::Blend { .. } => (AlphaMode::SeeThrough, f32::MAX),
        };
        let variant = Variant { alpha, layered: true, under_hair: true, ..variant };
        let variant = if styled.shown_through_hair() > 0.0 { variant } else { variant.for_alpha_alone() };
        let side = (alpha, Blending { cutoff, queue: 0, ..blending });
        self.add(item.with_flags(0, abi::DRAWS_HULL | abi::TWO_SIDED), variant, [side; 2]);
    }

    /// Adds an item, with the calls for its body and for its hull, if it has one.
    fn add(&mut self, item: Item<'a>, variant: Variant, [body, hull]: [(AlphaMode, Blending); 2]) {
        let mut add = |step, side, cull, depth_test, (alpha, blending)| {
            let step = if variant.layered { Step::Blend } else { step };
            let state = DrawState { cull, depth_test, depth_write: !variant.layered };
            let call = Call { step, item: self.items.len(), side, variant, state, blending };
            self.calls.push(Call { variant: call.variant_for(alpha), ..call });
        };
        // The body wins a tie with a hull, and a later body one with an earlier.
        let cull = if item.has(abi::TWO_SIDED) { CullModeFlags::NONE } else { CullModeFlags::BACK };
        let test = if variant.under_hair { CompareOp::LESS } else { CompareOp::GREATER_OR_EQUAL };
        add(Step::Toon, Side::Body, cull, test, body);
        if item.has(abi::DRAWS_HULL) {
            let own = if item.has(abi::HULL_INSIDE_OUT) { CullModeFlags::BACK } else { CullModeFlags::FRONT };
            let cull = if item.has(abi::HULL_OF_SHEET) { cull } else { own };
            add(Step::Outline, Side::Hull, cull, CompareOp::GREATER, hull);
        }
        self.items.push(item);
    }

    /// The widest line of one model, with the thickness slider applied.
    pub fn widest_line(&self, model: usize) -> LineWidth {
        let wider = |widest: LineWidth, item: &Item| {
            let thickness = if item.has(abi::HULL_BY_SLIDER) { item.sliders.thickness } else { 1.0 };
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

/// Gives the blended materials their places, as they come in the order of [`shown_meshes`].
#[derive(Default)]
struct BlendOrder {
    /// Of the last one: its render queue, its model and its index.
    last: Option<(i32, usize, usize)>,
    queue: u32,
    bias: u32,
}

impl BlendOrder {
    fn next(&mut self, item: &Item, material: &Material) -> Blending {
        let own = (material.render_queue, item.model, item.material);
        if !matches!(material.alpha, Alpha::Blend { .. }) {
            return Blending::default();
        }
        if let Some(last) = self.last.replace(own).filter(|&last| last != own) {
            self.queue = (self.queue + u32::from(last.0 != own.0)).min(abi::QUEUES - 1);
            self.bias = if last.1 == own.1 { (self.bias + DECAL_BIAS).min(MOST_DECAL_BIAS) } else { 0 };
        }
        Blending { queue: self.queue, bias: DECAL_BIAS + self.bias, cutoff: f32::MAX, ..Blending::default() }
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
fn fit_hull(hull: Option<Hull>, (material, styled): Styled, shell: Shell) -> (Option<Hull>, bool) {
    let Some(hull) = hull.filter(|hull| hull.flags & abi::HULL_AS_AUTHORED == 0) else {
        return (hull, material.two_sided);
    };
    if is_sheet(shell, material) && hull.flags & abi::HULL_BY_SHADING_NORMAL == 0 {
        let hull = Hull { flags: hull.flags | abi::HULL_OF_SHEET, ..hull };
        // What is painted on a face is a line already.
        let is_painted = shell == Shell::Sheet && styled.is_of_face();
        return ((!is_painted).then_some(hull), material.two_sided || shell == Shell::Open);
    }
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
    let Variant { msaa, from_light, shadowed, skin_in_vertex, dual_quaternions, orthographic, probe, guided, .. } =
        view;
    let (shadowed, tinted) = (shadowed && material.shadowed, model.tinted);
    let own = Variant { msaa, from_light, shadowed, skin_in_vertex, probe, guided, tinted, ..material }
        .skinning_as(Variant { dual_quaternions, orthographic, ..model });
    let shading = match debug {
        DebugView::Off | DebugView::Wireframe | DebugView::Nan | DebugView::Overdraw | DebugView::Occluded => {
            return own;
        }
        DebugView::Normals | DebugView::OutlineNormals => Shading::ShowNormals,
        DebugView::Weights => Shading::ShowWeights,
        DebugView::Clusters => Shading::ShowMeshlets,
    };
    Variant {
        shading,
        detailed: true,
        graded: false,
        normal_mapped: own.normal_mapped && debug == DebugView::Normals,
        ..own.unlit()
    }
}
