//! The floor of a stage: whether a model has one, and where on it there is room to stand.

use super::Place;
use crate::model::{Bounds, Model, Pose};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

/// The search covers a square of this many cells a side, of which this many make a figure's height.
const SIDE: i32 = 128;
const CELLS_IN_HEIGHT: f32 = 16.0;
/// What a figure steps over, in its heights.
const STEP: f32 = 0.05;
/// The free cells that it wants to each side.
const ELBOW_ROOM: u8 = 4;

type Triangle = [Vec3; 3];

fn triangles(model: &Model, place: Place) -> impl Iterator<Item = Triangle> {
    let positions = model.posed_positions(None, 0.0, &Pose::new());
    model.triangles.iter().map(move |triangle| triangle.map(|vertex| place.point(positions[vertex as usize])))
}

fn normal([a, b, c]: &Triangle) -> Vec3 {
    (b - a).cross(c - a)
}

/// None unless it can be stood on.
fn level_area(triangle: &Triangle) -> Option<f32> {
    let normal = normal(triangle);
    (normal.y > 0.9 * normal.length()).then_some(normal.y / 2.0)
}

/// Its shorter side, if it is shaped like a place to stand in: nothing bends it, and a floor covers a quarter of its ground.
pub fn room_breadth(model: &Model) -> Option<f32> {
    if model.humanoid.is_some() || model.vertices.iter().any(|vertex| vertex.weights.y > 0.0) {
        return None;
    }
    let all = Vec::from_iter(triangles(model, Place::default()));
    let bounds: Bounds = all.iter().flatten().copied().collect();
    let (size, breadth) = (bounds.size(), bounds.size().xz().min_element());
    // The top of a table or a box is no floor, but that of a slab is.
    let highest = bounds.min.y + (0.55 * size.y).max(0.15 * breadth);
    let floor: f32 = all.iter().filter(|triangle| triangle[0].y <= highest).filter_map(level_area).sum();
    (breadth > 0.4 * size.y && floor > 0.25 * size.x * size.z).then_some(breadth)
}

/// Where on the floor of the `stages` to put a group, whose figures are of this `size` and have their `stands` around
/// that point. It is the nearest to `near` that has room for them, or else the most room, beside what is `taken`.
pub fn free_floor(
    stages: &[(&Model, Place)],
    taken: &[Bounds],
    near: Vec3,
    (size, stands): (f32, &[Vec3]),
) -> Option<Vec3> {
    let all = Vec::from_iter(stages.iter().flat_map(|&(model, place)| triangles(model, place)));
    let bounds: Bounds = all.iter().flatten().copied().collect();
    let cell = Some(size / CELLS_IN_HEIGHT).filter(|cell| cell.is_normal() && !all.is_empty())?;
    let grid = Grid { center: near.xz().max(bounds.min.xz()).min(bounds.max.xz()), cell };

    // Authors put the floor at the origin. Where this one has not, it is the lowest level that has much of the area.
    let mut levels = Vec::from_iter(all.iter().filter_map(|triangle| Some((triangle[0].y, level_area(triangle)?))));
    levels.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = 0.25 * levels.iter().map(|level| level.1).sum::<f32>();
    let (lowest, _) = levels.into_iter().find(|(_, area)| {
        left -= area;
        left <= 0.0
    })?;
    let spots = [lowest, near.y].into_iter().filter_map(|level| grid.best(grid.floor(&all, taken, level), stands));
    spots.max_by_key(|&(room, _)| room).map(|(_, spot)| spot)
}

struct Grid {
    center: Vec2,
    cell: f32,
}

impl Grid {
    fn middle(&self, index: i32) -> Vec2 {
        self.center + (IVec2::new(index % SIDE, index / SIDE) - SIDE / 2).as_vec2() * self.cell
    }

    /// The cells that a box reaches into.
    fn under(&self, bounds: Bounds) -> impl Iterator<Item = i32> + use<> {
        let cell = |point: Vec3| (((point.xz() - self.center) / self.cell).round() + (SIDE / 2) as f32).as_ivec2();
        let (first, last) = (cell(bounds.min).max(IVec2::ZERO), cell(bounds.max).min(IVec2::splat(SIDE - 1)));
        (first.y..=last.y).flat_map(move |row| (first.x..=last.x).map(move |column| row * SIDE + column))
    }

