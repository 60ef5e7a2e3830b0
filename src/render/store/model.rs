//! One model on the GPU, with its clips, its instances and its materials.

use super::{
    appearances::Appearances,
    assets::Assets,
    clips::Clips,
    envelope::{Envelope, Ranges},
    extents::{Extent, Extents},
    handles::ModelId,
    heap::Heap,
    instances::Instances,
    links::{Links, Sockets},
    materials::MaterialTable,
    mixes::Mixes,
    table::Changes,
    textures::TextureCache,
    tints::Tints,
};
use crate::{
    background::Task,
    gpu::{Buffer, Commands, Gpu, Memory, Result, Use},
    model::{Bounds, Controls, Model},
    render::{
        abi::{self, ENVELOPE, IS_ATTACHED, IS_MIXED, NONE, REST_CLIP, Variant, word},
        pipelines::Named,
        prepare::{self, Casting, Geometry, Needs, PreparedClip, PreparedModel, Skeleton},
    },
    scene::{floor, motion_bounds},
    style::Style,
};
use glam::{Affine3A, Quat, UVec4, Vec3, Vec4};
use rustc_hash::FxHashMap;
use std::{rc::Rc, sync::Arc};

/// More instances than this are refused on any device.
const MAX_INSTANCES: u64 = 1 << 22;

/// The most instances that fit on `gpu`, if they are of `models` in equal shares.
pub fn largest_crowd<'a>(gpu: &Gpu, models: impl Iterator<Item = &'a Model>) -> usize {
    let (mut count, mut all_bytes, mut largest) = (0, 0, 1);
    for model in models {
        let tails = size_of::<abi::Tail>() as u64 * u64::from(prepare::swing_count(model));
        let own = [16 * u64::from(prepare::pose_words(model)), tails, size_of::<abi::Stepped>() as u64];
        (count, all_bytes, largest) =
            (count + 1, all_bytes + own.iter().sum::<u64>(), own.into_iter().fold(largest, u64::max));
    }
    // Half the memory is left for pictures, textures and the frame's own buffers.
    let by_memory = (gpu.info().memory_mib << 19) * count / all_bytes.max(1);
    let by_binding = u64::from(gpu.limits().max_storage_buffer_range) / largest * count;
    by_memory.min(by_binding).min(MAX_INSTANCES) as usize
}

/// The springs' state, for each row of the instance table.
struct SpringState {
    tails: Buffer,
    stepped: Buffer,
}

/// The space that an instance takes up through a clip.
#[derive(Clone, Copy)]
struct Motion {
    body: Bounds,
    /// Around the origins of the nodes that carry things, which need not be near any vertex.
    sockets: Bounds,
    /// The height of its ground.
    floor: f32,
}

pub struct GpuModel {
    pub id: ModelId,
    pub skeleton: Skeleton,
    pub assets: Assets,
    /// Prepares its geometry for more than `assets` has.
    preparing: Option<Task<Geometry>>,
    /// By part, how it casts shadows.
    pub casting: Vec<Casting>,
    pub instances: Instances,
    pub clips: Clips,
    pub materials: MaterialTable,
    pub appearances: Appearances,
    pub mixes: Mixes,
    pub tints: Tints,
    pub links: Links,
    pub sockets: Sockets,
    /// The clips, appearances and more, as the shaders read them. The first word says where the shared appearance
    /// is, and the envelope follows.
    pub(super) records: Heap<UVec4>,
    /// Around every pose of the instances that are mixed.
    envelope: Envelope,
    /// Those of the instances that have none of their own.
    shared_controls: Controls,
    springs: SpringState,
    /// The most instances that the device can hold.
    pub most_instances: u32,
    /// The rows that buffers with something for each are made for, so that they need not grow with each new one.
    row_capacity: u32,
    /// Whether a clip that has been added, or a given pose, mirrors a bone.
    pub(super) added_mirrors: bool,
    /// Kept only while frames need the scene's extent: for those that stand in the world, and those on joints.
    extents: [Extents; 2],
    /// Through the clip in a slot: under the shared controls, and for instances with their own.
    motions: FxHashMap<(u32, bool), Motion>,
}

