//! The rules and limits of a scene file that its types do not hold it to.

use super::{Actor, Attachment, CameraMotion, CrowdPlan, Document};
use crate::{
    render::{Options, Renderer},
    style::{Style, did_you_mean, with_picture_renamed},
};
use std::{fmt::Display, ops::RangeInclusive, path::Path};

/// What a scene file and the flags both allow.
pub const FOV: RangeInclusive<f32> = 0.1..=179.0;
pub const FPS: RangeInclusive<i64> = 1..=1000;
pub const FRAMES: RangeInclusive<i64> = 1..=1_000_000;
pub const SUPERSAMPLE: RangeInclusive<i64> = 1..=Renderer::MAX_SUPERSAMPLING as i64;
pub const MSAA: [u32; 2] = [1, 4];
/// No number in a file, and no time, is larger.
pub const LARGEST: f64 = 1e8;

const MOST_ACTORS: usize = 256;
/// Of keys, of changes to the style, of a ramp's stops, and of each of an actor's lists but its bones.
const LONGEST_LIST: usize = 1024;
const LONGEST_NAME: usize = 256;

pub struct Mistake {
    /// The keys and indices that lead to it, with dots between them.
    pub at: String,
    pub cause: String,
}

/// The part of a file that is being checked.
struct At(String);

impl At {
    fn within(&self, part: impl Display) -> Self {
        Self(format!("{}{part}.", self.0))
    }

    fn mistake(&self, key: &str, cause: impl ToString) -> Mistake {
        Mistake { at: format!("{}{key}", self.0), cause: cause.to_string() }
    }

    fn must(&self, key: &str, holds: bool, rule: &str) -> Result<(), Mistake> {
        if holds { Ok(()) } else { Err(self.mistake(key, format!("`{key}` must {rule}"))) }
    }

    fn list(&self, key: &str, length: usize, most: usize) -> Result<(), Mistake> {
        self.must(key, length <= most, &format!("have {most} entries at most"))
    }

    fn among<T: PartialOrd + Display>(&self, key: &str, value: T, range: RangeInclusive<T>) -> Result<(), Mistake> {
        self.must(key, range.contains(&value), &format!("be from {} to {}", range.start(), range.end()))
    }

    fn crowd(&self, crowd: &CrowdPlan) -> Result<(), Mistake> {
        self.must("count", crowd.count > 0, "be 1 or more")?;
        self.must("spacing", crowd.spacing.is_none_or(|spacing| spacing >= 0.0), "be 0 or more")?;
        self.must("scale", crowd.scale > 0.0, "be above 0")
    }

    fn actor_named(&self, key: &str, name: &str, names: &[String]) -> Result<usize, Mistake> {
        let unknown = || format!("there is no actor `{name}`{}", did_you_mean(name, names.iter().map(String::as_str)));
        names.iter().position(|known| known == name).ok_or_else(|| self.mistake(key, unknown()))
    }
}

impl Document {
    pub(super) fn check(&self) -> Result<(), Mistake> {
        let top = At(String::new());
        top.must("actors", !self.actors.is_empty(), "have an entry")?;
        top.list("actors", self.actors.len(), MOST_ACTORS)?;
        top.within("crowd").crowd(&self.crowd)?;
        let names = Actor::names(self.actors.iter());
        self.check_actors(&top.within("actors"), &names)?;
        self.check_camera(&top.within("camera"), &names)?;
        self.check_style(&top.within("style"))?;

        let (at, export) = (top.within("export"), &self.export);
        at.among("supersample", export.supersample.into(), SUPERSAMPLE)?;
        at.among("fps", export.fps.into(), FPS)?;
        at.among("frames", export.frames.unwrap_or(1).into(), FRAMES)?;
        at.must(
            "range",
            export.range.is_none_or(|[first, last]| first <= last),
            "be the first frame and then the last",
        )?;

        let (at, picture) = (top.within("picture"), &self.picture);
        let fits = picture.size.iter().flatten().all(|side| (1..=Options::MAX_SIDE).contains(side));
        at.must("size", fits, &format!("be from 1 to {} pixels a side", Options::MAX_SIDE))?;
        at.must("msaa", MSAA.contains(&picture.msaa), "be 1 or 4")?;
        at.must("lod", picture.lod >= 0.0, "be 0 or more")
    }

