//! The floor of a stage: whether a model has one, and where on it there is room to stand.

use super::{
    Camera, Place,
    walls::{Triangle, Walls, normal},
};
use crate::model::{Bounds, Model};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

/// The search covers a square of this many cells a side, of which this many make a figure's height.
const SIDE: i32 = 128;
const CELLS_IN_HEIGHT: f32 = 16.0;
/// What a figure steps over, in its heights.
const STEP: f32 = 0.08;
/// The free cells that it needs to each side, counting its own, and those that it likes to have.
const BODY_ROOM: u8 = 3;
const ELBOW_ROOM: u8 = 5;
/// The cells of detour that it is worth to be seen.
const UNSEEN: f32 = 60.0;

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
    let Walls(all) = Walls::of([(model, Place::default())]);
    let bounds: Bounds = all.iter().flatten().copied().collect();
    let (size, breadth) = (bounds.size(), bounds.size().xz().min_element());
    // The top of a table or a box is no floor, but that of a slab is.
    let highest = bounds.min.y + (0.55 * size.y).max(0.15 * breadth);
    let floor: f32 = all.iter().filter(|triangle| triangle[0].y <= highest).filter_map(level_area).sum();
    (breadth > 0.4 * size.y && floor > 0.25 * size.x * size.z).then_some(breadth)
}

/// The floor around a point of a stage, and those who stand on it.
pub struct Floor {
    grid: Grid,
    levels: Vec<Level>,
    /// The boxes that they stay in.
    pub taken: Vec<Bounds>,
}

/// By cell.
struct Level {
    /// None where there is no floor, or something stands on it.
    heights: Vec<Option<f32>>,
    /// As [`BODY_ROOM`] counts it.
    room: Vec<u8>,
    /// Whether something there would hide a figure's upper half.
    screens: Vec<bool>,
}

impl Floor {
    /// For figures of this `size`.
    pub fn survey(Walls(all): &Walls, near: Vec3, size: f32) -> Option<Self> {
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
        Some(Self { levels: [near.y, lowest].map(|height| grid.level(all, height)).into(), grid, taken: Vec::new() })
    }

    /// Whether one who stands at `spot` has a floor, and is clear of the furniture.
    pub fn has_room(&self, spot: Vec3) -> bool {
        let is_under = |y: f32| (y - spot.y).abs() <= STEP * CELLS_IN_HEIGHT * self.grid.cell;
        let has_room =
            |level: &Level, index: usize| level.room[index] >= BODY_ROOM && level.heights[index].is_some_and(is_under);
        self.grid.at(spot.xz()).is_some_and(|index| self.levels.iter().any(|level| has_room(level, index)))
    }

    /// Takes the best spot for one more, whose `body` is the box around it at the origin. That is clear of furniture and
    /// of the others, can be seen, and is `near`. It is seen by a camera with a picture's aspect, or else from +Z.
    pub fn take(&mut self, body: Bounds, near: Vec3, view: Option<(Camera, f32)>) -> Option<Vec3> {
        let (cell, size) = (self.grid.cell, self.grid.cell * CELLS_IN_HEIGHT);
        let right = view.map_or(Vec3::X, |(camera, _)| camera.axes()[0]);
        let (front, at) = (right.cross(Vec3::Y), |spot| Bounds { min: body.min + spot, max: body.max + spot });
        // In cells of detour.
        let cost = |room: u8, spot: Vec3| {
            let overlap = |other: &Bounds, axis: Vec3| {
                let reach = (body.size() + other.size()).dot(axis.abs()) / 2.0;
                (1.0 + (reach - (at(spot).center() - other.center()).dot(axis).abs()) / cell).max(0.0)
            };
            let touches = |other: &Bounds| overlap(other, Vec3::X).min(overlap(other, Vec3::Z));
            let crowding: f32 =
                self.taken.iter().map(|other| 50.0 * touches(other) + 6.0 * overlap(other, right)).sum();
            let is_outside = view.is_some_and(|(camera, aspect)| !camera.sees(spot + Vec3::Y * 0.8 * size, aspect));
            let (cramped, way) = (f32::from(BODY_ROOM.saturating_sub(room)), (spot - near).with_y(0.0) / cell);
            // A step to the front counts less, as the camera is there and furniture is behind.
            let distance = way.length() - 0.5 * way.dot(front) + 4.0 * f32::from(ELBOW_ROOM - room);
            1e4 * cramped + crowding + UNSEEN * f32::from(is_outside) + distance
        };
        let is_hidden = |level: &Level, spot: Vec3| {
            let way = view.map_or(front.xz() * SIDE as f32, |(camera, _)| (camera.eye - spot).xz() / cell);
            let mut sight = (1..way.length() as i32)
                .map_while(|step| self.grid.at(spot.xz() + way.normalize() * cell * step as f32));
            sight.any(|index| level.screens[index])
        };
        let mut best: Option<(f32, Vec3)> = None;
        for level in &self.levels {
            for ((index, &height), &room) in (0..).zip(&level.heights).zip(&level.room) {
                let Some(spot) = height.map(|height| self.grid.middle(index).extend(height).xzy()) else { continue };
                let (cost, wins) = (cost(room, spot), |cost: f32| best.is_none_or(|(least, _)| cost < least));
                // A line of sight is dear, so it is followed only from a spot that could win.
                let cost = cost + UNSEEN * f32::from(wins(cost) && is_hidden(level, spot));
                best = wins(cost).then_some((cost, spot)).or(best);
            }
        }
        let (_, spot) = best?;
        self.taken.push(at(spot));
        Some(spot)
    }
}

