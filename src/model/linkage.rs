//! Bones that depend on other bones, as MikuMikuDance has them. They are worked out on the CPU, into the tracks of a
//! clip or the offsets of a pose, so the renderer never sees them.

use super::{Appearance, Controls, Model, Node, Pose, Transform, ik::Ik};
use glam::{Quat, Vec3, Vec3A};
use std::ops::Mul;

/// The IK chains, append bones and bone morphs of a PMX or PMD model. Its nodes rest with no rotation or scale.
#[derive(Clone, Debug, Default)]
pub struct Linkage {
    /// In the order in which they apply.
    pub(crate) rules: Vec<Rule>,
    pub(crate) bone_morphs: Vec<BoneMorph>,
    pub(crate) blends: Vec<Blend>,
    /// Nodes that a dance turns only about one unit axis.
    pub(crate) fixed_axes: Vec<(usize, Vec3)>,
    /// It names no node or morph beyond these counts.
    pub(crate) counts: [usize; 2],
}

#[derive(Clone, Debug)]
pub(crate) enum Rule {
    Append(Append),
    Ik(Ik),
}

/// A node that adds a share of another's motion to its own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Append {
    pub node: usize,
    pub source: usize,
    pub ratio: f32,
    pub turns: bool,
    pub shifts: bool,
    /// Whether it takes the source's motion in the model, and not in its parent.
    pub in_model: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BoneMorph {
    pub morph: usize,
    pub node: usize,
    pub offset: Rigid,
}

/// A node that moves as an SDEF vertex between its parent and `other` would. It has no children.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Blend {
    pub node: usize,
    pub parent: usize,
    pub other: usize,
    /// The weight of `other`.
    pub share: f32,
    /// The points that its parent and `other` carry, each in its own space.
    pub points: [Vec3A; 2],
}

impl Blend {
    /// Where it is in its parent, from where `other` is in that.
    pub fn place(&self, other: Rigid) -> Rigid {
        Rigid {
            turn: Quat::IDENTITY.slerp(other.turn.normalize(), self.share),
            shift: self.points[0].lerp(other.shift + other.turn * self.points[1], self.share),
        }
    }
}

/// A turn, and then a shift.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rigid {
    pub turn: Quat,
    pub shift: Vec3A,
}

impl Mul for Rigid {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self { turn: self.turn * inner.turn, shift: self.shift + self.turn * inner.shift }
    }
}

impl Rigid {
    pub fn inverse(self) -> Self {
        let turn = self.turn.inverse();
        Self { turn, shift: turn * -self.shift }
    }

    /// Its angle and its distance, times `ratio`.
    pub fn scaled(self, ratio: f32) -> Self {
        let shorter = if self.turn.w < 0.0 { -self.turn } else { self.turn };
        let turn = if ratio == 1.0 { shorter } else { Quat::from_scaled_axis(shorter.to_scaled_axis() * ratio) };
        Self { turn, shift: self.shift * ratio }
    }
}

/// A skeleton while it is being posed.
pub(crate) struct Posing<'a> {
    nodes: &'a [Node],
    /// By node, from its rest.
    pub offsets: Vec<Rigid>,
    /// Where each node rests in the model.
    homes: Vec<Vec3A>,
    /// Room for places in the model.
    pub(super) places: Vec<Rigid>,
}

impl<'a> Posing<'a> {
    pub fn new(nodes: &'a [Node]) -> Self {
        let mut homes: Vec<Vec3A> = Vec::with_capacity(nodes.len());
        for node in nodes {
            homes.push(node.parent.map_or(Vec3A::ZERO, |parent| homes[parent]) + Vec3A::from(node.rest.translation));
        }
        Self { nodes, offsets: vec![Rigid::default(); nodes.len()], homes, places: Vec::new() }
    }

    pub(super) fn in_parent(&self, node: usize) -> Rigid {
        let offset = self.offsets[node];
        Rigid { shift: offset.shift + Vec3A::from(self.nodes[node].rest.translation), ..offset }
    }

    /// Where a node's parent is in the model.
    pub(super) fn above(&self, node: usize) -> Rigid {
        let lineage = std::iter::successors(self.nodes[node].parent, |&node| self.nodes[node].parent);
        lineage.fold(Rigid::default(), |below, node| self.in_parent(node) * below)
    }

    pub(super) fn in_model(&self, node: usize) -> Rigid {
        self.above(node) * self.in_parent(node)
    }

    fn append(&mut self, &Append { node, source, ratio, turns, shifts, in_model }: &Append) {
        let in_model = in_model.then(|| self.in_model(source));
        let moved = in_model.map(|place| Rigid { shift: place.shift - self.homes[source], ..place });
        let (share, own) = (moved.unwrap_or(self.offsets[source]).scaled(ratio), &mut self.offsets[node]);
        if turns {
            own.turn *= share.turn;
        }
        if shifts {
            own.shift += share.shift;
        }
    }

    fn blend(&mut self, blends: &[Blend]) {
        self.places.clear();
        for (index, node) in self.nodes.iter().enumerate() {
            let own = self.in_parent(index);
            self.places.push(node.parent.map_or(own, |parent| self.places[parent] * own));
        }
        for blend in blends {
            let place = blend.place(self.places[blend.parent].inverse() * self.places[blend.other]);
            let rest = Vec3A::from(self.nodes[blend.node].rest.translation);
            self.offsets[blend.node] = Rigid { shift: place.shift - rest, ..place };
        }
    }
}

