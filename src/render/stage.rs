//! A scene on the GPU, and what is worked out from it only when something changes.

use super::{
    Error, Frame,
    geometry::{Geometry, Needs},
    layout::{self, View, end},
    lod,
    look::Look,
    pose::{Poser, SpringClock},
    rig::{self, Measures},
    textures::Textures,
};
use crate::{
    gpu::{self, Buffer, Commands, Gpu, Memory},
    model::{Appearance, Bounds, Controls, Model},
    scene::Scene,
    style::{OutlineNormals, Style},
};
use glam::Vec4;
use std::{cell::RefCell, ops::Range, rc::Rc, sync::Arc};

/// What outlives a change of instances.
pub struct Assets {
    models: Vec<Arc<Model>>,
    pub measures: Vec<Measures>,
    /// By model and material, whether any vertex has a colour.
    colored: Vec<Vec<bool>>,
    /// Made by the first frame, which knows what it needs.
    geometry: RefCell<Option<Rc<Geometry>>>,
}

/// The models under one style and one set of controls.
pub struct Dressing {
    pub style: Style,
    controls: Vec<Controls>,
    pub appearances: Vec<Appearance>,
    /// All models' materials, one model after another.
    pub looks: Vec<Look>,
    first_looks: Vec<usize>,
}

/// The instances of one model at one level of detail.
pub struct Group {
    pub model: usize,
    pub level: usize,
    pub instances: Range<u32>,
}

pub struct Stage {
    pub scene: Scene,
    pub assets: Rc<Assets>,
    pub poser: Poser,
    pub springs: Option<SpringClock>,
    pub groups: Vec<Group>,
    /// Where the pose of each instance starts, group by group.
    pub instance_poses: Buffer,
    /// What `instance_poses` should hold, until a frame has written it.
    pub unsent_poses: Option<Vec<u32>>,
    /// The view and the tolerance that the levels were chosen for; no view at full detail.
    grouped_for: Option<Option<(View, f32)>>,
    /// The size of the smallest instance.
    pub smallest: f32,
    /// The height of the lowest point at rest.
    pub floor: f32,
    dressing: Option<Rc<Dressing>>,
    /// The scene's bounds under the present controls, once something has needed them.
    bounds: Option<Bounds>,
}

/// More instances than this are refused on any device.
const MAX_INSTANCES: u64 = 1 << 22;

/// The most instances that fit on `gpu`, if they are of `models` in equal shares.
pub fn largest_crowd<'a>(gpu: &Gpu, models: impl Iterator<Item = &'a Model>) -> usize {
    let (mut count, mut bytes) = (0, [0; 3]);
    for model in models {
        let own = [
            16 * rig::pose_words(model),
            size_of::<layout::Tail>() * rig::swing_count(model),
            size_of::<layout::Instance>(),
        ];
        (count, bytes) = (count + 1, std::array::from_fn(|buffer| bytes[buffer] + own[buffer] as u64));
    }
    // Half the memory is left for pictures, textures and the frame's own buffers.
    let by_memory = (gpu.info().memory_mib << 19) * count / bytes.iter().sum::<u64>().max(1);
    let by_binding = u64::from(gpu.limits().max_storage_buffer_range) * count / bytes.into_iter().fold(1, u64::max);
    by_memory.min(by_binding).min(MAX_INSTANCES) as usize
}

impl Assets {
    fn new(models: &[Arc<Model>]) -> Result<Self, Error> {
        for model in models {
            model
                .check()
                .map_err(|cause| Error::Invalid(format!("the model {:?} cannot be drawn: {cause}", model.name)))?;
        }
        let colored = |model: &Arc<Model>| {
            let mut colored = vec![false; model.materials.len()];
            for part in &model.parts {
                colored[part.material] |=
                    part.vertices.clone().any(|vertex| model.vertices[vertex as usize].color != Vec4::ONE);
            }
            colored
        };
        Ok(Self {
            models: models.to_vec(),
            measures: models.iter().map(|model| Measures::of(model)).collect(),
            colored: models.iter().map(colored).collect(),
            geometry: RefCell::default(),
        })
    }

    /// The geometry, prepared for at least `needs`.
    pub fn geometry(&self, gpu: &Rc<Gpu>, needs: Needs) -> gpu::Result<Rc<Geometry>> {
        let mut kept = self.geometry.borrow_mut();
        let has = kept.as_ref().map(|geometry| geometry.needs).unwrap_or_default();
        let needs = Needs { levels_of_detail: needs.levels_of_detail || has.levels_of_detail, ..needs };
        Ok(match kept.as_ref().filter(|_| has == needs) {
            Some(geometry) => geometry.clone(),
            None => kept
                .insert(Rc::new(Commands::run(gpu, "upload", |commands| Geometry::new(commands, &self.models, needs))?))
                .clone(),
        })
    }
}

impl Dressing {
    /// The index of a part's look, unless its item is off or the style hides it.
    pub fn look_if_shown(&self, model: usize, index: usize, part: &crate::model::Part) -> Option<usize> {
        let look = self.first_looks[model] + part.material;
        (self.appearances[model].shown[index] && !self.looks[look].settings.material.hidden).then_some(look)
    }

    pub fn needs(&self, lod: f32) -> Needs {
        let hull_by_shading_normal =
            self.looks.iter().any(|look| look.settings.outline.normals == OutlineNormals::Shading);
        Needs {
            levels_of_detail: lod > 0.0,
            hull_by_shading_normal,
            mirrored_pose: self
                .appearances
                .iter()
                .flat_map(|appearance| appearance.pose.values())
                .any(|offset| offset.scale.element_product() < 0.0),
            curvature: self.looks.iter().any(Look::estimates_curvature),
        }
    }
}

