//! What the binary formats share: little-endian numbers, Shift-JIS names, and MMD's space.
//!
//! That space is left-handed, so everything is mirrored in Z as it is read.

use crate::{
    import::error::{At, Fault, Result, ensure},
    model::{limits::Limit, unit_rotation},
};
use bytemuck::{Pod, pod_read_unaligned};
use encoding_rs::SHIFT_JIS;
use glam::{EulerRot, Quat, Vec3};

/// MMD's unit in metres, by custom.
pub(super) const UNIT: f32 = 0.08;

pub(super) fn direction([x, y, z]: [f32; 3]) -> Vec3 {
    Vec3::new(x, y, -z)
}

pub(super) fn point(stored: [f32; 3]) -> Vec3 {
    direction(stored) * UNIT
}

pub(super) fn rotation([x, y, z, w]: [f32; 4]) -> Quat {
    unit_rotation([-x, -y, z, w])
}

pub(super) fn angles([x, y, z]: [f32; 3]) -> Vec3 {
    Vec3::new(-x, -y, z)
}

pub(super) fn from_angles(angles: Vec3) -> Quat {
    Quat::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z)
}

/// Garbage follows the null that ends a name.
pub(super) fn until_null(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or_default()
}

pub(super) fn shift_jis(bytes: &[u8]) -> String {
    SHIFT_JIS.decode_without_bom_handling(until_null(bytes)).0.into()
}

pub(super) struct Bytes<'a> {
    rest: &'a [u8],
}

impl<'a> Bytes<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes }
    }

    pub fn left(&self) -> usize {
        self.rest.len()
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..length).ok_or_else(|| Fault("the file is cut short".into()))
    }

    pub fn get<T: Pod>(&mut self) -> Result<T> {
        self.take(size_of::<T>()).map(pod_read_unaligned)
    }

    pub fn finite<const N: usize>(&mut self) -> Result<[f32; N]>
    where
        [f32; N]: Pod,
    {
        let numbers: [f32; N] = self.get()?;
        ensure!(numbers.iter().all(|number| number.is_finite()), "a number is not finite");
        Ok(numbers)
    }

    pub fn point(&mut self) -> Result<Vec3> {
        self.finite().map(point)
    }

    pub fn name(&mut self, length: usize) -> Result<String> {
        self.take(length).map(shift_jis)
    }

    /// A count of the type `N`, and then that many of `what`.
    pub fn list<N: Pod + Into<u32>, T>(
        &mut self,
        what: &str,
        limit: Limit,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let count = self.get::<N>().at(format_args!("the number of {}", limit.what))?.into() as usize;
        ensure!(count <= self.left(), "the file is cut short, or broken: it has no room for {count} {}", limit.what);
        limit.check(count)?;
        (0..count).map(|index| item(self).at(format_args!("{what} {index}"))).collect()
    }

    /// The same for a list that older files end before.
    pub fn later_list<N: Pod + Into<u32>, T>(
        &mut self,
        what: &str,
        limit: Limit,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        if self.rest.is_empty() { Ok(Vec::new()) } else { self.list::<N, T>(what, limit, item) }
    }
}