impl GpuModel {
    pub fn new(
        gpu: &Rc<Gpu>,
        id: ModelId,
        prepared: PreparedModel,
        style: &Style,
        textures: &mut TextureCache,
    ) -> Result<Self> {
        let PreparedModel { skeleton, geometry, clips: prepared_clips, casting, mipmaps } = prepared;
        let (model, mut clips) = (&skeleton.model, Clips::default());
        let mut records = Heap::new(gpu, "the clips and appearances")?;
        let _offered = textures.offer(mipmaps)?;
        let materials = MaterialTable::new(gpu, model, skeleton.extent(), style, textures)?;
        let mut appearances = Appearances::new(model.parts.len());
        records.insert(&[UVec4::ZERO; (ENVELOPE + abi::CLIP_NODES) as usize])?;
        prepared_clips.into_iter().try_for_each(|clip| clips.insert(&mut records, clip).map(drop))?;
        let shared = appearances.insert(&skeleton, &mut records, &Controls::default())?;
        records.write(0, &[UVec4::splat(shared)]);
        let empty = |name| Buffer::new(gpu, name, 0, Memory::Device);
        Ok(Self {
            assets: Assets::new(gpu, &skeleton, geometry)?,
            preparing: None,
            instances: Instances::new(gpu)?,
            mixes: Mixes::new(gpu)?,
            tints: Tints::new(gpu)?,
            links: Links::default(),
            sockets: Sockets::default(),
            envelope: Envelope { bounds: Bounds::EMPTY, sockets: Bounds::EMPTY, stretch: 1.0 },
            shared_controls: Controls::default(),
            springs: SpringState { tails: empty("the springs' tails")?, stepped: empty("the springs' last steps")? },
            most_instances: largest_crowd(gpu, [&**model].into_iter()) as u32,
            row_capacity: 0,
            added_mirrors: false,
            extents: Default::default(),
            motions: FxHashMap::default(),
            id,
            skeleton,
            casting,
            clips,
            materials,
            appearances,
            records,
        })
    }

    pub fn model(&self) -> &Arc<Model> {
        &self.skeleton.model
    }

    /// Returns its slot.
    pub fn add_clip(&mut self, clip: PreparedClip) -> Result<u32> {
        self.added_mirrors |= clip.mirrors;
        self.clips.insert(&mut self.records, clip)
    }

    pub fn remove_clip(&mut self, slot: u32) {
        self.clips.remove(&mut self.records, slot);
        self.motions.retain(|key, _| key.0 != slot);
        self.mixes.forget_clip(slot);
    }

    /// Tells the GPU whether a row has a mix.
    #[inline]
    pub fn note_mix(&mut self, row: u32) {
        self.instances.set_flag(row, IS_MIXED, self.mixes.get(row) != abi::Mix::default());
    }

    /// Takes a row's layers, turns, given pose and tints away.
    pub fn strip(&mut self, row: u32) {
        if self.mixes.get(row) != abi::Mix::default() {
            self.mixes.clear(row, &self.skeleton, &mut self.records);
            self.note_mix(row);
        }
        self.tints.clear(row, &mut self.records, self.skeleton.model.materials.len());
    }

    pub fn remove_instance(&mut self, row: u32) {
        self.strip(row);
        let instance = self.instances.table.rows()[row as usize];
        self.clips.count_players(instance.clip, -1);
        self.appearances.remove(&mut self.records, instance.appearance);
        self.instances.remove(row);
    }

    /// Gives one instance controls of its own, or the shared ones again.
    pub fn set_controls(&mut self, row: u32, controls: Option<&Controls>) -> Result<()> {
        let instance = self.instances.table.rows()[row as usize];
        let appearance = self.replace_appearance(instance.appearance, controls)?;
        if appearance != instance.appearance {
            self.instances.set(row, abi::Instance { appearance, ..instance });
        }
        Ok(())
    }

    /// Returns whether they are others than before.
    pub fn share_controls(&mut self, controls: &Controls) -> Result<bool> {
        if self.shared_controls == *controls {
            return Ok(false);
        }
        let shared = self.replace_appearance(self.records.table.rows()[0].x, Some(controls))?;
        self.records.write(0, &[UVec4::splat(shared)]);
        self.shared_controls = controls.clone();
        self.forget_extents();
        Ok(true)
    }

    pub(super) fn forget_extents(&mut self) {
        self.extents = Default::default();
        self.motions.clear();
    }

    fn replace_appearance(&mut self, old: u32, controls: Option<&Controls>) -> Result<u32> {
        let Self { skeleton, appearances, records, .. } = self;
        let new = controls.map_or(Ok(NONE), |controls| appearances.insert(skeleton, records, controls))?;
        appearances.remove(records, old);
        Ok(new)
    }

