//! Collapses edges, cheapest first.
//!
//! Unlike a general simplifier's, the cost weighs each triangle by how much of it shows, and counts the area that
//! is at stake where a collapse would flatten a limb or remove a shell. So limbs stay round enough to be inflated,
//! and no part loses all of its shells, however small each is.

use super::{
    importance::{Wedge, wedges, weights},
    mesh::{Corner, MAX_FAN, Mesh, Triangle, area_vector},
    quadric::Quadric,
    survey::Survey,
    view::spread,
};
use glam::{Vec3A, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};
use std::{cmp::Reverse, collections::BinaryHeap, ops::RangeInclusive};

/// The most collapses of one point that are weighed in full.
const CHOICES: usize = 8;

/// What the decimator keeps for each point.
#[derive(Clone)]
struct Node {
    /// The triangles around it; none once it has gone.
    fan: Vec<u32>,
    motion: Vec4,
    /// For its position and its motion.
    quadric: Quadric<1>,
    /// The weights in the quadric: of triangles, and of borders and seams.
    area: f32,
    borders: f32,
}

/// A mesh on its way through the levels.
pub struct Decimator {
    /// Its corners' `paint` are indices of wedges.
    mesh: Mesh,
    nodes: Vec<Node>,
    wedges: Vec<Wedge>,
    alive: Vec<bool>,
    count: usize,
    /// By part, the nodes' area at the start, and how much of it has gone with whole shells.
    areas: Vec<(f32, f32)>,
}

impl Decimator {
    pub fn new(survey: &Survey) -> Self {
        let (model, rig, mut mesh) = (survey.model, survey.rig, survey.mesh.clone());
        let node = |vertex| {
            let motion = rig.motion(vertex).extend(0.0);
            Node { fan: Vec::new(), motion, quadric: Quadric::ZERO, area: 0.0, borders: 0.0 }
        };
        let nodes = mesh.points.iter().map(|point| node(point.vertex)).collect();
        let wedges = wedges(model, rig, &mut mesh);
        let (count, areas) = (mesh.triangles.len(), vec![(0.0, 0.0); model.parts.len()]);
        let mut decimator = Self { mesh, nodes, wedges, alive: vec![true; count], count, areas };
        for (triangle, index) in decimator.mesh.triangles.iter().zip(0..) {
            triangle.points().into_iter().for_each(|point| decimator.nodes[point].fan.push(index));
        }
        weights(survey).into_iter().enumerate().for_each(|(triangle, weight)| decimator.add_quadrics(triangle, weight));
        decimator
    }

    fn add_quadrics(&mut self, index: usize, weight: f32) {
        let triangle = self.mesh.triangles[index];
        let (points, positions) = (triangle.points(), self.mesh.positions(&triangle));
        let (normal, area) = area_vector(positions).normalize_and_length();
        let area = weight * area / 3.0;
        let mut shape = Quadric::of_attributes(positions, points.map(|point| [self.nodes[point].motion]), area);
        shape.add_plane(normal, area);
        let values = triangle.corners.map(|corner| self.wedges[corner.paint as usize].values);
        let look = Quadric::of_attributes(positions, values, area);
        self.areas[triangle.part as usize].0 += 3.0 * area;
        for (here, next) in [(0, 1), (1, 2), (2, 0)] {
            self.wedges[triangle.corners[here].paint as usize].quadric.add(&look);
            self.nodes[points[here]].quadric.add(&shape);
            self.nodes[points[here]].area += area;
            let ends = [here, next].map(|end| triangle.corners[end].paint);
            let has_edge = |other: &&Triangle| ends.iter().all(|&end| other.corners.iter().any(|c| c.paint == end));
            // A border or a seam is held in place by a plane that stands on it.
            if self.fan(points[here]).filter(has_edge).count() == 1 {
                let edge = positions[next] - positions[here];
                let weight = 0.1 * weight * edge.length_squared() + area;
                for end in [here, next] {
                    self.nodes[points[end]].quadric.add_plane(edge.cross(normal).normalize_or_zero(), weight);
                    self.nodes[points[end]].borders += weight;
                }
            }
        }
    }

    /// Collapses all that strays by less than `error`, but ends with a count in `triangles` if it can.
    pub fn reduce(&mut self, error: f32, triangles: RangeInclusive<usize>) {
        if triangles.start() < triangles.end() {
            self.collapse_while(error, |this, _| this.count > *triangles.start());
        }
        self.collapse_while(f32::INFINITY, |this, _| this.count > *triangles.end());
    }

    /// Collapses until no part has more than `most` points.
    pub fn limit_points(&mut self, most: usize) {
        let mut parts: FxHashMap<u32, FxHashSet<usize>> = FxHashMap::default();
        self.triangles().for_each(|triangle| parts.entry(triangle.part).or_default().extend(triangle.points()));
        self.collapse_while(f32::INFINITY, |this, point| {
            let crowded = |part| parts[&part].iter().filter(|&&point| !this.nodes[point].fan.is_empty()).nth(most);
            this.fan(point).any(|triangle| crowded(triangle.part).is_some())
        });
    }

