//! A view that is given as matrices.

use super::error::{Result, invalid};
use crate::scene::Camera;
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4Swizzles};

/// Where a frame is seen from, by the caller's own matrices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    pub(super) eye: Vec3,
    /// Right, up and forward.
    pub(super) axes: [Vec3; 3],
    /// The width and the height of what it sees; in perspective, at a distance of 1.
    pub(super) span: Vec2,
    /// Where its forward axis meets the picture, in widths and heights from the middle, to the right and down.
    pub(super) shift: Vec2,
    pub(super) near: f32,
    /// Only an orthographic view has one.
    pub(super) far: Option<f32>,
    /// The caller's depth is the first of these, plus the second times the renderer's.
    pub(super) depths: Vec2,
}

impl Viewpoint {
    /// `view_from_world` turns and moves the world so that the view is along -Z, with +Y up in the picture.
    /// `clip_from_view` is a perspective or an orthographic projection to depths from 0 to 1, as those of
    /// `glam::camera::rh::proj::vulkan` and `directx` are. It may be reversed, endless or off centre, and its Y may
    /// point either way.
    pub fn new(view_from_world: Mat4, clip_from_view: Mat4) -> Result<Self> {
        let rotation = Mat3::from_mat4(view_from_world);
        let is_rigid = (rotation * rotation.transpose()).abs_diff_eq(Mat3::IDENTITY, 1e-3)
            && rotation.determinant() > 0.0
            && view_from_world.row(3).abs_diff_eq(glam::Vec4::W, 1e-4)
            && view_from_world.is_finite();
        if !is_rigid {
            return Err(invalid("a view matrix may only turn and move, and not scale or mirror"));
        }
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_view.row(row));
        let is_orthographic = w.z == 0.0;
        let [x, y, z] = [x, y, z].map(|row| row / if is_orthographic { w.w } else { -w.z });
        // The places of the planes at which depth is 0 and 1, along the view.
        let ends = if is_orthographic { Vec2::new(z.w, z.w - 1.0) / z.z } else { z.w / Vec2::new(z.z, z.z + 1.0) };
        // One with no far plane has it at either infinity, or beyond.
        let ends = if is_orthographic { ends } else { ends.map(|end| if end > 0.0 { end } else { f32::INFINITY }) };
        let (near, far) = (ends.min_element(), ends.max_element());
        let (offset, skew) = if is_orthographic {
            (Vec2::new(x.w, y.w), [x.z, y.z, 0.0])
        } else {
            (-Vec2::new(x.z, y.z), [x.w, y.w, w.w])
        };
        let span = 2.0 / Vec2::new(x.x, y.y.abs());
        let is_projection = [x.y, y.x, z.x, z.y, w.x, w.y].iter().chain(&skew).all(|number| number.abs() < 1e-6)
            && if is_orthographic { w.w > 0.0 && far.is_finite() } else { w.z < 0.0 }
            && span.cmpgt(Vec2::ZERO).all()
            && (span + offset).is_finite()
            && z.zw().is_finite()
            && near < far;
        if !is_projection {
            return Err(invalid(
                "a projection must be perspective or orthographic, along -Z, and neither mirrored nor skewed",
            ));
        }
        let axes = [rotation.row(0), rotation.row(1), -rotation.row(2)].map(Vec3::normalize);
        let eye = view_from_world.inverse().w_axis.xyz();
        let shift = offset * Vec2::new(0.5, -0.5 * y.y.signum());
        Ok(match is_orthographic {
            // Its near plane can be behind the eye, which is therefore moved there.
            true => {
                let depths = Vec2::new(z.w - z.z * far, z.z * (far - near));
                Self { eye: eye + near * axes[2], axes, span, shift, near: 0.0, far: Some(far - near), depths }
            }
            false => Self { eye, axes, span, shift, near, far: None, depths: Vec2::new(-z.z, z.w / near) },
        })
    }

    /// That of a camera, in a picture `aspect` times as wide as it is high.
    pub(super) fn of(camera: &Camera, roll: f32, aspect: f32, near: f32) -> Self {
        let (eye, axes, span) = (camera.eye, camera.rolled_axes(roll), Vec2::new(aspect, 1.0) * camera.view_height());
        Self { eye, axes, span, shift: Vec2::ZERO, near, far: None, depths: Vec2::Y }
    }

    /// The same without perspective, as far as `far`. What is at `distance` keeps its size.
    pub(super) fn flattened(self, distance: f32, far: f32) -> Self {
        Self { span: self.span * distance, near: 0.0, far: Some(far), ..self }
    }
}