    /// Has the geometry prepared again if the frame needs more of it. Says whether it is ready, as it is if it `waits`.
    pub fn prepare(&mut self, gpu: &Rc<Gpu>, levels_of_detail: bool, waits: bool) -> Result<bool> {
        let needs =
            Needs { levels_of_detail, mirrors: self.added_mirrors || self.appearances.mirrors, ..self.materials.needs };
        // What it has stays, except curvature, which makes three vertices of each.
        while let wanted = needs.and(Needs { curvature: false, ..self.assets.needs })
            && wanted != self.assets.needs
        {
            let model = self.model().clone();
            let task =
                self.preparing.take().unwrap_or_else(|| Task::start(usize::MAX, move || Geometry::of(&model, wanted)));
            if !waits && !task.is_finished() {
                self.preparing = Some(task);
                return Ok(false);
            }
            self.assets = Assets::new(gpu, &self.skeleton, task.join())?;
        }
        self.preparing = None;
        Ok(true)
    }

    /// Makes the buffers suit the tables.
    pub fn fit(&mut self, gpu: &Rc<Gpu>) -> Result<()> {
        let rows = self.instances.row_count();
        if !(rows..=2 * rows + 16).contains(&self.row_capacity) {
            self.resize_springs(gpu, (rows + rows / 32).min(self.most_instances))?;
        }
        if self.tints.any() {
            self.tints.cover(rows);
        }
        self.tints.table.fit(gpu)?;
        self.mixes.rows.fit(gpu)?;
        self.mixes.layers.fit(gpu)?;
        self.links.fit(gpu, self.row_capacity)?;
        self.records.table.fit(gpu)?;
        self.materials.rows.table.fit(gpu)?;
        self.instances.table.fit(gpu)
    }

    fn resize_springs(&mut self, gpu: &Rc<Gpu>, rows: u32) -> Result<()> {
        let (old, swings) = (&self.springs, u64::from(self.assets.rig.swing_count));
        if swings > 0 {
            self.springs = Commands::once(gpu, "upload", |commands| {
                let mut resized = |old: &Buffer, name, row_bytes: u64| -> Result<Buffer> {
                    let new = Buffer::new(gpu, name, row_bytes * u64::from(rows), Memory::Device)?;
                    commands.zero(&new, new.size);
                    commands.barrier(Use::ANY, Use::COPY_FROM | Use::COPY_TO);
                    if self.row_capacity.min(rows) > 0 {
                        commands.copy(old, &new, row_bytes * u64::from(self.row_capacity.min(rows)));
                    }
                    Ok(new)
                };
                Ok(SpringState {
                    tails: resized(&old.tails, "the springs' tails", swings * size_of::<abi::Tail>() as u64)?,
                    stepped: resized(&old.stepped, "the springs' last steps", size_of::<abi::Stepped>() as u64)?,
                })
            })?;
        }
        self.row_capacity = rows;
        Ok(())
    }

    /// Makes the envelope hold all that is mixed now. It comes before [`Self::measure`].
    pub fn envelop(&mut self) {
        let new = self.mixes.new_envelope(&self.skeleton, &self.clips, &self.sockets.nodes);
        let Some(new @ Envelope { bounds, stretch, .. }) = new else { return };
        // As for a clip, dual quaternions bulge by no more than this.
        let slack = Vec4::new(stretch, bounds.size().length() / 2.0, 0.0, 0.0);
        self.records.write(ENVELOPE, &[bounds.min.extend(0.0), bounds.max.extend(0.0), slack].map(word));
        if std::mem::replace(&mut self.envelope, new) != new {
            self.extents = Default::default();
        }
    }

