//! Between the world and the window's points.

use super::View;
use crate::scene::Camera;
use glam::{Vec2, Vec3};

/// A camera, and the part of the window that it fills.
#[derive(Clone, Copy)]
pub struct Lens {
    pub camera: Camera,
    pub roll: f32,
    pub view: View,
}

impl Lens {
    /// Right, up and forward.
    pub fn axes(&self) -> [Vec3; 3] {
        self.camera.rolled_axes(self.roll)
    }

    /// Where `point` is in the window; `None` behind the eye.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let middle = self.view.size / 2.0;
        let level = self.camera.project(point, self.view.size)? - middle;
        Some(self.view.corner + middle + Vec2::from_angle(-self.roll).rotate(level))
    }

    /// The unit direction from the eye through a point of the window.
    pub fn ray(&self, at: Vec2) -> Vec3 {
        let [right, up, forward] = self.axes();
        let offset = (at - self.view.corner - self.view.size / 2.0) * self.camera.view_height() / self.view.size.y;
        (forward + right * offset.x - up * offset.y).normalize()
    }

    /// The length in the world of one of the window's points, at the depth of `point`.
    pub fn point_size(&self, point: Vec3) -> f32 {
        (point - self.camera.eye).dot(self.axes()[2]) * self.camera.view_height() / self.view.size.y
    }

    /// What a point of the window shows of the plane through `origin`; `None` beyond its horizon.
    pub fn on_plane(&self, at: Vec2, origin: Vec3, normal: Vec3) -> Option<Vec3> {
        let (eye, ray) = (self.camera.eye, self.ray(at));
        let distance = (origin - eye).dot(normal) / ray.dot(normal);
        (distance > 0.0 && ray.dot(normal).abs() > 0.01).then(|| eye + ray * distance)
    }
}

#[test]
fn a_ray_goes_through_what_is_projected_onto_it() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut point = || Vec3::from_array([(); 3].map(|()| random.f32() * 2.0 - 1.0));
    for _ in 0..100 {
        let camera = Camera { eye: point() + Vec3::Z * 6.0, target: point(), fov: 40.0 };
        let view = View { corner: Vec2::new(340.0, 24.0), size: Vec2::new(900.0, 600.0) };
        let (lens, seen) = (Lens { camera, roll: 3.0 * point().x, view }, point());
        let found = lens.on_plane(lens.project(seen).unwrap(), seen, Vec3::Z).unwrap();
        assert!(found.distance(seen) < 1e-4, "{found} and {seen}");
    }
}
