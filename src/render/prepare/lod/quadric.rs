//! Quadric error with attributes (Garland and Heckbert, 1997; Hoppe, 1999).

use glam::{Mat4, Vec3A, Vec4};

/// A weighted sum of squared distances from planes, and from attributes that vary evenly over those planes.
///
/// There are `N` groups of four attributes. All is measured from the quadric's own point and its attributes
/// there, so that 32-bit numbers are precise enough.
#[derive(Clone, Copy)]
pub struct Quadric<const N: usize> {
    squares: Mat4,
    /// Each row is one attribute's gradient and offset.
    gradients: [Mat4; N],
    weight: f32,
}

fn outer(column: Vec4, row: Vec4) -> Mat4 {
    Mat4::from_cols(column * row.x, column * row.y, column * row.z, column * row.w)
}

impl<const N: usize> Quadric<N> {
    pub const ZERO: Self = Self { squares: Mat4::ZERO, gradients: [Mat4::ZERO; N], weight: 0.0 };

    /// The error in a triangle's attributes. It is the same at each of the corners.
    pub fn of_attributes([a, b, c]: [Vec3A; 3], values: [[Vec4; N]; 3], weight: f32) -> Self {
        let (first, second) = (b - a, c - a);
        let normal = first.cross(second);
        // A sliver's gradients are noise, and would be huge.
        let scale = normal.length_squared().max(1e-4 * first.length_squared() * second.length_squared()).max(1e-30);
        let [toward_b, toward_c] = [second.cross(normal), normal.cross(first)].map(|way| (way / scale).extend(0.0));
        let gradients: [Mat4; N] = std::array::from_fn(|group| {
            let [a, b, c] = values.map(|values| values[group]);
            outer(b - a, toward_b) + outer(c - a, toward_c)
        });
        let squares = gradients.iter().map(|gradient| gradient.transpose() * *gradient).sum::<Mat4>() * weight;
        Self { squares, gradients: gradients.map(|gradient| gradient * weight), weight }
    }

    /// Adds a plane through the point.
    pub fn add_plane(&mut self, normal: Vec3A, weight: f32) {
        self.squares += outer(normal.extend(0.0) * weight, normal.extend(0.0));
    }

    pub fn add(&mut self, other: &Self) {
        self.squares += other.squares;
        self.gradients.iter_mut().zip(other.gradients).for_each(|(own, other)| *own += other);
        self.weight += other.weight;
    }

    /// The error once the point has moved by `step` and its attributes by `changes`.
    pub fn error(&self, step: Vec3A, changes: [Vec4; N]) -> f32 {
        let step = step.extend(1.0);
        let of_group = |(gradient, change): (&Mat4, Vec4)| change.dot(self.weight * change - 2.0 * (*gradient * step));
        (step.dot(self.squares * step) + self.gradients.iter().zip(changes).map(of_group).sum::<f32>()).max(0.0)
    }

    /// The same quadric, measured from there.
    pub fn moved(mut self, step: Vec3A, changes: [Vec4; N]) -> Self {
        let old_from_new = Mat4::from_translation(step.into());
        for (gradient, change) in self.gradients.iter_mut().zip(changes) {
            let mixed = gradient.transpose() * change - Vec4::W * (self.weight * change.length_squared() / 2.0);
            self.squares -= outer(mixed, Vec4::W) + outer(Vec4::W, mixed);
            gradient.w_axis -= self.weight * change;
            *gradient *= old_from_new;
        }
        self.squares = old_from_new.transpose() * self.squares * old_from_new;
        self
    }
}
