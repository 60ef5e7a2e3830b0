//! Those of one model's instances that stand on others' joints, as shaders/attach.comp reads them.

use super::{
    handles::{InstanceId, ModelId},
    table::Table,
};
use crate::{
    gpu::{Buffer, Gpu, Memory, Result},
    render::abi::{self, Link, end},
};
use rustc_hash::FxHashMap;
use std::{collections::BTreeMap, rc::Rc};

/// Where an instance stands.
#[derive(Clone, Copy)]
pub struct Socket {
    pub parent: InstanceId,
    /// In the parent's model.
    pub node: usize,
    /// How many carry it, one above the other.
    pub depth: u32,
}

#[derive(Default)]
pub struct Links {
    /// By their depth and their parents' model: those that one dispatch places.
    pub groups: BTreeMap<(u32, ModelId), Table<Link>>,
    /// By row, with its place in its group.
    sockets: FxHashMap<u32, (Socket, u32)>,
    /// While there are any: a copy of the instance table in which all stand in the world.
    pub placed: Option<Buffer>,
}

impl Links {
    pub fn socket(&self, row: u32) -> Option<Socket> {
        self.sockets.get(&row).map(|(socket, _)| *socket)
    }

    /// `row` must have no socket yet. `place` is that of the socket's node on the GPU.
    pub fn insert(&mut self, gpu: &Rc<Gpu>, row: u32, socket: Socket, place: u32) -> Result<()> {
        let group = match self.groups.entry((socket.depth, socket.parent.model)) {
            std::collections::btree_map::Entry::Occupied(group) => group.into_mut(),
            std::collections::btree_map::Entry::Vacant(room) => room.insert(Table::new(gpu, "the attachments")?),
        };
        let index = end(group.rows());
        group.resize(index as usize + 1);
        group.set(index, Link { parent: socket.parent.row, node: place, child: row, unused: 0 });
        self.sockets.insert(row, (socket, index));
        Ok(())
    }

    pub fn remove(&mut self, row: u32) -> Option<Socket> {
        let (socket, index) = self.sockets.remove(&row)?;
        let key = (socket.depth, socket.parent.model);
        let group = self.groups.get_mut(&key).expect("a socket is in its group");
        let (&last, count) = (group.rows().last().expect("and so that has a link"), group.rows().len() - 1);
        group.set(index, last);
        group.resize(count);
        self.sockets.entry(last.child).and_modify(|(_, place)| *place = index);
        if count == 0 {
            self.groups.remove(&key);
        }
        Some(socket)
    }

    /// Makes the buffers suit the links, and an instance table of this many rows.
    pub fn fit(&mut self, gpu: &Rc<Gpu>, rows: u32) -> Result<()> {
        let bytes = u64::from(rows) * size_of::<abi::Instance>() as u64;
        if self.groups.is_empty() {
            self.placed = None;
        } else if !self.placed.as_ref().is_some_and(|placed| placed.suits(bytes)) {
            self.placed = Some(Buffer::new(gpu, "the placed instances", bytes, Memory::Device)?);
        }
        self.groups.values_mut().try_for_each(|group| group.fit(gpu))
    }
}

/// Those of one model's nodes that have carried something.
#[derive(Default)]
pub struct Sockets {
    /// In the model's records, a bit for each node that has to be posed to place them; or 0.
    pub record: u32,
    pub nodes: Vec<usize>,
}
