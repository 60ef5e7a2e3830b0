//! Telling the figure from the scenery that was saved with it: floors, walls, sky domes and distant props.

use super::parts::Origins;
use crate::model::{Bounds, Model, Shell};
use glam::{Vec3, Vec3A};
use rustc_hash::FxHashSet;

/// A plate's thickness, at most, for its breadth. It allows for hills.
const FLAT: f32 = 0.15;
/// How many times the figure's size a floor is at least; a wall or a room; and anything else with few triangles.
const FLOOR: f32 = 1.5;
const WALL: f32 = 3.0;
const COARSE: f32 = 4.0;
/// The widest gap within a figure, in its sizes.
const GAP: f32 = 1.5;
/// A skeleton of this many bones carries a creature, and not just a flag or a tail.
const CREATURE: usize = 9;
/// Without a skeleton, the figure starts as the nearest solids that have this share of their triangles.
const CORE: f32 = 0.75;

/// One connected surface, at rest.
#[derive(Clone)]
struct Object {
    bounds: Bounds,
    triangles: usize,
    /// Twice the sum of its triangles' normals and of their areas.
    area_vector: Vec3A,
    area: f32,
    /// Whether it is drawn from within, and whether only so.
    shows_inside: bool,
    is_inside_out: bool,
    is_rigged: bool,
    moves: bool,
}

impl Object {
    fn size(&self) -> f32 {
        self.bounds.size().max_element()
    }

    /// The direction that it faces, if it is a plate.
    fn flat_side(&self) -> Option<Vec3> {
        let size = self.bounds.size();
        let breadth = size.element_sum() - size.min_element() - size.max_element();
        let slanted = (self.area_vector.length() > 0.95 * self.area).then(|| self.area_vector.normalize().into());
        (size.min_element() < FLAT * breadth).then(|| Vec3::AXES[size.min_position()]).or(slanted)
    }

    fn surrounds(&self, inner: Bounds) -> bool {
        let margin = Vec3::splat(0.1 * inner.size().max_element());
        let outer = self.bounds.grown(margin);
        self.shows_inside && outer.union(inner) == outer
    }

    /// `triangles` are the figure's.
    fn is_scenery_of(&self, figure: Bounds, triangles: usize) -> bool {
        let size = figure.size().max_element();
        let gap = (self.bounds.min - figure.max).max(figure.min - self.bounds.max).max_element();
        let is_backdrop = self.flat_side().is_some_and(|side| {
            let is_floor = side.y.abs() > 0.9 && self.bounds.center().y < figure.center().y + FLAT * self.size();
            // A label does not stand out from its board.
            let height = (figure.center() - self.bounds.center()).dot(side).abs() + figure.size().dot(side.abs()) / 2.0;
            let is_under = self.bounds.min.y < figure.center().y;
            height > 0.2 * size && self.size() > size * if is_floor && is_under { FLOOR } else { WALL }
        });
        is_backdrop
            || self.surrounds(figure) && self.size() > size * if self.is_inside_out { FLOOR } else { COARSE }
            || self.size() > COARSE * size && 3 * self.triangles <= triangles
            || gap > GAP * size && !self.moves
    }
}

/// By vertex, whether it is scenery; empty if none is.
pub(super) fn find(model: &Model, origins: &Origins, rest: &[Vec3]) -> Vec<bool> {
    let is_bone = bones(model);
    let is_creature = is_bone.iter().filter(|&&is_bone| is_bone).count() >= CREATURE;
    let objects = objects(model, origins, rest, is_bone);
    let mut present = Vec::from_iter((0..objects.len()).filter(|&object| objects[object].triangles > 0));
    let triangles = |some: &[usize]| some.iter().map(|&object| objects[object].triangles).sum::<usize>();
    let around = |some: &[usize]| some.iter().map(|&object| objects[object].bounds).fold(Bounds::EMPTY, Bounds::union);

    let rigged = Vec::from_iter(present.iter().copied().filter(|&object| objects[object].is_rigged));
    let has_rig = !rigged.is_empty() && (is_creature || 10 * triangles(&rigged) >= triangles(&present));
    let core = if has_rig { rigged } else { densest(&objects, &present) };
    let (mut figure, mut count) = (around(&core), triangles(&core));
    if !figure.size().max_element().is_normal() {
        return Vec::new();
    }
    // A skeleton says what the figure is, and all that stands still and reaches far from it is not.
    let most = figure.size().max_element() * if is_creature { 1.3 } else { 2.5 };
    let (core, mut is_scenery) = (FxHashSet::from_iter(core), vec![false; objects.len()]);
    present.retain(|object| !core.contains(object));
    sort_by_reach(&objects, &mut present, figure.center());
    for index in present {
        let (object, both) = (&objects[index], figure.union(objects[index].bounds));
        is_scenery[index] =
            has_rig && !object.moves && both.size().max_element() > most || object.is_scenery_of(figure, count);
        if !is_scenery[index] {
            (figure, count) = (both, count + object.triangles);
        }
    }
    let vertices = (0..rest.len() as u32).map(|vertex| is_scenery[origins.patch_of(vertex) as usize]);
    if is_scenery.contains(&true) { vertices.collect() } else { Vec::new() }
}

