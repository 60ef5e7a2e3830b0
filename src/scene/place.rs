//! Where something stands.
#![cfg_attr(not(feature = "app"), allow(dead_code, reason = "some of it is only the window's"))]

use super::Instance;
use glam::{Affine3A, Quat, Vec3};

/// Scale, then rotation, then position. `a * b` is `b`, given in the axes of `a`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub position: Vec3,
    pub rotation: Quat,
    pub scale: f32,
}

impl Default for Place {
    fn default() -> Self {
        Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, scale: 1.0 }
    }
}

impl Place {
    pub fn of(instance: &Instance) -> Self {
        Self { position: instance.translation, rotation: instance.rotation, scale: instance.scale }
    }

    pub fn matrix(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(Vec3::splat(self.scale), self.rotation, self.position)
    }

    pub fn inverse(self) -> Self {
        let (rotation, scale) = (self.rotation.inverse(), self.scale.recip());
        Self { position: rotation * -self.position * scale, rotation, scale }
    }

    #[inline]
    pub fn point(self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point * self.scale
    }

    /// An instance that is given in its axes.
    pub fn stand(self, instance: Instance) -> Instance {
        if self == Self::default() {
            return instance;
        }
        let Self { position: translation, rotation, scale } = self * Self::of(&instance);
        Instance { translation, rotation, scale, ..instance }
    }
}

impl std::ops::Mul for Place {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self {
            position: self.point(inner.position),
            rotation: self.rotation * inner.rotation,
            scale: self.scale * inner.scale,
        }
    }
}