    /// Keeps [`Self::extent`] up to date, or stops doing so. It comes before [`Self::fit`].
    pub fn measure(&mut self, wanted: bool) {
        if !wanted {
            self.extents = Default::default();
            return;
        }
        let Self { skeleton, instances, clips, appearances, sockets, shared_controls, motions, envelope, .. } = self;
        let shared_reach = appearances.reach(self.records.table.rows()[0].x);
        let mut of_row = |row: usize, attached: bool| {
            let abi::Instance { rotation, translation, scale, clip, appearance, epoch, .. } =
                instances.table.rows()[row];
            if clip == NONE || (epoch & IS_ATTACHED != 0) != attached {
                return Extent::EMPTY;
            }
            let (model, is_own) = (&skeleton.model, appearance != NONE);
            let motion = *motions.entry((clip, is_own)).or_insert_with(|| {
                let switches = model.items.iter().flat_map(|item| &item.shown_by);
                let with_all = Controls {
                    items: model.items.iter().map(|item| (item.name.clone(), true)).collect(),
                    morphs: switches.map(|&morph| (model.morphs[morph].name.clone(), 1.0)).collect(),
                    ..Controls::default()
                };
                let clip = clips.clip(clip, model);
                let carrying = || Envelope::of(skeleton, &Ranges::of(model, clip), &[], &sockets.nodes).sockets;
                Motion {
                    body: motion_bounds(model, clip, if is_own { &with_all } else { shared_controls }),
                    sockets: if sockets.nodes.is_empty() { Bounds::EMPTY } else { carrying() },
                    floor: floor(model, clip),
                }
            });
            let reach = if is_own { appearances.reach(appearance) } else { shared_reach };
            let grown = |bounds: Bounds, by: f32| bounds.grown(Vec3::splat(by));
            // Only the body's box through a clip is made under the shared controls.
            let (body, sockets) = match epoch & IS_MIXED != 0 {
                true => (grown(envelope.bounds, reach.vertices), envelope.sockets),
                false => (grown(motion.body, if is_own { reach.vertices } else { 0.0 }), motion.sockets),
            };
            let place =
                Affine3A::from_scale_rotation_translation(Vec3::splat(scale), Quat::from_vec4(rotation), translation);
            let bounds = body.union(grown(sockets, reach.nodes)).transformed(place);
            Extent { bounds, floor: translation.y + scale * motion.floor }
        };
        let (count, changed) = (instances.row_count() as usize, instances.table.changed());
        self.extents[0].update(count, changed, |row| of_row(row, false));
        match self.links.groups.is_empty() {
            true => self.extents[1] = Extents::default(),
            false => self.extents[1].update(count, changed, |row| of_row(row, true)),
        }
    }

    /// How far from its joint any instance that is attached can reach.
    pub fn carried_reach(&self) -> f32 {
        let Bounds { min, max } = self.extents[1].whole().bounds;
        max.max(-min).max(Vec3::ZERO).length()
    }

    /// The space that those of its instances that stand in the world take up through their whole clips.
    pub fn extent(&self) -> Extent {
        self.extents[0].whole()
    }

    pub fn row_capacity(&self) -> u32 {
        self.row_capacity
    }

    /// Whether any instance shows a part, under the style.
    pub fn shows(&self, part: usize) -> bool {
        self.appearances.show(part)
            && !self.materials.styled[self.model().parts[part].material].settings.material.hidden
    }

    /// Whether any instance has springs that move.
    pub fn swings(&self) -> bool {
        self.assets.rig.swing_count > 0 && (self.instances.count() > self.clips.players(REST_CLIP) || self.mixes.any())
    }

    /// What shaders that walk its skeleton are specialized for.
    pub fn posing(&self) -> Variant {
        let avatar = self.assets.rig.swing_count > 0 || !self.model().constraints.is_empty();
        Variant { avatar, mixes: self.mixes.any(), ..Variant::default() }
    }

    /// With what the model decides filled in.
    pub fn variant(&self) -> Variant {
        Variant {
            morphs: self.assets.rig.morph_count > 0,
            switched: self.assets.needs.mirrors || self.appearances.differ_in_parts(),
            many_weights: !self.model().extra_weights.is_empty(),
            edge_morphs: self.materials.edges_morph,
            item_morphs: self.materials.items_morph,
            tinted: self.tints.any(),
            ..Variant::default()
        }
    }

    /// Its tables' buffers, each with what it lacks.
    pub fn changes(&self) -> impl Iterator<Item = (&Buffer, Changes<'_>)> {
        let tables = [
            self.instances.table.changes(),
            self.records.table.changes(),
            self.materials.rows.table.changes(),
            self.mixes.rows.changes(),
            self.mixes.layers.changes(),
            self.tints.table.changes(),
        ];
        tables.into_iter().chain(self.links.groups.values().map(|group| group.changes()))
    }

    pub fn mark_uploaded(&mut self) {
        self.instances.table.mark_uploaded();
        self.records.table.mark_uploaded();
        self.materials.rows.table.mark_uploaded();
        self.mixes.rows.mark_uploaded();
        self.mixes.layers.mark_uploaded();
        self.tints.table.mark_uploaded();
        self.links.groups.values_mut().for_each(|group| group.mark_uploaded());
    }

    /// All its buffers.
    pub fn bindings(&self) -> impl Iterator<Item = Named> {
        let changing = [
            ("instances", self.links.placed.as_ref().unwrap_or(self.instances.table.buffer())),
            ("mixes", self.mixes.rows.buffer()),
            ("clip_layers", self.mixes.layers.buffer()),
            ("tints", self.tints.table.buffer()),
            ("records", self.records.table.buffer()),
            ("materials", self.materials.rows.table.buffer()),
            ("tails", &self.springs.tails),
            ("stepped", &self.springs.stepped),
        ];
        self.assets.bindings().chain(changing.map(|(name, buffer)| (name, buffer.binding())))
    }
}
