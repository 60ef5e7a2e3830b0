//! The surfaces of stages, and what they hide.

use super::Place;
use crate::model::{Model, Pose};
use glam::Vec3;
use rayon::prelude::*;

pub type Triangle = [Vec3; 3];

pub fn normal([a, b, c]: &Triangle) -> Vec3 {
    (b - a).cross(c - a)
}

/// All triangles of some models at rest, in the world.
pub struct Walls(pub(super) Vec<Triangle>);

impl Walls {
    pub fn of<'a>(stages: impl IntoIterator<Item = (&'a Model, Place)>) -> Self {
        let placed = |(model, place): (&'a Model, Place)| {
            let positions = model.posed_positions(None, 0.0, &Pose::new());
            model.triangles.iter().map(move |triangle| triangle.map(|vertex| place.point(positions[vertex as usize])))
        };
        Self(stages.into_iter().flat_map(placed).collect())
    }

    /// Whether any lies between two points.
    pub fn part(&self, from: Vec3, to: Vec3) -> bool {
        self.0.par_iter().any(|triangle @ &[a, b, c]| {
            let [near, far] = [from, to].map(|end| normal(triangle).dot(end - a));
            let side = |[start, end]: [Vec3; 2]| (start - from).cross(end - from).dot(to - from) * near.signum();
            near * far < 0.0 && [[a, b], [b, c], [c, a]].into_iter().all(|edge| side(edge) <= 0.0)
        })
    }
}
