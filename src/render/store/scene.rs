//! The GPU scene: all models, clips and instances, by their handles.

use super::{
    clips::Clips,
    extents::Extent,
    handles::{ClipId, InstanceId, InstanceState, ModelId},
    model::{GpuModel, largest_crowd},
    textures::TextureCache,
};
use crate::{
    gpu::Gpu,
    model::Controls,
    render::{
        abi::{self, NONE, REST_CLIP, TELEPORTS},
        error::{Error, Result, invalid},
        options::{Frame, Options},
        prepare::{Needs, PreparedClip, PreparedModel},
    },
    scene::{Instance, RootMotion, Scene},
    style::Style,
};
use glam::{Quat, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};
use slotmap::SlotMap;
use std::{rc::Rc, sync::Arc};

pub struct GpuScene {
    pub(super) gpu: Rc<Gpu>,
    pub(super) models: SlotMap<ModelId, GpuModel>,
    /// For each instance that carries any, those that are attached to it.
    pub(super) carried: FxHashMap<InstanceId, FxHashSet<InstanceId>>,
    /// The order in which frames give the models their controls, and draw them.
    order: Vec<ModelId>,
    /// The instances of the last [`Scene`], in its order.
    placed: Vec<InstanceId>,
    /// The style of the material tables; none if restyling has failed half way.
    style: Option<Style>,
    /// Those of the last frame. The next is likely to need the same of a model.
    options: Options,
    pub textures: TextureCache,
    /// Whether slow work is done at once, or while frames go by.
    pub blocks: bool,
}

fn gone(what: &str) -> Error {
    invalid(format!("the {what} has been removed"))
}

impl GpuScene {
    pub fn new(gpu: &Rc<Gpu>) -> Result<Self> {
        let textures = TextureCache::new(gpu)?;
        Ok(Self {
            gpu: gpu.clone(),
            models: SlotMap::default(),
            carried: FxHashMap::default(),
            order: Vec::new(),
            placed: Vec::new(),
            style: None,
            options: Options::default(),
            textures,
            blocks: true,
        })
    }

    pub fn order(&self) -> &[ModelId] {
        &self.order
    }

    pub fn placed(&self) -> &[InstanceId] {
        &self.placed
    }

    /// The models that have instances, in order.
    pub fn on_stage(&self) -> impl Iterator<Item = (ModelId, &GpuModel)> {
        self.order.iter().map(|&id| (id, &self.models[id])).filter(|(_, model)| model.instances.count() > 0)
    }

    /// The space that all instances take up, if the frame has asked for it.
    pub fn extent(&self) -> Extent {
        let extent = self.on_stage().map(|(_, model)| model.extent()).fold(Extent::EMPTY, Extent::union);
        Extent { bounds: extent.bounds.grown(Vec3::splat(self.carried_reach())), ..extent }
    }

    pub fn model_mut(&mut self, id: ModelId) -> Result<&mut GpuModel> {
        self.models.get_mut(id).ok_or_else(|| gone("model"))
    }

    /// The model of an instance that is still there.
    #[inline]
    pub fn model_of(&self, id: InstanceId) -> Result<&GpuModel> {
        let model = self.models.get(id.model).filter(|model| model.instances.get(id.row, id.generation).is_some());
        model.ok_or_else(|| gone("instance"))
    }

    #[inline]
    pub fn model_of_mut(&mut self, id: InstanceId) -> Result<&mut GpuModel> {
        self.instance(id).map(|(_, model)| model)
    }

    /// The instance in a row, if the low bits of its generation are still these.
    pub fn instance_in(&self, model: ModelId, row: u32, low_bits: u32) -> Option<InstanceId> {
        let generation = *self.models.get(model)?.instances.generations().get(row as usize)?;
        (generation as u16 == low_bits as u16).then_some(InstanceId { model, row, generation })
    }

    pub fn state(&self, id: InstanceId) -> Result<InstanceState> {
        let model = self.model_of(id)?;
        Ok(state_in(&model.instances.table.rows()[id.row as usize], id.model, &model.clips))
    }