impl Stage {
    pub fn new(gpu: &Rc<Gpu>, scene: &Scene, earlier: Option<&Self>) -> Result<Self, Error> {
        if let Some(fault) = scene.fault() {
            return Err(Error::Invalid(format!("the scene cannot be drawn: {fault}")));
        }
        let same_models =
            |stage: &&Self| stage.scene.models.iter().map(Arc::as_ptr).eq(scene.models.iter().map(Arc::as_ptr));
        let assets = match earlier.filter(same_models) {
            Some(stage) => stage.assets.clone(),
            None => Rc::new(Assets::new(&scene.models)?),
        };
        let (count, fits) = (
            scene.instances.len(),
            largest_crowd(gpu, scene.instances.iter().map(|instance| &*scene.models[instance.model])),
        );
        if count > fits {
            return Err(Error::CrowdTooLarge { count, fits });
        }
        let placed = scene.instances.iter().map(|instance| (instance, &assets.measures[instance.model]));
        let lowest = |(instance, measures): (&crate::scene::Instance, &Measures)| {
            instance.translation.y + instance.scale * measures.rest_bounds.min.y
        };
        Ok(Self {
            poser: Commands::run(gpu, "upload", |commands| Poser::new(commands, scene, &assets.measures))?,
            instance_poses: Buffer::new(gpu, "the instances' order", 4 * count as u64, Memory::Device)?,
            smallest: placed
                .clone()
                .map(|(instance, measures)| instance.scale * measures.extent())
                .fold(f32::MAX, f32::min),
            floor: placed.map(lowest).fold(f32::MAX, f32::min),
            scene: scene.clone(),
            assets,
            springs: None,
            groups: Vec::new(),
            unsent_poses: None,
            grouped_for: None,
            dressing: None,
            bounds: None,
        })
    }

    /// The models under the frame's style and controls, with their textures on the GPU.
    pub fn dress(&mut self, gpu: &Rc<Gpu>, textures: &mut Textures, frame: &Frame) -> gpu::Result<Rc<Dressing>> {
        match &self.dressing {
            Some(dressing) if dressing.controls != frame.controls => {
                self.bounds = None;
                // A sequence is simulated under one pose from its start.
                self.springs.take_if(|_| frame.history != super::History::Live);
            }
            Some(dressing) if dressing.style == *frame.style => return Ok(dressing.clone()),
            _ => {}
        }
        self.dressing = None;
        let (mut appearances, mut looks, mut first_looks) = (Vec::new(), Vec::new(), Vec::new());
        for (index, model) in self.scene.models.iter().enumerate() {
            let mut appearance = model.appearance(frame.controls.get(index).unwrap_or(&Controls::default()));
            let extent = self.assets.measures[index].extent();
            first_looks.push(looks.len());
            let materials = appearance.materials.drain(..).zip(&self.assets.colored[index]);
            looks
                .extend(materials.map(|(material, &colored)| Look::new(model, material, frame.style, extent, colored)));
            appearances.push(appearance);
        }
        textures.keep_only(gpu, looks.iter().flat_map(|look| &look.textures))?;
        let dressing =
            Dressing { style: frame.style.clone(), controls: frame.controls.to_vec(), appearances, looks, first_looks };
        Ok(self.dressing.insert(Rc::new(dressing)).clone())
    }

    /// The shown triangles of all instances, at full detail.
    pub fn scene_triangles(&self, dressing: &Dressing) -> u64 {
        let of_group = |group: &Group| {
            let parts = self.scene.models[group.model].parts.iter().enumerate();
            let shown = parts.filter(|(index, part)| dressing.look_if_shown(group.model, *index, part).is_some());
            shown.map(|(_, part)| part.triangles.len() as u64).sum::<u64>() * group.instances.len() as u64
        };
        self.groups.iter().map(of_group).sum()
    }

    /// The space that the instances take up, with room for what [`Scene::bounds`] does not foresee.
    pub fn bounds(&mut self, controls: &[Controls]) -> Bounds {
        let Bounds { min, max } = *self.bounds.get_or_insert_with(|| self.scene.bounds(controls));
        let room = 0.1 * self.smallest;
        Bounds { min: min - room, max: max + room }
    }

    /// Sorts the instances by model and level of detail. At full detail that is done once, and
    /// otherwise whenever the view changes.
    pub fn group(&mut self, view: &View, lod: f32) {
        let wanted = (lod > 0.0).then_some((*view, lod));
        if self.grouped_for.replace(wanted) == Some(wanted) {
            return;
        }
        let mut members = vec![Vec::new(); self.scene.models.len() * lod::ERRORS.len()];
        for (instance, &pose) in self.scene.instances.iter().zip(&self.poser.pose_starts) {
            let measures = &self.assets.measures[instance.model];
            let center = || instance.translation + instance.rotation * (instance.scale * measures.rest_bounds.center());
            let level =
                if lod > 0.0 { lod::choose(view, lod, center(), instance.scale * measures.extent()) } else { 0 };
            members[instance.model * lod::ERRORS.len() + level].push(pose);
        }
        let poses = self.unsent_poses.insert(Vec::new());
        self.groups.clear();
        for (index, members) in members.iter().enumerate().filter(|(_, members)| !members.is_empty()) {
            let first = end(poses);
            poses.extend(members);
            self.groups.push(Group {
                model: index / lod::ERRORS.len(),
                level: index % lod::ERRORS.len(),
                instances: first..end(poses),
            });
        }
    }
}