impl Rule {
    /// The nodes that it moves.
    pub fn moved(&self) -> Vec<usize> {
        match self {
            Self::Append(append) => vec![append.node],
            Self::Ik(ik) => ik.links.iter().map(|link| ik.path[link.place]).collect(),
        }
    }
}

impl Linkage {
    /// The nodes that its IK chains turn.
    pub(super) fn ik_links(&self) -> impl Iterator<Item = usize> {
        self.rules.iter().filter(|rule| matches!(rule, Rule::Ik(_))).flat_map(Rule::moved)
    }

    /// Adds what follows from the offsets and from the morphs' weights, but for blends. Rules go by their index.
    pub(crate) fn apply(&self, posing: &mut Posing, weight: impl Fn(usize) -> f32, is_on: impl Fn(usize) -> bool) {
        for morph in self.bone_morphs.iter().filter(|morph| weight(morph.morph) != 0.0) {
            let (share, own) = (morph.offset.scaled(weight(morph.morph)), &mut posing.offsets[morph.node]);
            *own = Rigid { turn: share.turn * own.turn, shift: own.shift + share.shift };
        }
        for (_, rule) in self.rules.iter().enumerate().filter(|&(index, _)| is_on(index)) {
            match rule {
                Rule::Append(append) => posing.append(append),
                Rule::Ik(ik) => ik.solve(posing),
            }
        }
    }
}

impl Model {
    /// For each node, the one that it is a copy of, or else itself. Many legs are skinned to such copies.
    pub(crate) fn originals(&self) -> Vec<usize> {
        let mut originals = Vec::from_iter(0..self.nodes.len());
        let Some(linkage) = &self.linkage else { return originals };
        let homes = Posing::new(&self.nodes).homes;
        for rule in &linkage.rules {
            if let &Rule::Append(Append { node, source, ratio: 1.0, turns: true, in_model: false, .. }) = rule
                && homes[node].distance(homes[source]) < 0.01
            {
                originals[node] = source;
            }
        }
        originals
    }

    /// For each node, whether it is a bone of the humanoid or places one.
    pub(crate) fn body_nodes(&self) -> Vec<bool> {
        let originals = self.originals();
        let above = self.humanoid_nodes().flat_map(|bone| self.lineage(bone).skip(1));
        self.among(above.map(|node| originals[node]).chain(self.humanoid_nodes()))
    }

    /// `pose` with its limbs turned as IK turns them, for a file that cannot say which IK bones it has.
    pub(crate) fn with_ik_solved(&self, pose: &Pose) -> Pose {
        let Some(linkage) = &self.linkage else { return pose.clone() };
        let (solved, is_body) =
            (self.appearance(&Controls { pose: Some(pose.clone()), ..Controls::default() }).pose, self.body_nodes());
        let turned =
            linkage.ik_links().filter(|&node| is_body[node]).filter_map(|node| Some((node, *solved.get(&node)?)));
        pose.clone().into_iter().chain(turned).collect()
    }

    /// The IK chains of the body, each as the nodes that it turns and those by which a pose steers it.
    pub(super) fn steered_chains(&self) -> Vec<(Vec<usize>, Vec<usize>)> {
        let Some(linkage) = &self.linkage else { return Vec::new() };
        let is_body = self.body_nodes();
        let chain = |rule: &Rule| {
            let Rule::Ik(ik) = rule else { return None };
            let links = Some(rule.moved()).filter(|links| links.iter().any(|&node| is_body[node]))?;
            Some((links, self.lineage(ik.goal).filter(|&node| !is_body[node]).collect()))
        };
        linkage.rules.iter().filter_map(chain).collect()
    }

    /// Adds to a pose what follows from it. A limb goes by its IK bone only where the pose has that bone, and can
    /// otherwise be turned directly.
    pub(super) fn carry_dependents(&self, linkage: &Linkage, Appearance { pose, morphs, .. }: &mut Appearance) {
        let weight = |morph: usize| morphs[morph].unwrap_or(0.0);
        if pose.is_empty() && linkage.bone_morphs.iter().all(|morph| weight(morph.morph) == 0.0) {
            return;
        }
        let (mut posing, is_body) = (Posing::new(&self.nodes), self.body_nodes());
        for (own, offset) in pose.iter().filter(|&(&node, _)| node < self.nodes.len()) {
            posing.offsets[*own] = Rigid { turn: offset.rotation, shift: offset.translation.into() };
        }
        let is_on = |index: usize| match &linkage.rules[index] {
            rule @ Rule::Ik(ik) if rule.moved().iter().any(|&node| is_body[node]) => {
                self.lineage(ik.goal).any(|node| !is_body[node] && pose.contains_key(&node))
            }
            _ => true,
        };
        linkage.apply(&mut posing, weight, is_on);
        posing.blend(&linkage.blends);
        let moved = posing.offsets.into_iter().enumerate().filter(|(_, offset)| *offset != Rigid::default());
        for (node, Rigid { turn, shift }) in moved.filter(|(_, own)| own.turn.is_finite() && own.shift.is_finite()) {
            let own = pose.entry(node).or_default();
            *own = Transform { translation: shift.into(), rotation: turn.normalize(), ..*own };
        }
    }
}