/// By node, whether it is a humanoid's or bends a skin. Scenery is often bound to a root that does neither.
fn bones(model: &Model) -> Vec<bool> {
    let bent = model.vertices.iter().filter(|vertex| vertex.weights.y > 0.0);
    model.among(model.humanoid_nodes().chain(bent.map(|vertex| model.main_node(vertex))))
}

/// By patch. Items that start hidden have no triangles here.
fn objects(model: &Model, origins: &Origins, rest: &[Vec3], is_bone: Vec<bool>) -> Vec<Object> {
    let [is_bone, moves] =
        [is_bone, model.moved_nodes()].map(|own| model.hanging((0..own.len()).filter(|&node| own[node])));
    let nothing = Object {
        bounds: Bounds::EMPTY,
        triangles: 0,
        area_vector: Vec3A::ZERO,
        area: 0.0,
        shows_inside: false,
        is_inside_out: false,
        is_rigged: false,
        moves: false,
    };
    let mut objects = vec![nothing; origins.patch_count];
    for part in model.parts.iter().filter(|part| model.starts_shown(part)) {
        let is_inside_out = part.shell == Shell::InsideOut;
        let shows_inside = is_inside_out || model.materials[part.material].two_sided;
        for vertex in part.vertices.clone() {
            let (object, at) = (&mut objects[origins.patch_of(vertex) as usize], rest[vertex as usize]);
            let node = model.main_node(&model.vertices[vertex as usize]);
            object.bounds = object.bounds.union(Bounds { min: at, max: at });
            (object.is_rigged, object.moves) = (object.is_rigged || is_bone[node], object.moves || moves[node]);
            (object.shows_inside, object.is_inside_out) = (object.shows_inside || shows_inside, is_inside_out);
        }
        for triangle in &model.triangles[part.triangles.start as usize..part.triangles.end as usize] {
            let object = &mut objects[origins.patch_of(triangle[0]) as usize];
            let [a, b, c] = triangle.map(|vertex| Vec3A::from(rest[vertex as usize]));
            let normal = (b - a).cross(c - a);
            object.area_vector += normal;
            object.area += normal.length();
            object.triangles += 1;
        }
    }
    objects
}

/// The solids that lie together and have most of the triangles. Plates and domes may be as fine as they like.
fn densest(objects: &[Object], present: &[usize]) -> Vec<usize> {
    let is_solid = |&object: &usize| objects[object].flat_side().is_none() && !objects[object].is_inside_out;
    let mut solids = Vec::from_iter(present.iter().copied().filter(is_solid));
    solids.sort_by(|&a, &b| objects[a].size().total_cmp(&objects[b].size()));
    if let [inner @ .., outer] = &solids[..] {
        let inner = inner.iter().map(|&object| objects[object].bounds).fold(Bounds::EMPTY, Bounds::union);
        let (outer, size) = (&objects[*outer], inner.size().max_element());
        if size > 0.0 && outer.surrounds(inner) && outer.size() > COARSE * size {
            solids.pop();
        }
    }
    let total = |some: &[usize]| some.iter().map(|&object| objects[object].triangles as f32).sum::<f32>();
    // A bolt is not what a model of cards is about.
    if total(&solids) < 0.02 * total(present) {
        solids = present.to_vec();
    }
    let holding = |sorted: &[usize], share: f32| {
        let mut left = share * total(sorted);
        let is_enough = |&object: &usize| {
            left -= objects[object].triangles as f32;
            left <= 0.0
        };
        sorted.iter().position(is_enough)
    };
    let median = Vec3::from([0, 1, 2].map(|axis| {
        let place = |object: usize| objects[object].bounds.center()[axis];
        solids.sort_by(|&a, &b| place(a).total_cmp(&place(b)));
        holding(&solids, 0.5).map_or(0.0, |middle| place(solids[middle]))
    }));
    sort_by_reach(objects, &mut solids, median);
    solids.truncate(holding(&solids, CORE).map_or(0, |last| last + 1));
    solids
}

fn sort_by_reach(objects: &[Object], some: &mut [usize], from: Vec3) {
    let reach =
        |object: usize| (objects[object].bounds.max - from).max(from - objects[object].bounds.min).max_element();
    some.sort_by(|&a, &b| reach(a).total_cmp(&reach(b)));
}