    pub fn add_model(&mut self, prepared: PreparedModel) -> Result<ModelId> {
        let style = self.style.clone().unwrap_or_default();
        let id = self.models.try_insert_with_key(|id| {
            let model = GpuModel::new(&self.gpu, id, prepared, &style, &mut self.textures)?;
            self.blocks.then(|| self.textures.upload(true)).transpose().map(|_| model)
        })?;
        self.order.push(id);
        Ok(id)
    }

    pub fn remove_model(&mut self, id: ModelId) -> Result<()> {
        let model = self.models.get(id).filter(|_| !self.carried.is_empty());
        let instances: Vec<_> = model.iter().flat_map(|model| model.instances.all()).collect();
        // One may have gone already, with another that carried it.
        instances
            .into_iter()
            .for_each(|(row, generation)| _ = self.remove_instance(InstanceId { model: id, row, generation }));
        self.order.retain(|&other| other != id);
        self.models.remove(id).map(drop).ok_or_else(|| gone("model"))
    }

    pub fn own_clip(&self, id: ModelId, index: usize) -> Option<ClipId> {
        let model = self.models.get(id).filter(|model| index < model.model().clips.len())?;
        let slot = REST_CLIP + 1 + index as u32;
        model.clips.id(id, slot).filter(|clip| clip.generation == 0)
    }

    pub fn add_clip(&mut self, id: ModelId, clip: PreparedClip) -> Result<ClipId> {
        let model = self.model_mut(id)?;
        if !Arc::ptr_eq(&clip.model, model.model()) {
            return Err(invalid("the clip was prepared for another model"));
        }
        let slot = model.add_clip(clip)?;
        Ok(model.clips.id(id, slot).expect("the rest pose keeps its slot"))
    }

    fn model_with(&mut self, id: ClipId) -> Result<&mut GpuModel> {
        self.models
            .get_mut(id.model)
            .filter(|model| model.clips.has(id.slot, id.generation))
            .ok_or_else(|| gone("clip"))
    }

    pub fn take_root_motion(&mut self, id: ClipId) -> Result<ClipId> {
        let model = self.model_with(id)?;
        let clip = model.clips.clip(id.slot, model.model()).ok_or_else(|| gone("clip"))?;
        let (clip, motion) = RootMotion::taken_from(model.model(), clip);
        let clip = PreparedClip::new(model.model(), clip)?;
        let id = self.add_clip(id.model, clip)?;
        self.models[id.model].clips.set_root_motion(id.slot, motion);
        Ok(id)
    }

    pub fn remove_clip(&mut self, id: ClipId) -> Result<()> {
        let model = self.model_with(id)?;
        if model.clips.players(id.slot) > 0 || model.mixes.plays(id.slot) {
            return Err(invalid("a clip cannot be removed while an instance plays it"));
        }
        model.remove_clip(id.slot);
        Ok(())
    }

    pub fn add_instance(&mut self, id: ModelId, state: &InstanceState) -> Result<InstanceId> {
        let model = self.model_mut(id)?;
        let instance = row_of(id, model, state, &abi::Instance { appearance: NONE, ..Default::default() })?;
        let (count, fits) = (model.instances.count() as usize + 1, model.most_instances as usize);
        if count > fits {
            return Err(Error::CrowdTooLarge { count, fits });
        }
        model.clips.count_players(instance.clip, 1);
        let (row, generation) = model.instances.insert(instance);
        Ok(InstanceId { model: id, row, generation })
    }

    #[inline]
    fn instance(&mut self, id: InstanceId) -> Result<(abi::Instance, &mut GpuModel)> {
        let found =
            self.models.get_mut(id.model).and_then(|model| Some((*model.instances.get(id.row, id.generation)?, model)));
        found.ok_or_else(|| gone("instance"))
    }

    #[inline]
    pub fn set_instance(&mut self, id: InstanceId, state: &InstanceState) -> Result<()> {
        let (old, model) = self.instance(id)?;
        let new = row_of(id.model, model, state, &old)?;
        if new.clip != old.clip {
            model.clips.count_players(old.clip, -1);
            model.clips.count_players(new.clip, 1);
        }
        if new != old {
            model.instances.set(id.row, new);
        }
        Ok(())
    }

