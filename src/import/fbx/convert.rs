//! From `ufbx`'s types to ours.

use crate::import::error::Fault;
use glam::{Affine3A, Quat, Vec3, Vec4};
use ufbx::ErrorType;

/// Compressed arrays can be a thousand times their size in the file.
const MAX_BYTES: usize = 2 << 30;

pub(super) fn allocator() -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: MAX_BYTES, ..Default::default() }
}

pub(super) fn fault(error: &ufbx::Error) -> Fault {
    Fault(match error.type_ {
        ErrorType::MemoryLimit => format!("reading it needs more than the limit of {} MiB", MAX_BYTES >> 20),
        ErrorType::TruncatedFile => "it is cut short, or not an FBX file".into(),
        _ => format!("it is broken, or not an FBX file ({})", error.description.to_lowercase()),
    })
}

pub(super) fn vector(v: ufbx::Vec3) -> Vec3 {
    Vec3::new(v.x as f32, v.y as f32, v.z as f32)
}

pub(super) fn color(v: ufbx::Vec4) -> Vec3 {
    Vec3::new(v.x as f32, v.y as f32, v.z as f32)
}

pub(super) fn rotation(q: ufbx::Quat) -> Quat {
    Quat::from_vec4(Vec4::new(q.x as f32, q.y as f32, q.z as f32, q.w as f32).normalize_or(Vec4::W))
}

pub(super) fn matrix(m: &ufbx::Matrix) -> Affine3A {
    let columns = [m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23];
    Affine3A::from_cols_array(&columns.map(|number| number as f32))
}
