//! The flags that give the window's present scene.

use crate::{
    render::{DebugView, Options},
    style::Style,
    ui::{Origin, Session, flag_value},
};
use glam::Vec3;
use std::path::Path;

/// Arguments that the window, `render` and `bench` all take. Flags that hold their default are left out.
pub fn arguments(session: &Session) -> Vec<String> {
    // `./` keeps a name from being taken for a flag or a command.
    let file = |path: &Path| Path::new(".").join(path).to_string_lossy().into_owned();
    let files = session.cast.members.iter().flat_map(|member| member.model.sources.first());
    let mut words: Vec<String> = files.map(|path| file(path)).collect();
    let mut flag = |name: &str, value: Option<String>| words.extend(value.map(|value| format!("--{name}={value}")));
    let unless = |default: f32, value: f32| (value != default).then(|| value.to_string());

    let (member, controls) = (session.member(), &session.cast.controls[session.selected]);
    let own_clips = member.model.clips.len() - member.motions.len();
    match member.clip {
        Some(clip) if clip >= own_clips => flag("animation", Some(file(&member.motions[clip - own_clips]))),
        Some(clip) => flag("clip", Some(clip.to_string())),
        None => flag("clip", Some("none".into())),
    }
    flag("time", unless(0.0, member.clip.map_or(0.0, |clip| member.model.clips[clip].wrap(session.time))));
    let pose_file = member.pose_file.as_ref().filter(|(_, pose)| controls.pose.as_ref() == Some(pose));
    flag("pose", pose_file.map(|(path, _)| file(path)));
    for (name, weights) in [("morph", &controls.morphs), ("expression", &controls.expressions)] {
        weights.iter().for_each(|(target, weight)| flag(name, Some(format!("{target}={weight}"))));
    }
    let gaze = controls.look_at;
    flag("look-at", (gaze != glam::Vec2::ZERO).then(|| format!("{},{}", gaze.x, gaze.y)));
    controls.items.iter().for_each(|(item, &shown)| flag(if shown { "show" } else { "hide" }, Some(item.clone())));

    flag("count", (session.crowd.count > 1).then(|| session.crowd.count.to_string()));
    flag("spacing", session.crowd.spacing.map(|spacing| spacing.to_string()));
    flag("scale", unless(1.0, session.crowd.scale));

    let style = &session.document.style;
    match &session.document.origin {
        Origin::File(path) if style == session.saved_style() => flag("style", Some(file(path))),
        _ => {
            flag("style", Some(style.base().into()));
            let changes = Style::built_in(style.base()).map(|base| style.assignments_from(&base));
            changes.into_iter().flatten().for_each(|assignment| flag("set", Some(assignment)));
        }
    }

    let point = |Vec3 { x, y, z }| Some(format!("{x},{y},{z}"));
    flag("eye", point(session.camera.eye));
    flag("target", point(session.camera.target));
    flag("fov", unless(crate::scene::Camera::DEFAULT_FOV, session.camera.fov));

    let (options, default) = (session.options, Options::default());
    let background = options.background.map_or("transparent".into(), |[r, g, b]| format!("#{r:02X}{g:02X}{b:02X}"));
    flag("size", Some(format!("{}x{}", options.size[0], options.size[1])));
    flag("msaa", (options.msaa != default.msaa).then(|| options.msaa.to_string()));
    flag("background", (options.background != default.background).then_some(background));
    flag("pipeline", (options.pipeline != default.pipeline).then(|| options.pipeline.to_string()));
    flag("lod", unless(default.lod, options.lod));
    flag("debug-view", (options.debug_view != DebugView::Off).then(|| flag_value(&options.debug_view)));
    words
}

/// What no flag can say, as the end of a sentence.
pub fn omissions(session: &Session) -> &'static str {
    let unsaved = session.document.ramp.is_some() || session.unsaved_pose().is_some();
    if unsaved { " (without the unsaved ramp or pose)" } else { "" }
}
