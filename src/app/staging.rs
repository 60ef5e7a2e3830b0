//! Keeps the renderer up with the session's cast. Models that it lacks are prepared on another thread, and until
//! then it shows the cast that it has.

use super::{App, Job, Result, state::Prepared};
use crate::{document::Stage, model::Model, render::Options, style::Style};
use glam::{Vec2, Vec3};
use std::sync::Arc;

pub fn prepare(models: Vec<Arc<Model>>, style: &Style, options: &Options) -> Result<Prepared> {
    let prepared = Stage::prepare(&models, style, options)?;
    Ok(models.into_iter().zip(prepared).collect())
}

/// Takes one `model` out of `models`, and says whether there was one. A model may be on stage several times.
fn strike(models: &mut Vec<Arc<Model>>, model: &Arc<Model>) -> bool {
    models.iter().position(|other| Arc::ptr_eq(other, model)).map(|index| models.remove(index)).is_some()
}

impl App {
    /// Gives the renderer the session's cast and crowd, if it has others. On an error it keeps what it had.
    pub fn stage(&mut self) -> Result<()> {
        let Self { session, staging, renderer, .. } = self;
        session.cast.fit_models();
        let mut lacking = session.cast.models();
        session.stage.scene.models.iter().for_each(|model| _ = strike(&mut lacking, model));
        staging.prepared.retain(|(model, _)| strike(&mut lacking, model));
        // The first frame needs something to show.
        if !lacking.is_empty() && session.stage.cast().is_some() {
            let (style, options) = (session.edited.style.clone(), session.options);
            staging.job.get_or_insert_with(|| {
                Job::new(format!("Preparing {}", lacking[0].name), move || {
                    let prepared = prepare(lacking, &style, &options);
                    Ok(|app: &mut App| match prepared {
                        Ok(prepared) => {
                            app.staging.prepared.extend(prepared);
                            Ok(())
                        }
                        Err(error) => app.go_back(error),
                    })
                })
            });
            return Ok(());
        }
        let prepared = staging.prepared.drain(..).map(|(_, prepared)| prepared).collect();
        if session.stage.update(renderer, &session.cast, prepared, session.crowd)? {
            staging.version += 1;
            session.bounds = session.stage.bounds(&session.cast.controls);
            session.machine.largest_crowd = renderer.largest_crowd(&session.stage.scene.models);
            if session.frames_itself() {
                session.frame_scene();
            }
        }
        Ok(())
    }

    /// Has the next frame look under a click, and hands on what earlier frames have found.
    pub(super) fn pick(&mut self) -> Result<()> {
        let Self { session, renderer, .. } = self;
        for pick in renderer.take_picks() {
            self.staging.clicked = pick.hit.map(|hit| hit.instance);
            session.picked(
                pick.hit.and_then(|hit| Some((session.stage.member_of(hit.instance)?, hit.material, hit.point))),
            );
            self.pace.stir();
        }
        if let Some(shares) = session.selection.asked.take() {
            renderer.pick((shares * Vec2::from(session.options.size.map(|side| side as f32))).as_uvec2().into())?;
            self.pace.stir();
        }
        Ok(())
    }

    /// Tints the chosen materials: of the copy that was clicked, or else of the member's first.
    pub(super) fn highlight(&mut self) {
        let Self { session, staging, renderer, .. } = self;
        // The instance may have left the stage, and its tint with it.
        for (instance, material) in staging.tinted.drain(..) {
            _ = renderer.set_material_tint(instance, material, Vec3::ONE);
        }
        let Some((member, materials, tint)) = session.selection.highlight() else { return };
        let mut copies = staging.clicked.into_iter().chain(renderer.scene_instances().iter().copied());
        if let Some(instance) = copies.find(|&instance| session.stage.member_of(instance) == Some(member)) {
            let tinted =
                materials.iter().filter(|&&material| renderer.set_material_tint(instance, material, tint).is_ok());
            staging.tinted.extend(tinted.map(|&material| (instance, material)));
        }
        self.pace.stir();
    }
}
