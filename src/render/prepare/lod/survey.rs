//! Pictures of the whole model, from many sides and in many poses.

use super::{
    super::opacity::{AlphaMaps, Opacity},
    mesh::{Mesh, Triangle},
    rig::Rig,
    view::{Picture, View},
};
use crate::model::Model;
use glam::Vec3A;
use rayon::prelude::*;

const VIEWS: usize = 48;
/// The triangles, parts and joints that all views may hold between them. A huge model gets fewer views.
const MOST_ITEMS: usize = 1 << 23;

/// What the whole model shows, and the views to compare a level in.
pub struct Survey<'a> {
    pub model: &'a Model,
    pub mesh: &'a Mesh,
    pub views: Vec<View>,
    pub rig: &'a Rig<'a>,
    alpha: AlphaMaps,
}

impl<'a> Survey<'a> {
    pub fn new(model: &'a Model, rig: &'a Rig, mesh: &'a Mesh) -> Self {
        let items = mesh.triangles.len() + 16 * (model.parts.len() + model.joints.len());
        let count = (MOST_ITEMS / items).clamp(8, VIEWS);
        let bind = bind_positions(rig, mesh);
        let views = (0..count).into_par_iter().map(|index| View::new(model, rig, mesh, &bind, index, count)).collect();
        let mut survey = Self { model, mesh, views, rig, alpha: AlphaMaps::new(model) };
        let pictures = survey.draw(mesh);
        survey.views.iter_mut().zip(pictures).for_each(|(view, picture)| view.picture = picture);
        survey
    }

    /// Whether all of a triangle shows, whatever its texture's alpha.
    pub fn is_solid(&self, triangle: &Triangle) -> bool {
        let corners = triangle.corners.map(|corner| &self.model.vertices[corner.paint as usize]);
        self.alpha.opacity(self.model.parts[triangle.part as usize].material, corners) == Opacity::Solid
    }

    /// A picture of `mesh` for each view.
    pub fn draw(&self, mesh: &Mesh) -> Vec<Picture> {
        let bind = bind_positions(self.rig, mesh);
        let solid: Vec<bool> = mesh.triangles.iter().map(|triangle| self.is_solid(triangle)).collect();
        self.views.par_iter().map(|view| view.draw(self.model, mesh, &bind, &solid)).collect()
    }

    /// Each point's share of the whole model's visible area, as a mean over the views.
    pub fn seen(&self) -> Vec<f32> {
        let mut seen = vec![0.0; self.mesh.points.len()];
        for view in &self.views {
            let area = view.pixel.powi(2) / self.views.len() as f32;
            for sample in view.picture.samples.iter().flatten() {
                sample.shares(self.mesh).for_each(|(point, share)| seen[point] += share * area);
            }
        }
        seen
    }
}

/// Where the mesh's points are before skinning.
fn bind_positions(rig: &Rig, mesh: &Mesh) -> Vec<Vec3A> {
    mesh.points.iter().map(|point| rig.bind_position(point.position, point.skin).unwrap_or_default()).collect()
}