struct Grid {
    center: Vec2,
    cell: f32,
}

impl Grid {
    fn middle(&self, index: i32) -> Vec2 {
        self.center + (IVec2::new(index % SIDE, index / SIDE) - SIDE / 2).as_vec2() * self.cell
    }

    fn place(&self, point: Vec2) -> IVec2 {
        (((point - self.center) / self.cell).round() + (SIDE / 2) as f32).as_ivec2()
    }

    fn at(&self, point: Vec2) -> Option<usize> {
        index_of(self.place(point))
    }

    /// The cells that a box reaches into.
    fn under(&self, bounds: Bounds) -> impl Iterator<Item = i32> + use<> {
        let (first, last) = (self.place(bounds.min.xz()), self.place(bounds.max.xz()));
        let (first, last) = (first.max(IVec2::ZERO), last.min(IVec2::splat(SIDE - 1)));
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

    /// The floor that is about as high as `level`.
    fn level(&self, all: &[Triangle], level: f32) -> Level {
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
        let reached = |from: f32| all.iter().flat_map(move |triangle| self.crossed(triangle, [from, level + height]));
        reached(high).for_each(|index| floor[index as usize] = None);
        let mut screens = vec![false; floor.len()];
        reached(level + 0.5 * height).for_each(|index| screens[index as usize] = true);
        Level { room: room(&floor), heights: floor, screens }
    }
}

fn index_of(place: IVec2) -> Option<usize> {
    (place.min_element() >= 0 && place.max_element() < SIDE).then(|| (place.y * SIDE + place.x) as usize)
}

fn room(floor: &[Option<f32>]) -> Vec<u8> {
    let around = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [1, -1], [-1, 1], [-1, -1]].map(IVec2::from);
    let mut room = Vec::from_iter(floor.iter().map(|y| u8::from(y.is_some())));
    for ring in 1..ELBOW_ROOM {
        // Sides and corners in turn make an octagon.
        let around = &around[..if ring % 2 == 0 { 8 } else { 4 }];
        let grows = |index: i32| {
            let mut beside = around.iter().map(|step| index_of(IVec2::new(index % SIDE, index / SIDE) + step));
            beside.all(|other| other.is_some_and(|other| room[other] == ring))
        };
        room = (0..).zip(&room).map(|(index, &own)| own + u8::from(own == ring && grows(index))).collect();
    }
    room
}

#[test]
fn newcomers_stand_clear_of_furniture_and_of_one_another_and_can_be_seen() {
    let quad =
        |corner: Vec3, u: Vec3, v: Vec3| [[corner, corner + u, corner + u + v], [corner, corner + u + v, corner + v]];
    let top = |corner: Vec3, side: f32| quad(corner, Vec3::Z * side, Vec3::X * side);
    // A table in the middle, and a screen that hides all to the right of it.
    let screen = quad(Vec3::new(1.0, 0.0, 3.9), Vec3::X * 3.0, Vec3::Y * 2.0);
    let walls = Walls([top(Vec3::new(-4.0, 0.0, -4.0), 8.0), top(Vec3::new(-1.0, 0.8, -1.0), 2.0), screen].concat());
    let body = Bounds { min: Vec3::new(-0.4, 0.0, -0.2), max: Vec3::new(0.4, 1.7, 0.2) };
    let mut floor = Floor::survey(&walls, Vec3::ZERO, 1.7).unwrap();
    assert_eq!([Vec3::ZERO, Vec3::X * 3.0, Vec3::X * 5.0].map(|spot| floor.has_room(spot)), [false, true, false]);
    let spots = [(); 3].map(|()| floor.take(body, Vec3::X * 0.5, None).unwrap());
    for (index, spot) in spots.iter().enumerate() {
        assert!(spot.y == 0.0 && spot.xz().abs().max_element() > 1.2, "{spots:?}");
        assert!(!walls.part(spot + Vec3::Y, spot + Vec3::new(0.0, 1.0, 9.0)), "{spots:?}");
        assert!(spots[..index].iter().all(|other| (other.x - spot.x).abs() > 0.7), "{spots:?}");
    }
    assert!(walls.part(Vec3::new(2.0, 1.0, 0.0), Vec3::new(2.0, 1.0, 9.0)));

    let camera = Camera { eye: Vec3::new(-3.0, 1.4, 1.0), target: Vec3::new(-3.0, 1.4, -3.0), fov: 30.0 };
    assert!(camera.sees(floor.take(body, Vec3::ZERO, Some((camera, 1.0))).unwrap() + Vec3::Y * 1.4, 1.0));
}