    /// What is left.
    pub fn mesh(&self) -> Mesh {
        let mut mesh = Mesh::default();
        let mut numbers = FxHashMap::default();
        for triangle in self.triangles() {
            let corners = triangle.corners.map(|corner| {
                let point = *numbers.entry(corner.point).or_insert_with(|| {
                    mesh.points.push(self.mesh.points[corner.point as usize]);
                    mesh.points.len() as u32 - 1
                });
                Corner { point, paint: self.wedges[corner.paint as usize].paint, ..corner }
            });
            mesh.triangles.push(Triangle { corners, ..*triangle });
        }
        mesh
    }

    fn triangles(&self) -> impl Iterator<Item = &Triangle> {
        self.mesh.triangles.iter().zip(&self.alive).filter_map(|(triangle, &alive)| alive.then_some(triangle))
    }

    fn fan(&self, point: usize) -> impl Iterator<Item = &Triangle> + Clone {
        self.nodes[point].fan.iter().map(|&triangle| &self.mesh.triangles[triangle as usize])
    }

    /// The points next to `point`, in order, each once for each triangle that it shares.
    fn ring(&self, point: usize) -> Vec<usize> {
        let mut ring = Vec::with_capacity(2 * self.nodes[point].fan.len());
        ring.extend(self.fan(point).flat_map(Triangle::points).filter(|&other| other != point));
        ring.sort_unstable();
        ring
    }

    /// How much a part's remaining shells must grow to make up for those that have gone.
    fn growth(&self, part: u32) -> f32 {
        let (all, lost) = self.areas[part as usize];
        (all / (all - lost).max(1e-6 * all)).max(1.0)
    }

    /// Costs mostly rise as the mesh gets simpler, so each is only brought up to date when its turn comes.
    fn collapse_while(&mut self, error: f32, wanted: impl Fn(&Self, usize) -> bool) {
        let mut queue = BinaryHeap::new();
        let mut queued = vec![false; self.nodes.len()];
        let mut changed: Vec<usize> = (0..self.nodes.len()).collect();
        loop {
            for point in changed.drain(..) {
                let open = !queued[point] && !self.nodes[point].fan.is_empty() && wanted(self, point);
                if let Some((cost, _)) = open.then(|| self.cheapest(point, error)).flatten() {
                    queue.push(Reverse((cost.to_bits(), point)));
                    queued[point] = true;
                }
            }
            let Some(Reverse((promised, from))) = queue.pop() else { return };
            match wanted(self, from).then(|| self.cheapest(from, error)).flatten() {
                Some((cost, _)) if cost > 1.1 * f32::from_bits(promised) => queue.push(Reverse((cost.to_bits(), from))),
                Some((_, to)) => {
                    changed = self.ring(from);
                    changed.dedup();
                    self.collapse(from, to);
                }
                None => queued[from] = false,
            }
        }
    }