    pub fn update_instances(
        &mut self,
        model: ModelId,
        change: impl Fn(InstanceId, &mut InstanceState) + Sync,
    ) -> Result<()> {
        let GpuModel { instances, clips, .. } = self.model_mut(model)?;
        // What takes more than writing the row, such as another clip, is rare, and is done afterwards.
        let rest = instances.change_all(|instance, row, generation| {
            let (id, mut state) = (InstanceId { model, row, generation }, state_in(instance, model, clips));
            let InstanceState { clip, scale, .. } = state;
            change(id, &mut state);
            if state.clip != clip || state.scale != scale || state.fault().is_some() {
                return Some((id, state));
            }
            (instance.translation, instance.rotation, instance.time_offset) =
                (state.translation, state.rotation.into(), state.time_offset);
            None
        });
        let results: Vec<_> = rest.iter().map(|(id, state)| self.set_instance(*id, state)).collect();
        results.into_iter().collect()
    }

    pub fn teleport(&mut self, id: InstanceId) -> Result<()> {
        let (old, model) = self.instance(id)?;
        model.instances.set(
            id.row,
            abi::Instance { epoch: old.epoch & !TELEPORTS | old.epoch.wrapping_add(1) & TELEPORTS, ..old },
        );
        Ok(())
    }

    pub fn set_controls(&mut self, id: InstanceId, controls: Option<&Controls>) -> Result<()> {
        controls.and_then(Controls::fault).map_or(Ok(()), |fault| Err(invalid(fault)))?;
        Ok(self.instance(id)?.1.set_controls(id.row, controls)?)
    }

    pub fn remove_instance(&mut self, id: InstanceId) -> Result<()> {
        self.instance(id)?;
        if self.carried.is_empty() {
            self.models[id.model].remove_instance(id.row);
            return Ok(());
        }
        self.remove_family(id)
    }

    /// Makes it hold just `scene`, and changes no more than it has to. On an error it stays as it was.
    pub fn replace(&mut self, scene: &Scene) -> Result<()> {
        check(&self.gpu, scene)?;
        let earlier = self.order.clone();
        let order = self.adopt_models(scene).inspect_err(|_| {
            self.models.retain(|id, _| earlier.contains(&id));
            self.order.clone_from(&earlier);
        })?;
        self.detach_all()?;
        self.models.retain(|id, _| order.contains(&id));
        self.order = order;

        // Rows are drawn in order, so the scene's instances of each model take its first rows in turn.
        let mut counts = vec![0; scene.models.len()];
        scene.instances.iter().for_each(|instance| counts[instance.model] += 1);
        let mut kept = Vec::new();
        for (&id, count) in self.order.iter().zip(counts) {
            let model = &mut self.models[id];
            let all: Vec<_> =
                model.instances.all().map(|(row, generation)| InstanceId { model: id, row, generation }).collect();
            let in_place = all.iter().zip(0..count).take_while(|(instance, row)| instance.row == *row).count();
            all[in_place..].iter().rev().for_each(|instance| model.remove_instance(instance.row));
            all[..in_place].iter().for_each(|instance| model.strip(instance.row));
            model.tints.table.resize(0);
            kept.push(all.into_iter().take(in_place));
        }
        self.placed.clear();
        for instance in &scene.instances {
            let model = self.order[instance.model];
            let state = state_of(instance, instance.clip.and_then(|clip| self.own_clip(model, clip)));
            let id = match kept[instance.model].next() {
                Some(id) => self.set_controls(id, None).and_then(|()| self.set_instance(id, &state)).map(|()| id)?,
                None => self.add_instance(model, &state)?,
            };
            self.placed.push(id);
        }
        Ok(())
    }

    /// The handles of the scene's models, of which it adds those that it lacks.
    fn adopt_models(&mut self, scene: &Scene) -> Result<Vec<ModelId>> {
        let mut order = Vec::new();
        for model in &scene.models {
            let is_it = |&id: &ModelId| {
                let is_whole = || (0..model.clips.len()).all(|clip| self.own_clip(id, clip).is_some());
                Arc::ptr_eq(self.models[id].model(), model) && !order.contains(&id) && is_whole()
            };
            order.push(match self.order.iter().copied().find(is_it) {
                Some(id) => id,
                None => {
                    let needs = self.style.as_ref().map(|style| Needs::of(model, style, &self.options));
                    self.add_model(PreparedModel::new(model.clone(), needs.unwrap_or_default())?)?
                }
            });
        }
        Ok(order)
    }

