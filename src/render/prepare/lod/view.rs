//! Small orthographic pictures of a mesh, drawn on the CPU to find how much of it shows.

use super::{
    mesh::{Mesh, Triangle},
    rig::Rig,
};
use crate::model::{Alpha, Bounds, Model, Shell};
use glam::{Affine3A, EulerRot, Quat, UVec2, Vec3, Vec3A};

/// In each view.
const PIXELS: f32 = 8000.0;
/// The most pixels that the triangles' boxes may cover in one view. Past it, the pixels get larger.
const OVERDRAW: f32 = 5e5;

/// A number from 0 to 1. Those of one `series` are spread evenly, and have nothing to do with another's.
pub fn spread(index: usize, series: u8) -> f32 {
    ((index + 1) as f64 * f64::from([2, 3, 5, 7, 11, 13_u8][usize::from(series)]).sqrt()).fract() as f32
}

/// One pose, seen from one side.
pub struct View {
    index: usize,
    /// To pixels across and up, and depth toward the eye.
    joints: Vec<Affine3A>,
    size: UVec2,
    /// A pixel's width.
    pub pixel: f32,
    /// Of the whole model.
    pub picture: Picture,
}

/// The surface that a pixel shows.
#[derive(Clone, Copy)]
pub struct Sample {
    pub triangle: u32,
    pub depth: f32,
    pub barycentrics: Vec3,
}

impl Sample {
    pub fn triangle<'a>(&self, mesh: &'a Mesh) -> &'a Triangle {
        &mesh.triangles[self.triangle as usize]
    }

    /// Its triangle's points, and how near it is to each.
    pub fn shares(&self, mesh: &Mesh) -> impl Iterator<Item = (usize, f32)> {
        self.triangle(mesh).points().into_iter().zip(self.barycentrics.to_array())
    }
}

#[derive(Default)]
pub struct Picture {
    pub width: usize,
    pub samples: Vec<Option<Sample>>,
    /// The pixels that each part has.
    pub areas: Vec<f32>,
}

impl View {
    /// The view numbered `index` of `count`, framed around `mesh`, whose points are at `bind` before skinning.
    pub fn new(model: &Model, rig: &Rig, mesh: &Mesh, bind: &[Vec3A], index: usize, count: usize) -> Self {
        let clip = model.clips.get((spread(index, 0) * model.clips.len() as f32) as usize);
        // Some views are of the rest pose.
        let clip = clip.filter(|_| !index.is_multiple_of(6));
        let joints =
            clip.map_or_else(|| rig.joints.clone(), |clip| rig.joints_at(clip, spread(index, 1) * clip.duration));
        // A golden spiral, without the views from far below. The roll keeps limbs from lining up with the pixels.
        let pitch = (1.0 - 1.5 * (index as f32 + 0.5) / count as f32).asin();
        let [yaw, roll] = [index as f32 * 2.399_963, spread(index, 2) - 0.5];
        let turn = Affine3A::from_quat(Quat::from_euler(EulerRot::ZXY, 0.4 * roll, pitch, yaw));
        let joints = joints.into_iter().map(|joint| turn * joint).collect();
        let mut view = Self { index, joints, size: UVec2::ZERO, pixel: 1.0, picture: Picture::default() };

        let positions = view.project(mesh, bind);
        let bounds: Bounds = positions.iter().map(|&position| position.into()).collect();
        let box_area = |triangle: &Triangle| {
            let [a, b, c] = triangle.points().map(|point| positions[point].truncate());
            f64::from((a.max(b).max(c) - a.min(b).min(c)).element_product())
        };
        let boxes = mesh.triangles.iter().map(box_area).sum::<f64>() as f32;
        // The margin leaves room to inflate.
        let size = bounds.size().truncate() + 0.15 * bounds.size().truncate().max_element();
        let pixel = (size.element_product() / PIXELS).max(boxes / OVERDRAW).sqrt();
        if pixel.is_normal() {
            let from_corner = Affine3A::from_translation((size / 2.0).extend(0.0) - bounds.center());
            let to_pixels = Affine3A::from_scale(Vec3::splat(pixel.recip())) * from_corner;
            view.joints.iter_mut().for_each(|joint| *joint = to_pixels * *joint);
            (view.size, view.pixel) = ((size / pixel).ceil().as_uvec2(), pixel);
        }
        view
    }

    fn project(&self, mesh: &Mesh, bind: &[Vec3A]) -> Vec<Vec3A> {
        mesh.points.iter().zip(bind).map(|(point, &at)| point.skin.blend(&self.joints).transform_point3a(at)).collect()
    }

    /// `solid` says which triangles need no alpha test.
    pub fn draw(&self, model: &Model, mesh: &Mesh, bind: &[Vec3A], solid: &[bool]) -> Picture {
        let positions = self.project(mesh, bind);
        let width = self.size.x as usize;
        let mut samples = vec![None::<Sample>; width * self.size.y as usize];
        for (triangle, index) in mesh.triangles.iter().zip(0..) {
            let [a, b, c] = triangle.points().map(|point| positions[point]);
            let first = (a.min(b).min(c).truncate() + 1.0).as_uvec2();
            let end = (a.max(b).max(c).truncate() + 1.0).as_uvec2().min(self.size);
            if first.cmpge(end).any() {
                continue;
            }
            let area = (b - a).cross(c - a).z;
            let Some(cutoff) = self.cutoff(model, triangle, area > 0.0).filter(|_| area.is_normal()) else { continue };
            let [xs, ys, depths] = [0, 1, 2].map(|axis| Vec3A::new(a[axis], b[axis], c[axis]));
            let across = Vec3A::new(ys.y - ys.z, ys.z - ys.x, ys.x - ys.y) / area;
            let up = Vec3A::new(xs.z - xs.y, xs.x - xs.z, xs.y - xs.x) / area;
            for y in first.y..end.y {
                for x in first.x..end.x {
                    let weights = Vec3A::X + across * (x as f32 - a.x) + up * (y as f32 - a.y);
                    if weights.cmpge(Vec3A::ZERO).all() {
                        let (depth, barycentrics) = (weights.dot(depths), weights.into());
                        let sample = &mut samples[y as usize * width + x as usize];
                        if sample.is_none_or(|sample| depth >= sample.depth)
                            && (solid[index as usize] || triangle.albedo(model, barycentrics).w >= cutoff)
                        {
                            *sample = Some(Sample { triangle: index, depth, barycentrics });
                        }
                    }
                }
            }
        }
        let mut areas = vec![0.0; model.parts.len()];
        samples.iter().flatten().for_each(|sample| areas[sample.triangle(mesh).part as usize] += 1.0);
        Picture { width, samples, areas }
    }

    /// The least alpha at which a triangle shows, if it is drawn at all.
    fn cutoff(&self, model: &Model, triangle: &Triangle, front: bool) -> Option<f32> {
        let part = &model.parts[triangle.part as usize];
        let material = &model.materials[part.material];
        // Some views switch items, and each cuts blended surfaces at its own alpha, so what is behind them counts.
        let switched = |item| self.index % 2 == 1 && spread(self.index * (item + 1), 3) < 0.75;
        let shown = part.item.is_none_or(|item| model.items[item].shown != switched(item));
        (shown && (front || material.two_sided || part.shell == Shell::Open)).then(|| match material.alpha {
            Alpha::Opaque => 0.0,
            Alpha::Mask { cutoff } => cutoff,
            Alpha::Blend { .. } => spread(self.index, 4),
        })
    }
}
