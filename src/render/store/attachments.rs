//! Instances that stand on others' joints.

use super::{
    handles::{InstanceId, InstanceState},
    links::Socket,
    mixes::replace_record,
    model::GpuModel,
    posing::unstretched,
    scene::GpuScene,
};
use crate::{
    gpu,
    render::{
        abi::{IS_ATTACHED, end},
        error::{Result, invalid},
    },
};
use glam::{Affine3A, UVec4, Vec3};

/// The most instances that can carry one, one above the other. Each takes a dispatch.
const MAX_DEPTH: u32 = 8;

impl GpuModel {
    /// Has the GPU pose a node for what it carries.
    fn add_socket(&mut self, node: usize) -> gpu::Result<()> {
        if self.sockets.nodes.contains(&node) {
            return Ok(());
        }
        let model = self.model().clone();
        let mut wanted = [&self.sockets.nodes[..], &[node]].concat();
        let needed = loop {
            let needed = model.carrying(wanted.iter().copied());
            let followed = model.constraints.iter().filter(|one| needed[one.node] && !needed[one.source]);
            let count = wanted.len();
            wanted.extend(followed.map(|constraint| constraint.source));
            if wanted.len() == count {
                break needed;
            }
        };
        let mut words = vec![UVec4::ZERO; needed.len().div_ceil(128)];
        for (place, &node) in self.skeleton.order.iter().enumerate() {
            words[place / 128][place / 32 % 4] |= u32::from(needed[node]) << (place % 32);
        }
        let old = self.sockets.record;
        self.sockets.record = replace_record(&mut self.records, old..old + end(&words) * old.min(1), &words)?;
        self.sockets.nodes.push(node);
        self.mixes.forget_envelope();
        self.forget_extents();
        Ok(())
    }
}

impl GpuScene {
    fn socket(&self, id: InstanceId) -> Option<Socket> {
        self.models[id.model].links.socket(id.row)
    }

    /// An instance and all that it carries, with how far below it each is. Parents come before their children.
    fn family(&self, id: InstanceId) -> Vec<(InstanceId, u32)> {
        let (mut family, mut next) = (vec![(id, 0)], 0);
        while let Some(&(parent, depth)) = family.get(next) {
            family.extend(self.carried.get(&parent).into_iter().flatten().map(|&child| (child, depth + 1)));
            next += 1;
        }
        family
    }

    pub fn attach(&mut self, child: InstanceId, parent: InstanceId, node: usize) -> Result<()> {
        self.model_of(child)?;
        self.model_of(parent)?.check_node(node)?;
        let (family, depth) = (self.family(child), self.socket(parent).map_or(0, |socket| socket.depth) + 1);
        if family.iter().any(|(member, _)| *member == parent) {
            return Err(invalid("an instance cannot be attached to itself, or to one that it carries"));
        } else if family.iter().any(|(_, below)| depth + below > MAX_DEPTH) {
            return Err(invalid(format!("attachments can be at most {MAX_DEPTH} deep")));
        }
        self.models[parent.model].add_socket(node)?;
        self.link(child, Some(Socket { parent, node, depth }))?;
        self.deepen(&family[1..], depth)
    }

    pub fn detach(&mut self, id: InstanceId, time: f64) -> Result<()> {
        let state = self.state_in_world(id, time)?;
        self.set_instance(id, &state)?;
        self.link(id, None)?;
        self.deepen(&self.family(id)[1..], 0)
    }

    /// Gives the members of a family their depths below one at `depth`.
    fn deepen(&mut self, members: &[(InstanceId, u32)], depth: u32) -> Result<()> {
        members.iter().try_for_each(|&(id, below)| {
            self.link(id, self.socket(id).map(|socket| Socket { depth: depth + below, ..socket }))
        })
    }

    fn link(&mut self, id: InstanceId, socket: Option<Socket>) -> Result<()> {
        if let Some(Socket { parent, .. }) = self.models[id.model].links.remove(id.row)
            && let Some(siblings) = self.carried.get_mut(&parent)
        {
            siblings.remove(&id);
            if siblings.is_empty() {
                self.carried.remove(&parent);
            }
        }
        self.models[id.model].instances.set_flag(id.row, IS_ATTACHED, false);
        let Some(socket) = socket else { return Ok(()) };
        let place = self.models[socket.parent.model].skeleton.places[socket.node];
        self.models[id.model].links.insert(&self.gpu, id.row, socket, place)?;
        self.models[id.model].instances.set_flag(id.row, IS_ATTACHED, true);
        self.carried.entry(socket.parent).or_default().insert(id);
        Ok(())
    }

    /// Removes an instance that is there, and all that it carries.
    pub(super) fn remove_family(&mut self, id: InstanceId) -> Result<()> {
        for (member, _) in self.family(id).into_iter().rev() {
            self.link(member, None)?;
            self.models[member.model].remove_instance(member.row);
        }
        Ok(())
    }

    /// Leaves every instance to stand in the world by its own numbers.
    pub(super) fn detach_all(&mut self) -> Result<()> {
        std::mem::take(&mut self.carried).into_values().flatten().try_for_each(|child| self.link(child, None))
    }

    /// As shaders/attach.comp places it.
    pub fn state_in_world(&self, id: InstanceId, time: f64) -> Result<InstanceState> {
        let own = self.state(id)?;
        let Some(Socket { parent, node, .. }) = self.socket(id) else { return Ok(own) };
        let (model, carrier) = (&self.models[parent.model], self.state_in_world(parent, time)?);
        let place = carrier.world_from_model();
        let model_from_node = model.pose(parent.row, place, time, &model.model().carrying([node]))[node];
        let rotation = unstretched(model_from_node);
        Ok(InstanceState {
            translation: place.transform_point3(Vec3::from(model_from_node.translation) + rotation * own.translation),
            rotation: (carrier.rotation * rotation * own.rotation).normalize(),
            scale: carrier.scale * own.scale,
            ..own
        })
    }

    /// The places in the world of an instance's nodes. Given `only`, that one alone is right.
    pub fn joints(&self, id: InstanceId, only: Option<usize>, time: f64) -> Result<Vec<Affine3A>> {
        let (place, model) = (self.state_in_world(id, time)?.world_from_model(), self.model_of(id)?);
        only.into_iter().try_for_each(|node| model.check_node(node))?;
        let all = || vec![true; model.model().nodes.len()];
        let wanted = only.map_or_else(all, |node| model.model().carrying([node]));
        Ok(model.pose(id.row, place, time, &wanted).into_iter().map(|node| place * node).collect())
    }

    /// How far what is carried can reach past the extent of those who stand in the world.
    pub(super) fn carried_reach(&self) -> f32 {
        let mut by_depth = [(0.0_f32, 1.0_f32); MAX_DEPTH as usize + 1];
        for (_, child) in self.on_stage() {
            for &(depth, parent) in child.links.groups.keys() {
                let ((reach, scale), parent) = (&mut by_depth[depth as usize], &self.models[parent]);
                let largest = parent.instances.largest_scale().unwrap_or(1.0);
                *reach = reach.max(largest * child.carried_reach());
                *scale = scale.max(largest);
            }
        }
        by_depth.iter().rev().fold(0.0, |below, (reach, scale)| reach + scale * below)
    }
}
