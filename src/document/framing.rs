//! Where a camera stands that nobody has placed.

use super::Stage;
use crate::{
    model::Bounds,
    scene::{Camera, Instance, Place},
};
use glam::{Vec2, Vec3};

/// More are a crowd, which is seen from this many radians higher up in an upright picture.
const FEW: usize = 8;
const RISE: f32 = 0.4;
/// A row is narrower from the side. So the camera goes round by these radians, until the row fills this share of the
/// height, in a picture whose aspect is below this.
const TURNS: [f32; 5] = [0.0, 0.4, -0.4, 0.75, -0.75];
const FILLED: f32 = 0.55;
const NARROW: f32 = 0.7;
/// A turn has to make the row this many times as large.
const GAIN: f32 = 1.1;
/// The angles of view that are tried where a wall is in the way, as a wider one comes closer.
const WIDER: [f32; 4] = [40.0, 50.0, 65.0, 80.0];

impl Stage {
    /// A camera that sees all of [`Self::bounds`]. Its angle is `fov`, unless a stage would then hide a face.
    pub fn framing(&self, aspect: f32, fov: f32) -> Camera {
        let bounds = self.bounds(self.controls());
        let from_front = |fov| Camera::framing_from(self.front(), bounds, aspect, fov);
        let few = Vec::from_iter(
            self.scene.instances.iter().filter(|one| !self.members()[one.model].is_stage()).take(FEW + 1),
        );
        let are_few = (1..=FEW).contains(&few.len()) && !self.wanders() && self.scenery.instances.is_empty();
        let Some(cast) = self.cast().filter(|_| are_few) else {
            let mut camera = from_front(fov);
            if aspect >= 1.0 {
                return camera;
            } else if few.len() > FEW {
                camera.orbit(Vec2::Y * RISE);
            }
            return camera.filled_with(&bounds.corners(), aspect);
        };

        // An upright picture is short of width, and has none to spare for the empty corners of one box.
        let points = if aspect < 1.0 { self.corners(&few) } else { Vec::new() };
        let view = |fov: f32, turn: f32| {
            let mut camera = from_front(fov);
            if aspect >= 1.0 {
                return camera;
            }
            camera.orbit(Vec2::new(turn, 0.1 * turn.abs()));
            camera.filled_with(&points, aspect)
        };
        let height = |camera: &Camera| {
            let seen = points.iter().filter_map(|&point| Some(camera.project(point, Vec2::ONE)?.extend(0.0)));
            seen.collect::<Bounds>().size().y
        };
        let filled = |camera: &Camera| height(camera).min(FILLED);
        let walls = cast.walls(|stage| !stage.actor.hidden);
        let faces = Vec::from_iter(few.iter().map(|one| self.face(one)));
        let is_clear = |camera: &Camera| !faces.iter().any(|&face| walls.part(camera.eye, face));
        let are_apart = |camera: &Camera| {
            let ways = Vec::from_iter(faces.iter().map(|face| (face - camera.eye).with_y(0.0).normalize_or_zero()));
            let least = 0.25 * bounds.size().y / camera.distance();
            (0..ways.len()).all(|one| ways[..one].iter().all(|other| other.distance(ways[one]) > least))
        };
        let best = |fov: f32| {
            let turns = TURNS.into_iter().take(if aspect < NARROW && few.len() > 1 { TURNS.len() } else { 1 });
            let views = turns.filter_map(|turn| Some(view(fov, turn)).filter(|view| turn == 0.0 || are_apart(view)));
            views.filter(is_clear).reduce(|best, next| if filled(&next) > GAIN * filled(&best) { next } else { best })
        };
        let mut lenses = [fov].into_iter().chain(WIDER.into_iter().filter(|&wider| wider > fov));
        let mut camera = lenses.find_map(best).unwrap_or_else(|| view(fov, 0.0));
        if aspect < 1.0 && cast.has_stage() {
            // There is more to see over a floor than under it.
            camera.pan(Vec2::Y * 0.25 * (0.9 - height(&camera)).max(0.0));
        }
        camera
    }

    /// Roughly, as it starts its clip.
    fn face(&self, one: &Instance) -> Vec3 {
        let body = self.poses(one.model, self.controls())[0].transformed(one.world_from_model());
        body.center() + Vec3::Y * 0.4 * body.size().y
    }

    /// Those of the boxes around each pose of these `figures`, and around the props.
    fn corners(&self, figures: &[&Instance]) -> Vec<Vec3> {
        let mut corners = Vec::from_iter(self.props_bounds().flat_map(Bounds::corners));
        for one in figures {
            let poses = self.poses(one.model, self.controls());
            corners.extend(poses.iter().flat_map(|pose| pose.corners()).map(|corner| Place::of(one).point(corner)));
        }
        corners
    }
}
