//! The game's characters, and what they do.

use crate::Result;
use inkhull::{
    InstanceState, Layer, Model, Renderer, Turn,
    glam::{Quat, Vec3, vec3},
    import::{self, Slices},
    model::Material,
    render::{ClipId, InstanceId, MaskId, ModelId, Needs, PreparedModel},
};
use std::f32::consts::TAU;

const COUNT: usize = 2000;
/// From the middle of the ground to its edge.
const REACH: f32 = 50.0;
/// The speed at which the walk's feet do not slide.
const PACE: f32 = 0.85;
const FADE: f32 = 0.35;
const COLORS: [Vec3; 6] = [
    vec3(1.0, 0.2, 0.15),
    vec3(1.0, 0.65, 0.1),
    vec3(0.25, 0.75, 0.25),
    vec3(0.2, 0.5, 1.0),
    vec3(0.7, 0.3, 0.9),
    Vec3::ONE,
];

struct Walker {
    id: InstanceId,
    state: InstanceState,
    /// A share of [`PACE`]; 0 while it is to stand.
    haste: f32,
    speed: f32,
    /// In radians a second.
    veer: f32,
    /// When it next stops or starts.
    until: f64,
}

/// The character's handles, and its joints and materials by their indices.
struct Character {
    model: ModelId,
    idle: ClipId,
    walk: ClipId,
    wave: ClipId,
    upper_body: MaskId,
    head: usize,
    hand: usize,
    clothes: [usize; 2],
}

pub struct World {
    character: Character,
    flag: ModelId,
    walkers: Vec<Walker>,
    /// The one that was clicked, and when.
    star: Option<(InstanceId, f64)>,
    now: f64,
    random: fastrand::Rng,
}

fn add(renderer: &mut Renderer, model: Model) -> Result<ModelId> {
    Ok(renderer.add_model(PreparedModel::new(model, Needs::default())?)?)
}

/// One model of boxes, each from one corner to another.
fn boxes(color: Vec3, boxes: &[[Vec3; 2]]) -> Result<Model> {
    const FACES: [[u32; 4]; 6] = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let corners = |&[min, max]: &[Vec3; 2]| {
        (0..8).map(move |bits: u32| [0, 1, 2].map(|axis| [min, max][(bits >> axis & 1) as usize][axis]))
    };
    let faces = (0..boxes.len() as u32).flat_map(|index| FACES.map(|face| face.map(|corner| 8 * index + corner)));
    let slices = Slices {
        positions: &Vec::from_iter(boxes.iter().flat_map(corners)),
        triangles: &Vec::from_iter(faces.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])),
        material: Material { base_color: color.extend(1.0), ..Material::default() },
        ..Slices::default()
    };
    Ok(import::from_slices("boxes", slices)?)
}

impl Character {
    fn new(renderer: &mut Renderer) -> Result<Self> {
        let mascot = import::mascot();
        let model = add(renderer, mascot.clone())?;
        let joint = |name| mascot.nodes.iter().position(|node| node.name == name).ok_or("a joint is missing");
        let material = |name| mascot.materials.iter().position(|own| own.name == name).ok_or("a material is missing");
        let upper_body = renderer.add_mask(model, &[(joint("chest")?, 1.0)])?;
        let clip = |name| {
            let index = mascot.clips.iter().position(|clip| clip.name == name);
            index.and_then(|index| renderer.clip(model, index)).ok_or("a clip is missing")
        };
        Ok(Self {
            model,
            idle: clip("idle")?,
            walk: clip("walk")?,
            wave: clip("wave")?,
            upper_body,
            head: joint("head")?,
            hand: joint("leftHand")?,
            clothes: [material("shirt")?, material("cap")?],
        })
    }
}

impl World {
    pub fn new(renderer: &mut Renderer) -> Result<Self> {
        let ground =
            add(renderer, boxes(vec3(0.3, 0.45, 0.22), &[[vec3(-REACH, -0.5, -REACH), vec3(REACH, 0.0, REACH)]])?)?;
        renderer.add_instance(ground, &InstanceState::default())?;
        // In the hand's axes, in which the arm points along +X.
        let pole = [vec3(0.03, -0.02, -0.15), vec3(0.07, 0.02, 0.9)];
        let flag = add(renderer, boxes(Vec3::ONE, &[pole, [vec3(0.04, 0.02, 0.6), vec3(0.06, 0.42, 0.88)]])?)?;
        let character = Character::new(renderer)?;
        let mut world =
            Self { character, flag, walkers: Vec::new(), star: None, now: 0.0, random: fastrand::Rng::with_seed(1) };
        for _ in 0..COUNT {
            let place = vec3(world.random.f32() - 0.5, 0.0, world.random.f32() - 0.5) * 2.0 * REACH;
            let heading = Quat::from_rotation_y(TAU * world.random.f32());
            world.arrive(renderer, place, heading)?;
        }
        Ok(world)
    }

