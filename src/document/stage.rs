//! Stands a cast in a renderer.

use super::{Cast, CrowdPlan};
use crate::{
    model::{Bounds, Controls},
    render::{Error, Renderer},
    scene::Scene,
};

/// A crowd that a renderer has.
#[derive(Default)]
pub struct Stage {
    pub scene: Scene,
}

impl Stage {
    /// Replaces the renderer's scene. On an error it keeps the one that it had.
    pub fn set(renderer: &mut Renderer, cast: &Cast, crowd: CrowdPlan) -> Result<Self, Error> {
        let (count, fits) = (crowd.count, renderer.largest_crowd(&cast.models()));
        if count > fits {
            return Err(Error::CrowdTooLarge { count, fits });
        }
        let members: Vec<_> = cast.members.iter().map(|member| (member.model.clone(), member.clip)).collect();
        let scene = crowd.grid().scene(&members);
        renderer.set_scene(&scene)?;
        Ok(Self { scene })
    }

    /// The box that the crowd stays in. `controls` go by model.
    pub fn bounds(&self, controls: &[Controls]) -> Bounds {
        self.scene.bounds(controls)
    }
}