    /// The cost of the best collapse of `from` that strays by at most `error`, and where it goes.
    fn cheapest(&self, from: usize, error: f32) -> Option<(f32, usize)> {
        let (node, ring) = (&self.nodes[from], self.ring(from));
        let growth = self.growth(self.fan(from).next()?.part);
        let shape_cost = |to: usize| node.quadric.error(self.step(from, to), [self.nodes[to].motion - node.motion]);
        let has_room = |&to: &usize| node.fan.len() + self.nodes[to].fan.len() <= 2 * MAX_FAN;
        let neighbours = ring.chunk_by(usize::eq).map(|same| same[0]).filter(has_room);
        let mut choices: Vec<_> = neighbours.map(|to| (shape_cost(to), to)).collect();
        choices.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut best, mut limit) = (None, (error * error * (node.area + node.borders)).min(f32::MAX));
        for (mut cost, to) in choices.into_iter().take(CHOICES) {
            if cost > limit {
                break;
            }
            for (wedge, into) in self.wedge_moves(from, to) {
                cost += self.wedges[wedge].quadric.error(self.step(from, to), self.changes(wedge, into));
            }
            if cost > limit {
                continue;
            }
            if self.folds(from, to) || pinches(&ring, &self.ring(to), to) {
                // The chance keeps equal shells from going in order, which would leave a bald patch.
                let at_stake = (node.area + self.nodes[to].area) * growth * (0.75 + 0.5 * spread(from, 5));
                cost += at_stake * at_stake / 2.0;
            }
            if cost <= limit {
                (best, limit) = (Some((cost, to)), cost);
            }
        }
        best
    }

    fn step(&self, from: usize, to: usize) -> Vec3A {
        self.mesh.points[to].position - self.mesh.points[from].position
    }

    fn changes(&self, wedge: usize, into: usize) -> [Vec4; 2] {
        [0, 1].map(|group| self.wedges[into].values[group] - self.wedges[wedge].values[group])
    }

    /// The corners at both ends of the edge, for each triangle on it.
    fn edge(&self, from: usize, to: usize) -> impl Iterator<Item = (Corner, Corner)> {
        self.fan(from)
            .filter_map(move |triangle| triangle.corner_at(to).and_then(|to| Some((triangle.corner_at(from)?, to))))
    }

    /// Each wedge of `from`, and the one that it becomes. One whose chart does not reach `to` is dragged there
    /// as it is, so that no triangle ever spans two charts of a texture.
    fn wedge_moves(&self, from: usize, to: usize) -> Vec<(usize, usize)> {
        let mut moves = Vec::new();
        let dragged = self.fan(from).filter_map(|triangle| triangle.corner_at(from)).map(|corner| (corner, corner));
        for (corner, into) in self.edge(from, to).chain(dragged) {
            if moves.iter().all(|&(wedge, _)| wedge != corner.paint as usize) {
                moves.push((corner.paint as usize, into.paint as usize));
            }
        }
        moves
    }

    /// Whether a triangle would turn over.
    fn folds(&self, from: usize, to: usize) -> bool {
        self.fan(from).filter(|triangle| triangle.corner_at(to).is_none()).any(|triangle| {
            let after =
                triangle.points().map(|point| self.mesh.points[if point == from { to } else { point }].position);
            self.mesh.area_vector(triangle).dot(area_vector(after)) < 0.0
        })
    }

    fn collapse(&mut self, from: usize, to: usize) {
        let (step, moves) = (self.step(from, to), self.wedge_moves(from, to));
        for &(wedge, into) in &moves {
            let quadric = std::mem::replace(&mut self.wedges[wedge].quadric, Quadric::ZERO);
            let quadric = quadric.moved(step, self.changes(wedge, into));
            self.wedges[into].quadric.add(&quadric);
        }
        let edge: Vec<_> = self.edge(from, to).collect();
        let fan = std::mem::take(&mut self.nodes[from].fan);
        let Node { motion, quadric, area, borders, .. } = self.nodes[from];
        let node = &mut self.nodes[to];
        node.quadric.add(&quadric.moved(step, [node.motion - motion]));
        node.area += area;
        node.borders += borders;

        let (gone, moved): (Vec<_>, Vec<_>) =
            fan.into_iter().partition(|&triangle| self.mesh.triangles[triangle as usize].corner_at(to).is_some());
        for &triangle in &moved {
            for corner in self.mesh.triangles[triangle as usize].corners.iter_mut().filter(|c| c.point as usize == from)
            {
                let paint = moves.iter().find(|wedge| wedge.0 == corner.paint as usize).expect("each has a move").1;
                let smooth = edge.iter().find(|(at_from, _)| at_from.shading == corner.shading);
                let shading = smooth.map_or(corner.shading, |(_, at_to)| at_to.shading);
                *corner = Corner { point: to as u32, paint: paint as u32, shading };
            }
        }
        self.nodes[to].fan.extend(&moved);
        gone.into_iter().for_each(|triangle| self.remove(triangle, from, to));
        // Triangles that now lie back to back are all that is left of something flattened.
        for triangle in moved {
            let [a, b, c] = self.mesh.triangles[triangle as usize].points();
            let is_twin = |&&other: &&u32| {
                [[c, b, a], [b, a, c], [a, c, b]].contains(&self.mesh.triangles[other as usize].points())
            };
            if let Some(&twin) = self.nodes[to].fan.iter().find(is_twin).filter(|_| self.alive[triangle as usize]) {
                [triangle, twin].into_iter().for_each(|triangle| self.remove(triangle, from, to));
            }
        }
    }

    /// Removes a triangle while `from` collapses into `to`, which inherits from any corner that is left bare.
    fn remove(&mut self, index: u32, from: usize, to: usize) {
        let triangle = self.mesh.triangles[index as usize];
        self.alive[index as usize] = false;
        self.count -= 1;
        for point in triangle.points().into_iter().filter(|&point| point != from) {
            self.nodes[point].fan.retain(|&other| other != index);
            if point != to && self.nodes[point].fan.is_empty() {
                self.nodes[to].area += self.nodes[point].area;
            }
        }
        if self.nodes[to].fan.is_empty() {
            self.areas[triangle.part as usize].1 += self.nodes[to].area;
        }
    }
}

/// Whether the surface would come to touch itself, or a shell would go: the link condition (Dey et al., 1999).
/// `other` is the ring of `to`, which is in `ring`.
fn pinches(ring: &[usize], other: &[usize], to: usize) -> bool {
    let on_edge = ring.iter().filter(|&&point| point == to).count();
    let common = ring.chunk_by(usize::eq).filter(|point| other.binary_search(&point[0]).is_ok()).count();
    let on_boundary = |ring: &[usize]| ring.chunk_by(usize::eq).any(|point| point.len() == 1);
    let joins_boundaries = on_edge > 1 && on_boundary(ring) && on_boundary(other);
    // A lone triangle, or a tetrahedron.
    let least = ring.len() == other.len() && ring.len() == 4 * on_edge - 2;
    common > on_edge || joins_boundaries || least
}