    fn arrive(&mut self, renderer: &mut Renderer, translation: Vec3, rotation: Quat) -> Result<()> {
        let Self { character, random, .. } = self;
        let state = InstanceState {
            clip: Some(character.idle),
            time_offset: 4.0 * random.f32(),
            translation,
            rotation,
            scale: 0.85 + 0.25 * random.f32(),
            ..Default::default()
        };
        let id = renderer.add_instance(character.model, &state)?;
        let color = COLORS[random.usize(..COLORS.len())];
        character.clothes.iter().try_for_each(|&material| renderer.set_material_tint(id, material, color))?;
        if random.bool() {
            let flag = renderer.add_instance(self.flag, &InstanceState::default())?;
            renderer.set_tint(flag, COLORS[random.usize(..COLORS.len())])?;
            renderer.attach(flag, id, character.hand)?;
        }
        self.walkers.push(Walker {
            id,
            state,
            haste: 0.0,
            speed: 0.0,
            veer: 0.0,
            until: self.now + 2.0 * random.f64(),
        });
        Ok(())
    }

    /// Makes a character the star, who waves with its upper body whatever its legs do. Anything else ends that.
    pub fn click(&mut self, renderer: &mut Renderer, instance: InstanceId) -> Result<()> {
        let Character { model, wave, upper_body, .. } = self.character;
        self.end_stardom(renderer)?;
        if instance.model() == model && renderer.instance(instance).is_ok() {
            renderer.cross_fade(instance, Layer::new(wave, self.now).masked(upper_body), self.now, FADE)?;
            self.star = Some((instance, self.now));
        }
        Ok(())
    }

    fn end_stardom(&mut self, renderer: &mut Renderer) -> Result<()> {
        let Some((star, _)) = self.star.take() else { return Ok(()) };
        let lowered = |layer: &Layer| {
            let is_raised = layer.plays(self.character.wave) && layer.weight(f64::INFINITY) > 0.0;
            if is_raised { layer.fading_to(0.0, self.now, FADE) } else { *layer }
        };
        renderer.set_layers(star, &Vec::from_iter(renderer.layers(star)?.iter().map(lowered)))?;
        Ok(self.walkers.iter().try_for_each(|walker| renderer.set_turns(walker.id, &[]))?)
    }

    pub fn update(&mut self, renderer: &mut Renderer, now: f64) -> Result<()> {
        let seconds = (now - std::mem::replace(&mut self.now, now)).min(0.5) as f32;
        let Self { character, random, .. } = self;
        let star = self.star.map(|(id, since)| renderer.joint(id, character.head, now).map(|head| (id, since, head)));
        let star = star.transpose()?;
        for walker in &mut self.walkers {
            if now >= walker.until {
                walker.haste = if walker.haste > 0.0 { 0.0 } else { 0.8 + 0.5 * random.f32() };
                walker.veer = 0.4 * (random.f32() - 0.5);
                walker.until = now + 2.0 + random.f64() * if walker.haste > 0.0 { 10.0 } else { 3.0 };
                let layer = match walker.haste > 0.0 {
                    true => Layer::new(character.walk, now).with_speed(walker.haste, now),
                    false => Layer::new(character.idle, now),
                };
                renderer.cross_fade(walker.id, layer, now, FADE)?;
            }
            let state = &mut walker.state;
            let mut turn = walker.veer * walker.speed;
            if let Some((_, since, head)) = star.filter(|(id, ..)| *id != walker.id) {
                let look = Turn::looking_at(character.head, head.translation.into(), 1.1);
                renderer.set_turns(walker.id, &[look.with_weight((now - since) as f32 / FADE)])?;
                // Those who stand turn all the way round.
                let way = state.rotation.inverse() * (Vec3::from(head.translation) - state.translation);
                turn += if walker.haste > 0.0 { 0.0 } else { 2.0 * way.x.atan2(way.z) };
            }
            walker.speed += (walker.haste - walker.speed).clamp(-seconds / FADE, seconds / FADE);
            state.rotation = (state.rotation * Quat::from_rotation_y(turn * seconds)).normalize();
            state.translation += state.rotation * Vec3::Z * PACE * state.scale * walker.speed * seconds;
            renderer.set_instance(walker.id, state)?;
        }

        // Whoever walks off the edge leaves with what it carries, and another arrives at the opposite edge.
        let leaving: Vec<_> =
            self.walkers.extract_if(.., |walker| walker.state.translation.abs().max_element() > REACH).collect();
        for Walker { id, state, .. } in leaving {
            if self.star.is_some_and(|(star, _)| star == id) {
                self.end_stardom(renderer)?;
            }
            renderer.remove_instance(id)?;
            self.arrive(renderer, -0.98 * state.translation, state.rotation)?;
        }
        Ok(())
    }

    pub fn has_star(&self) -> bool {
        self.star.is_some()
    }

    /// A point in the head of the character that is nearest to `point`.
    pub fn head_nearest(&self, renderer: &Renderer, point: Vec3) -> Result<Vec3> {
        let distance = |walker: &&Walker| walker.state.translation.distance(point);
        let nearest =
            self.walkers.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).ok_or("nobody is there")?;
        Ok(renderer.joint(nearest.id, self.character.head, self.now)?.transform_point3(Vec3::Y * 0.3))
    }
}
