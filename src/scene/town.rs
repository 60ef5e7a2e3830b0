//! Streets over a crowd's ground: where the houses stand, and a camera's tour between them.

use super::{Camera, Instance, Scene, bounds::motion_bounds};
use crate::model::{Bounds, Controls};
use glam::{Quat, Vec3, vec3};
use std::f32::consts::FRAC_PI_2;

/// From one street to the next, in units.
const BLOCK: f32 = 5.0;
/// A larger town gets larger houses.
const MOST_BLOCKS: f32 = 128.0;
const SHOT_SECONDS: f64 = 1.5;

/// A square of blocks, with a crossing at its centre. Changing it changes what benchmarks measure.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Town {
    /// On the floor.
    center: Vec3,
    /// From the centre to the crowd's edge.
    reach: f32,
    /// The height of a character.
    unit: f32,
}

impl Town {
    /// One round of the tour.
    pub const TOUR_SECONDS: f64 = 4.0 * SHOT_SECONDS;

    /// Sized for the first of `crowd`, which must have someone in it.
    pub fn around(crowd: &Scene) -> Self {
        let first = crowd.instances[0];
        let body = motion_bounds(&crowd.models[first.model], None, &Controls::default());
        let body = body.transformed(first.world_from_model());
        let stands: Bounds = crowd.instances.iter().map(|instance| instance.translation).collect();
        let reach = stands.size().max_element() / 2.0;
        // Something flat is measured by its width.
        let height = body.size().y.max(body.size().max_element() / 2.0).max(1e-6);
        let unit = height.max(2.0 * reach / (BLOCK * MOST_BLOCKS));
        let center = stands.center() + (body.center() - first.translation);
        Self { center: center.with_y(body.min.y), reach: reach.max(2.0 * unit), unit }
    }

    /// One of model 0 in each block. It is taken to be in units, with its origin on the floor.
    pub fn houses(self) -> impl Iterator<Item = Instance> {
        let half = (self.reach / (BLOCK * self.unit)).round().max(1.0) as i32;
        let blocks = (-half..half).flat_map(move |z| (-half..half).map(move |x| (x, z)));
        blocks.map(move |(x, z)| Instance {
            translation: self.center + vec3(x as f32 + 0.5, 0.0, z as f32 + 0.5) * BLOCK * self.unit,
            rotation: Quat::from_rotation_y(FRAC_PI_2 * (x + z).rem_euclid(2) as f32),
            scale: self.unit * (0.9 + 0.1 * (2 * x + 3 * z).rem_euclid(4) as f32),
            ..Instance::default()
        })
    }

    /// Four moving shots, with a cut between each and the next. The low ones keep to the streets, just over the heads.
    pub fn tour(self, time: f64, fov: f32) -> Camera {
        let shots = time.rem_euclid(Self::TOUR_SECONDS) / SHOT_SECONDS;
        let (done, edge) = (shots.fract() as f32, self.reach / self.unit);
        let around = |angle: f32| vec3(angle.sin(), 0.0, angle.cos());
        let (eye, view) = match shots as u32 {
            // Into the main street.
            0 => (vec3(0.0, 1.3, edge + 2.0 - 3.0 * done), vec3(0.0, -0.6, -4.0)),
            // Over the roofs.
            1 => {
                let eye = (around(0.5 + 0.4 * done) * (1.2 * edge + 5.0)).with_y(0.6 * edge + 5.0);
                (eye, -eye)
            }
            // Turning at the crossing.
            2 => (vec3(0.0, 1.25, 0.0), (around(1.0 + 2.0 * done) * 3.0).with_y(-0.8)),
            // Rising out of a side street.
            _ => (vec3(-edge - 1.0, 1.3 + 4.0 * done, 0.0), vec3(5.0, -0.6 - 3.0 * done, 0.0)),
        };
        Camera { eye: self.center + eye * self.unit, target: self.center + (eye + view) * self.unit, fov }
    }
}

#[test]
fn the_tour_cuts_four_times_a_round_and_keeps_out_of_the_houses() {
    let mut random = fastrand::Rng::with_seed(16);
    for _ in 0..30 {
        let unit = 10_f32.powi(random.i32(-2..3));
        let town = Town { center: Vec3::ONE * unit, reach: unit * (2.0 + 40.0 * random.f32()), unit };
        let start = Town::TOUR_SECONDS * f64::from(random.i32(-99..99)) + 0.01;
        let eyes = Vec::from_iter((0..=360).map(|frame| town.tour(start + f64::from(frame) / 60.0, 50.0).eye));
        assert_eq!(eyes.windows(2).filter(|pair| pair[0].distance(pair[1]) > unit).count(), 4);
        assert!(eyes[0].abs_diff_eq(eyes[360], 1e-3 * unit) && eyes[0] != eyes[1]);
        for house in town.houses() {
            let is_outside = |offset: Vec3| offset.y > 3.5 || offset.with_y(0.0).abs().max_element() > 1.6;
            assert!(eyes.iter().all(|eye| is_outside((eye - house.translation) / house.scale)));
        }
    }
}
