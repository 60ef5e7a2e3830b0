//! Hands props to the instances that carry them.

use super::{Attachment, Cast};
use crate::{
    render::{Error, InstanceId, InstanceState, Layer, ModelId, Renderer},
    scene::Place,
};

struct Prop {
    model: ModelId,
    carrier: ModelId,
    node: usize,
    state: InstanceState,
    speed: f32,
}

/// Those of a cast that are shown. Each copy of a character gets its own.
#[derive(Default)]
pub struct Props(Vec<Prop>);

impl Props {
    /// The renderer has the cast's models, in order.
    pub fn new(renderer: &Renderer, cast: &Cast, sockets: &[Option<(usize, usize)>]) -> Self {
        let (models, parents) = (renderer.models(), cast.parents());
        let prop = |(index, member): (usize, &super::Member)| {
            let is_shown = !member.actor.hidden && !member.is_missing() && Attachment::ends(&parents, index);
            let (parent, node) = sockets[index].filter(|_| is_shown)?;
            let clip = member.clip.and_then(|clip| renderer.clip(models[index], clip));
            let state = InstanceState { clip, time_offset: member.actor.start, ..Default::default() };
            let state = placed(state, member.actor.place());
            Some(Prop { model: models[index], carrier: models[parent], node, state, speed: member.actor.speed })
        };
        Self(cast.members.iter().enumerate().filter_map(prop).collect())
    }

    pub fn hand_to(&self, renderer: &mut Renderer, carrier: InstanceId) -> Result<(), Error> {
        for prop in self.0.iter().filter(|prop| prop.carrier == carrier.model()) {
            let id = renderer.add_instance(prop.model, &prop.state)?;
            renderer.attach(id, carrier, prop.node)?;
            set_speed(renderer, id, prop.speed)?;
            self.hand_to(renderer, id)?;
        }
        Ok(())
    }

    /// Moves all copies of one prop on their bones.
    pub fn set_place(&mut self, renderer: &mut Renderer, model: ModelId, place: Place) -> Result<(), Error> {
        self.0.iter_mut().filter(|prop| prop.model == model).for_each(|prop| prop.state = placed(prop.state, place));
        renderer.update_instances(model, |_, state| *state = placed(*state, place))
    }
}

pub fn placed(state: InstanceState, Place { position, rotation, scale }: Place) -> InstanceState {
    InstanceState { translation: position, rotation, scale, ..state }
}

pub fn set_speed(renderer: &mut Renderer, id: InstanceId, speed: f32) -> Result<(), Error> {
    paced(renderer, id, speed)?.map_or(Ok(()), |layer| renderer.set_layers(id, &[layer]))
}

/// An instance's own clip keeps the frame's time, so a layer plays it at any other speed.
pub fn paced(renderer: &Renderer, id: InstanceId, speed: f32) -> Result<Option<Layer>, Error> {
    if speed == 1.0 {
        return Ok(None);
    }
    let InstanceState { clip, time_offset, .. } = renderer.instance(id)?;
    Ok(clip.map(|clip| Layer::new(clip, 0.0).with_speed(speed, 0.0).with_time(time_offset, 0.0)))
}