    /// Brings the tables up to date with a frame's style and controls. Returns the models whose shared
    /// controls it has changed.
    pub fn update(&mut self, frame: &Frame) -> Result<Vec<ModelId>> {
        if !self.style.as_ref().is_some_and(|style| style.is_but_for_sliders(frame.style)) {
            self.style = None;
            self.models.values_mut().try_for_each(|model| model.materials.restyle(frame.style, &mut self.textures))?;
            self.style = Some(frame.style.clone());
        }
        self.options = frame.options;
        self.textures.set_background(frame.background)?;
        let (settings, plain, mut changed) = (frame.style.settings(), Controls::default(), Vec::new());
        for (index, &id) in self.order.iter().enumerate() {
            let model = &mut self.models[id];
            changed.extend(model.share_controls(frame.controls.get(index).unwrap_or(&plain))?.then_some(id));
            model.envelop();
            model.measure(settings.cast_shadows.enabled || settings.ground.enabled);
            model.fit(&self.gpu)?;
        }
        Ok(changed)
    }

    /// Gives the models the geometry and the textures that the frame of the last update needs.
    pub fn prepare(&mut self) -> Result<()> {
        let mut is_ready = self.textures.upload(self.blocks)?;
        for model in self.models.values_mut() {
            is_ready &= model.prepare(&self.gpu, self.options.lod > 0.0, self.blocks)?;
        }
        if is_ready { Ok(()) } else { Err(Error::NotReady) }
    }

    /// Notes that a frame has been submitted, which has uploaded the changes of the models on stage.
    pub fn mark_uploaded(&mut self) {
        self.textures.mark_uploaded();
        self.models.values_mut().filter(|model| model.instances.count() > 0).for_each(GpuModel::mark_uploaded);
    }
}

/// `old`, changed to `state`.
#[inline]
fn row_of(id: ModelId, model: &GpuModel, state: &InstanceState, old: &abi::Instance) -> Result<abi::Instance> {
    let is_own = |clip: ClipId| clip.model == id && model.clips.has(clip.slot, clip.generation);
    let foreign = (!state.clip.is_none_or(is_own)).then_some("names a clip that its model lacks");
    if let Some(fault) = state.fault().or(foreign) {
        return Err(invalid(["the instance ", fault].concat()));
    }
    let &InstanceState { time_offset, translation, rotation, scale, clip, .. } = state;
    Ok(abi::Instance {
        rotation: rotation.into(),
        translation,
        scale,
        time_offset,
        clip: clip.map_or(REST_CLIP, |clip| clip.slot),
        ..*old
    })
}

#[inline]
fn state_in(row: &abi::Instance, model: ModelId, clips: &Clips) -> InstanceState {
    let abi::Instance { time_offset, translation, rotation, scale, clip, .. } = *row;
    InstanceState {
        clip: clips.id(model, clip),
        time_offset,
        translation,
        rotation: Quat::from_vec4(rotation),
        scale,
        ..Default::default()
    }
}

fn state_of(
    &Instance { time_offset, translation, rotation, scale, .. }: &Instance,
    clip: Option<ClipId>,
) -> InstanceState {
    InstanceState { clip, time_offset, translation, rotation, scale, ..Default::default() }
}

/// Finds all that could go wrong with a scene's instances, before anything is changed.
fn check(gpu: &Gpu, scene: &Scene) -> Result<()> {
    let mut counts = vec![0; scene.models.len()];
    for (index, instance) in scene.instances.iter().enumerate() {
        let fault = match scene.models.get(instance.model) {
            None => Some("names a model that the scene lacks"),
            Some(model) if instance.clip.is_some_and(|clip| clip >= model.clips.len()) => {
                Some("names a clip that its model lacks")
            }
            _ => state_of(instance, None).fault(),
        };
        fault.map_or(Ok(()), |fault| Err(invalid(format!("the scene cannot be drawn: instance {index} {fault}"))))?;
        counts[instance.model] += 1;
    }
    let mut crowds =
        scene.models.iter().zip(counts).map(|(model, count)| (count, largest_crowd(gpu, [&**model].into_iter())));
    crowds.find(|(count, fits)| count > fits).map_or(Ok(()), |(count, fits)| Err(Error::CrowdTooLarge { count, fits }))
}
