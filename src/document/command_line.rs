//! A document as the flags that make it.

use super::{Actor, CameraMotion, Document, Export, spelling};
use glam::Vec3;
use std::path::Path;

impl Document {
    /// Arguments that the window, `render` and `bench` all take. Flags that hold their default are left out. There
    /// are none if it takes a scene file to say it all.
    pub fn arguments(&self) -> Option<Vec<String>> {
        let (camera, is_alone) = (&self.camera, self.actors.len() == 1);
        let has_own_path = !camera.keys.is_empty()
            || camera.follow.is_some()
            || matches!(camera.motion, CameraMotion::Keys | CameraMotion::Follow);
        let is_named = |actor: &Actor| has_only_flags(actor) && (is_alone || actor.model.is_some());
        let has_more = has_own_path || self.style.ramp.is_some() || self.export != Export::default();
        (!has_more && self.actors.iter().all(is_named)).then(|| self.nearest_arguments())
    }

    /// As much of it as flags can say.
    pub fn nearest_arguments(&self) -> Vec<String> {
        let mut words: Vec<String> = self.actors.iter().flat_map(|actor| actor.model.as_deref().map(file)).collect();
        let by_actor: Vec<_> = self.actors.iter().map(settings).collect();
        // An actor's own clips replace those that all have, and so do its motions.
        let differs = |setting: &str| {
            let first = &self.actors[0];
            setting.starts_with("clip=") && self.actors.iter().any(|actor| actor.clips != first.clips)
                || setting.starts_with("animation=") && self.actors.iter().any(|actor| actor.motions != first.motions)
        };
        for (number, own) in (1..).zip(&by_actor) {
            for setting in own {
                if differs(setting) || !by_actor.iter().all(|other| other.contains(setting)) {
                    words.push(format!("--actor={number}:{setting}"));
                } else if number == 1 {
                    words.push(format!("--{setting}"));
                }
            }
        }
        let defaults = Self::default().flags();
        words.extend(self.flags().into_iter().filter(|flag| !defaults.contains(flag)));
        words
    }

    /// All but the actors.
    fn flags(&self) -> Vec<String> {
        let Self { file: _, actors: _, export: _, crowd, time, camera, style, picture, shaders } = self;
        let point = |Vec3 { x, y, z }| format!("{x},{y},{z}");
        // Flags give a camera a motion or a place, and not both.
        let placed = |place: Option<Vec3>| place.filter(|_| camera.motion == CameraMotion::Still).map(point);
        let motion = match &camera.motion {
            CameraMotion::Still | CameraMotion::Keys | CameraMotion::Follow => "still".into(),
            CameraMotion::Tour => "tour".into(),
            CameraMotion::File(path) => file(path),
        };
        let flags = [
            ("time", Some(time.to_string())),
            ("crowd", Some(flag_value(&crowd.kind))),
            ("count", Some(crowd.count.to_string())),
            ("spacing", crowd.spacing.map(|spacing| spacing.to_string())),
            ("scale", Some(crowd.scale.to_string())),
            ("scenery", Some(flag_value(&crowd.scenery))),
            ("camera", Some(motion)),
            ("eye", placed(camera.eye)),
            ("target", placed(camera.target)),
            ("fov", Some(camera.fov.to_string())),
            ("size", picture.size.map(|[width, height]| format!("{width}x{height}"))),
            ("msaa", Some(picture.msaa.to_string())),
            ("background", Some(spelling::background::to_text(picture.background))),
            ("background-image", picture.background_image.as_deref().map(file)),
            ("pipeline", Some(flag_value(&picture.pipeline))),
            ("lod", Some(picture.lod.to_string())),
            ("debug-view", Some(flag_value(&picture.debug_view))),
            ("shaders", shaders.as_deref().map(file)),
            ("style", Some(style.name.clone())),
        ];
        let changes = style.set.iter().map(|assignment| ("set", Some(assignment.clone())));
        let flags = flags.into_iter().chain(changes).filter_map(|(name, value)| Some(format!("--{name}={}", value?)));
        flags.chain(crowd.in_step.then(|| "--in-step".into())).collect()
    }
}

fn has_only_flags(actor: &Actor) -> bool {
    let Actor { model, clips, in_place, physics, motions, pose, morphs, expressions, look_at, items, hair, .. } =
        actor.clone();
    *actor
        == Actor {
            clips,
            in_place,
            physics,
            motions,
            pose,
            morphs,
            expressions,
            look_at,
            items,
            hair,
            ..Actor::of(model)
        }
}

/// An actor's flags, without their dashes.
fn settings(actor: &Actor) -> Vec<String> {
    let Actor { clips, in_place, physics, motions, pose, morphs, expressions, look_at, items, hair, .. } = actor;
    (clips.iter().map(|clip| format!("clip={clip}")))
        .chain(in_place.then(|| "in-place".into()))
        .chain((*physics == Some(false)).then(|| "no-physics".into()))
        .chain(motions.iter().map(|path| format!("animation={}", file(path))))
        .chain(pose.iter().map(|path| format!("pose={}", file(path))))
        .chain(morphs.iter().map(|(name, weight)| format!("morph={name}={weight}")))
        .chain(expressions.iter().map(|(name, weight)| format!("expression={name}={weight}")))
        .chain(look_at.iter().map(|gaze| format!("look-at={},{}", gaze.x, gaze.y)))
        .chain(items.iter().map(|(item, &shown)| format!("{}={item}", if shown { "show" } else { "hide" })))
        .chain(hair.then(|| "hair".into()))
        .collect()
}

/// `./` keeps a name from being taken for a flag or a command.
fn file(path: &Path) -> String {
    Path::new(".").join(path.strip_prefix(".").unwrap_or(path)).to_string_lossy().into()
}

/// The word for `value` on the command line.
pub fn flag_value(value: &impl clap::ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}