    /// The cells whose columns a triangle passes through, between two heights.
    fn crossed(&self, triangle: &Triangle, [low, high]: [f32; 2]) -> impl Iterator<Item = i32> {
        let (bounds, [a, b, c]): (Bounds, _) = (triangle.iter().copied().collect(), *triangle);
        let axes = [normal(triangle), (b - a).cross(Vec3::Y), (c - b).cross(Vec3::Y), (a - c).cross(Vec3::Y)];
        let half = Vec3::new(self.cell, high - low, self.cell) / 2.0;
        let reached = (bounds.max.y >= low && bounds.min.y <= high).then(|| self.under(bounds));
        reached.into_iter().flatten().filter(move |&index| {
            let middle = self.middle(index).extend(low.midpoint(high)).xzy();
            axes.iter().all(|axis| {
                let along = Vec3::from(triangle.map(|corner| (corner - middle).dot(*axis)));
                along.min_element().max(-along.max_element()) <= half.dot(axis.abs())
            })
        })
    }

    /// For each cell, the height of the floor near `level`, if nothing stands on it.
    fn floor(&self, all: &[Triangle], taken: &[Bounds], level: f32) -> Vec<Option<f32>> {
        let (height, mut floor) = (self.cell * CELLS_IN_HEIGHT, vec![None::<f32>; (SIDE * SIDE) as usize]);
        let (low, high) = (level - STEP * height, level + STEP * height);
        for triangle in all.iter().filter(|triangle| level_area(triangle).is_some()) {
            let (slope, heights) =
                (normal(triangle).xz() / normal(triangle).y, Vec3::from(triangle.map(|corner| corner.y)));
            for index in self.crossed(triangle, [low, high]) {
                let y = triangle[0].y - slope.dot(self.middle(index) - triangle[0].xz());
                let (y, cell) = (y.max(heights.min_element()).min(heights.max_element()), &mut floor[index as usize]);
                *cell = Some(cell.map_or(y, |other| other.max(y)));
            }
        }
        // Where the next surface overhead faces up, the floor runs on inside something solid.
        let mut overhead = vec![(f32::INFINITY, false); floor.len()];
        for triangle in all.iter().filter(|triangle| normal(triangle).y.abs() > 0.5 * normal(triangle).length()) {
            let own = (triangle.iter().map(|corner| corner.y).sum::<f32>() / 3.0, normal(triangle).y > 0.0);
            for index in self.crossed(triangle, [high, level + 4.0 * height]).filter(|_| own.0 > high) {
                let lowest = &mut overhead[index as usize];
                *lowest = if own < *lowest { own } else { *lowest };
            }
        }
        floor.iter_mut().zip(overhead).for_each(|(y, (_, faces_up))| _ = y.take_if(|_| faces_up));
        let blocked = all.iter().flat_map(|triangle| self.crossed(triangle, [high, level + height]));
        blocked
            .chain(taken.iter().flat_map(|&bounds| self.under(bounds)))
            .for_each(|index| floor[index as usize] = None);
        floor
    }

    /// The best spot for `stands`, and the elbow room of the one who has the least there.
    fn best(&self, floor: Vec<Option<f32>>, stands: &[Vec3]) -> Option<(u8, Vec3)> {
        let beside = |index: i32, step: IVec2| {
            let at = IVec2::new(index % SIDE, index / SIDE).saturating_add(step);
            (at.min_element() >= 0 && at.max_element() < SIDE).then(|| (at.y * SIDE + at.x) as usize)
        };
        let least = |room: &[u8], index: i32, steps: &[IVec2]| {
            steps.iter().map(|&step| beside(index, step).map_or(0, |at| room[at])).min().unwrap_or(0)
        };
        let around = [[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [1, -1], [-1, 1], [-1, -1]].map(IVec2::from);
        let mut room = Vec::from_iter(floor.iter().map(|y| u8::from(y.is_some())));
        for ring in 1..=ELBOW_ROOM {
            // Sides and corners in turn make an octagon.
            let around = &around[..if ring % 2 == 0 { 9 } else { 5 }];
            room = (0..)
                .zip(&room)
                .map(|(index, &own)| own + u8::from(own == ring && least(&room, index, around) == ring))
                .collect();
        }
        let steps = Vec::from_iter(stands.iter().map(|stand| (stand.xz() / self.cell).round().as_ivec2()));
        let spots = (0..SIDE * SIDE).filter_map(|index| {
            let y = floor[beside(index, *steps.first()?)?]?;
            Some((least(&room, index, &steps), self.middle(index).extend(y).xzy()))
        });
        // A step to the front counts less, as the camera is there and furniture is behind.
        let distance = |spot: Vec3| (spot.xz() - self.center).length() - 0.5 * (spot.z - self.center.y);
        spots.min_by(|a, b| b.0.cmp(&a.0).then(distance(a.1).total_cmp(&distance(b.1))))
    }
}
