//! Between the world and the window's points.

use super::View;
use crate::scene::Camera;
use glam::{Vec2, Vec3};

/// A camera, and the part of the window that it fills.
#[derive(Clone, Copy)]
pub struct Lens {
    pub camera: Camera,
    pub roll: f32,
    pub orthographic: bool,
    pub view: View,
}

impl Lens {
    /// Right, up and forward.
    pub fn axes(&self) -> [Vec3; 3] {
        self.camera.rolled_axes(self.roll)
    }

    /// Where the line of sight through `point` begins.
    fn eye_for(&self, point: Vec3) -> Vec3 {
        let eye = self.camera.eye;
        if self.orthographic { point - (point - eye).project_onto_normalized(self.axes()[2]) } else { eye }
    }

    /// The unit direction in which `point` is seen.
    pub fn sight(&self, point: Vec3) -> Vec3 {
        (point - self.eye_for(point)).normalize_or_zero()
    }

    /// Where `point` is in the window; `None` behind the eye.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let [right, up, forward] = self.axes().map(|axis| axis.dot(point - self.camera.eye));
        let middle = self.view.corner + self.view.size / 2.0;
        (forward > 0.0).then(|| middle + Vec2::new(right, -up) / self.point_size(point))
    }

    /// The length in the world of one of the window's points, at the depth of `point`.
    pub fn point_size(&self, point: Vec3) -> f32 {
        let point = if self.orthographic { self.camera.target } else { point };
        (point - self.camera.eye).dot(self.axes()[2]) * self.camera.view_height() / self.view.size.y
    }

    /// What a point of the window shows of the plane through `origin`; `None` beyond its horizon.
    pub fn on_plane(&self, at: Vec2, origin: Vec3, normal: Vec3) -> Option<Vec3> {
        let ([right, up, _], target) = (self.axes(), self.camera.target);
        let offset = (at - self.view.corner - self.view.size / 2.0) * self.point_size(target);
        let through = target + right * offset.x - up * offset.y;
        let (eye, ray) = (self.eye_for(through), self.sight(through));
        let distance = (origin - eye).dot(normal) / ray.dot(normal);
        (distance > 0.0 && ray.dot(normal).abs() > 0.01).then(|| eye + ray * distance)
    }
}

#[test]
fn a_ray_goes_through_what_is_projected_onto_it() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut point = || Vec3::from_array([(); 3].map(|()| random.f32() * 2.0 - 1.0));
    for orthographic in [false, true].repeat(50) {
        let camera = Camera { eye: point() + Vec3::Z * 6.0, target: point(), fov: 40.0 };
        let view = View { corner: Vec2::new(340.0, 24.0), size: Vec2::new(900.0, 600.0) };
        let (lens, seen) = (Lens { camera, roll: 3.0 * point().x, orthographic, view }, point());
        let found = lens.on_plane(lens.project(seen).unwrap(), seen, Vec3::Z).unwrap();
        assert!(found.distance(seen) < 1e-4, "{found} and {seen}");
        let behind = lens.project(seen + lens.axes()[2]).unwrap();
        assert_eq!(behind.distance(lens.project(seen).unwrap()) < 0.01, orthographic);
    }
}