    fn check_actors(&self, list: &At, names: &[String]) -> Result<(), Mistake> {
        let mut parents = Vec::new();
        for (index, actor) in self.actors.iter().enumerate() {
            let (at, name) = (list.within(index), &names[index]);
            at.must("name", !names[..index].contains(name), "differ from those of the other actors")?;
            at.must(
                "name",
                actor.name.iter().all(|name| (1..=LONGEST_NAME).contains(&name.chars().count())),
                &format!("have from 1 to {LONGEST_NAME} characters"),
            )?;
            at.must("scale", actor.scale > 0.0, "be above 0")?;
            at.within("crowd").crowd(&actor.crowd)?;
            let lists = [("clip", actor.clips.len()), ("motion", actor.motions.len()), ("items", actor.items.len())];
            let weights = [("morphs", actor.morphs.len()), ("expressions", actor.expressions.len())];
            lists.into_iter().chain(weights).try_for_each(|(key, length)| at.list(key, length, LONGEST_LIST))?;
            parents
                .push(actor.attach.as_ref().map(|attach| at.actor_named("attach.to", &attach.to, names)).transpose()?);
        }
        let endless = (0..parents.len()).find(|&index| !Attachment::ends(&parents, index));
        let rule = format!("lead to an actor who stands on the ground, in {} steps at most", Attachment::DEEPEST);
        endless.iter().try_for_each(|index| list.within(index).must("attach", false, &rule))
    }

    fn check_camera(&self, at: &At, names: &[String]) -> Result<(), Mistake> {
        let camera = &self.camera;
        at.among("fov", camera.fov, FOV)?;
        at.must("eye", camera.eye.is_none() || camera.eye != camera.target, "differ from `target`")?;
        camera.follow.iter().try_for_each(|name| at.actor_named("follow", name, names).map(drop))?;
        match &camera.motion {
            CameraMotion::Keys => at.must("motion", !camera.keys.is_empty(), "have [[camera.keys]] to go by")?,
            CameraMotion::Follow => at.must("motion", camera.follow.is_some(), "have an actor's name in `follow`")?,
            CameraMotion::File(path) => {
                at.must("motion", !is_word(path), "be still, tour, keys, follow or a .vmd file")?
            }
            CameraMotion::Still | CameraMotion::Tour => {}
        }
        at.list("keys", camera.keys.len(), LONGEST_LIST)?;
        for (index, key) in camera.keys.iter().enumerate() {
            let at = at.within("keys").within(index);
            at.must(
                "time",
                index == 0 || camera.keys[index - 1].time < key.time,
                "be later than that of the key before",
            )?;
            at.must("eye", key.camera().distance() > 0.0, "differ from `target`")?;
            at.among("fov", key.fov, FOV)?;
        }
        Ok(())
    }

    fn check_style(&self, at: &At) -> Result<(), Mistake> {
        let style = &self.style;
        if is_word(style.name.as_ref()) {
            Style::built_in(&style.name).map_err(|cause| at.mistake("name", cause))?;
        }
        at.list("set", style.set.len(), LONGEST_LIST)?;
        for (index, assignment) in style.set.iter().enumerate() {
            with_picture_renamed(assignment, str::to_owned)
                .map_err(|cause| at.mistake(&format!("set.{index}"), cause))?;
        }
        at.within("ramp").list("stops", style.ramp.as_ref().map_or(0, |ramp| ramp.stops.len()), LONGEST_LIST)
    }
}

/// Whether it has neither a folder nor an extension, and so is not meant as a file.
pub fn is_word(name: &Path) -> bool {
    name.extension().is_none() && name.components().count() <= 1
}
