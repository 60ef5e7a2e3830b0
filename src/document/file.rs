//! Scene files.

use super::{
    Actor, CameraMotion, Document, Error, Viewpoint,
    check::{LARGEST, Mistake, is_word},
    merge::{self, spelled},
};
use crate::style::{
    Style, StyleError, did_you_mean,
    toml_file::{self, Source, Span, beside, relative_to},
    with_picture_renamed,
};
use serde::Deserialize;
use std::path::Path;
use toml_edit::{DocumentMut, Item, Table, Value};

/// The version of the scene file format.
const FORMAT_VERSION: i64 = 1;
const HEADING: &str = "# An inkhull scene. Its paths start from this file's folder.\n";

impl Document {
    pub const EXTENSION: &str = "scene.toml";

    pub fn is_scene_file(path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name.strip_suffix(Self::EXTENSION).is_some_and(|stem| stem.is_empty() || stem.ends_with('.'))
    }

    /// Reads a scene file, and none of the files that it names.
    pub fn open(path: &Path) -> Result<Self, Error> {
        match toml_file::read_text(path).map_err(|cause| StyleError::file(path, cause))? {
            text if text.trim().is_empty() => Err(StyleError::file(path, "it is empty").into()),
            text => Ok(parse(&text, path)?),
        }
    }

    /// Writes a scene file whole, or not at all. It keeps the comments and layout of the file that it was read from,
    /// or else of the one that it replaces.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let original = self.file.as_deref().unwrap_or(path);
        // The old paths are read from the new folder, so that one stays only if it names the same file from there.
        let (text, old) = toml_file::template(original, path, |text| parse(text, path))?;
        let is_new = text.is_empty();
        let (old, new) = (old.seen_from(path), self.clone().tidied().seen_from(path));
        let unwritable =
            |cause: &dyn ToString| StyleError::file(path, format!("it is not saved: {}", cause.to_string()));
        let [old_table, new_table] = [&old, &new].map(|document| spelled(document).map_err(|cause| unwritable(&cause)));
        let (old_table, new_table) = (old_table?, new_table?);
        let text = toml_file::edited(&text, |root| {
            root.entry("version").or_insert(toml_edit::value(FORMAT_VERSION));
            merge::update(root, &old_table, &new_table);
            if new.camera.motion != implied_motion(&new.camera) && root["camera"].get("motion").is_none() {
                root["camera"]["motion"] =
                    Item::Value(new_table["camera"].as_inline_table().expect("it is a struct")["motion"].clone());
            }
        });
        let text = [if is_new { HEADING } else { "" }, &text.map_err(|cause| unwritable(&cause))?].concat();
        // A file that would not open must not replace one that does.
        if text.len() as u64 > toml_file::LIMIT {
            return Err(unwritable(&format!("it is larger than the limit of {} MiB", toml_file::LIMIT >> 20)).into());
        }
        parse(&text, path).map_err(|error| unwritable(&error))?;
        Ok(toml_file::write_text(path, &text)?)
    }

    /// Without a camera's motion that has lost its keys or its actor.
    fn tidied(mut self) -> Self {
        let (camera, names) = (&mut self.camera, Actor::names(self.actors.iter()));
        camera.follow.take_if(|name| !names.contains(name));
        camera.keys.sort_by(|a, b| a.time.total_cmp(&b.time));
        camera.keys.dedup_by_key(|key| key.time);
        if camera.motion == CameraMotion::Keys && camera.keys.is_empty()
            || camera.motion == CameraMotion::Follow && camera.follow.is_none()
        {
            camera.motion = CameraMotion::Still;
        }
        self
    }

    /// With the paths that the scene file at `file` has for it.
    fn seen_from(self, file: &Path) -> Self {
        self.with_paths(|path| {
            let relative = relative_to(file, path);
            if is_word(relative.as_ref()) { format!("./{relative}") } else { relative }
        })
    }

    /// Gives each file that it names the name that `rename` says.
    pub fn with_paths(mut self, rename: impl Fn(&Path) -> String) -> Self {
        let of_actors = self
            .actors
            .iter_mut()
            .flat_map(|actor| actor.model.iter_mut().chain(&mut actor.motions).chain(&mut actor.pose));
        let camera = if let CameraMotion::File(path) = &mut self.camera.motion { Some(path) } else { None };
        for path in of_actors
            .chain(camera)
            .chain(&mut self.picture.background_image)
            .chain(&mut self.shaders)
            .chain(&mut self.export.sound)
        {
            *path = rename(path).into();
        }
        if Style::built_in(&self.style.name).is_err() {
            self.style.name = rename(self.style.name.as_ref());
        }
        for assignment in &mut self.style.set {
            *assignment =
                with_picture_renamed(assignment, |name| rename(name.as_ref())).unwrap_or_else(|_| assignment.clone());
        }
        self
    }
}

/// What a camera does whose file does not say.
fn implied_motion(camera: &Viewpoint) -> CameraMotion {
    match (&camera.keys[..], &camera.follow) {
        ([], None) => CameraMotion::Still,
        ([], Some(_)) => CameraMotion::Follow,
        _ => CameraMotion::Keys,
    }
}

fn parse(text: &str, path: &Path) -> Result<Document, StyleError> {
    let source = Source { text, path };
    let mut root = source.parse("scene", FORMAT_VERSION)?;
    root.remove("version");
    let mut document = Document::deserialize(toml_edit::de::Deserializer::from(DocumentMut::from(root.clone())))
        .map_err(|error| source.error(error.span(), reworded(error.message())))?;
    if root.get("camera").and_then(|camera| camera.get("motion")).is_none() {
        document.camera.motion = implied_motion(&document.camera);
    }
    let taken = spelled(&document).map_err(|cause| StyleError::file(path, cause))?;
    if let Some((span, cause)) = bad_numbers(&Item::Table(root.clone()), Some(&taken.into())) {
        return Err(source.error(span, cause));
    }
    document.check().map_err(|Mistake { at, cause }| source.error(span_at(&root, &at), cause))?;
    let document = document.with_paths(|name| beside(path, &name.to_string_lossy()).to_string_lossy().into());
    Ok(Document { file: Some(path.into()), ..document })
}

/// Serde lists all the names that there are, and speaks of Rust's types.
fn reworded(message: &str) -> String {
    let unknown = [("unknown field `", "setting"), ("unknown variant `", "choice")];
    for (rest, kind) in unknown.into_iter().filter_map(|(start, kind)| Some((message.strip_prefix(start)?, kind))) {
        match rest.rsplit_once("`, expected ") {
            Some(("version", _)) => return "`version` is under a table; move it above the first table".into(),
            Some((name, known)) => {
                return format!(
                    "there is no {kind} `{name}`{}",
                    did_you_mean(name, known.split('`').skip(1).step_by(2))
                );
            }
            None => {}
        }
    }
    let Some((found, expected)) = message.rsplit_once(", expected ") else { return message.trim().into() };
    let expected = match expected.trim() {
        "f32" | "f64" => "a number",
        "u16" | "u32" | "usize" => "a whole number, 0 or more",
        "path string" | "a string" => "a name in quotes",
        "a boolean" => "true or false",
        "a sequence" => "a list, or tables in double brackets as in [[actors]]",
        other if other.starts_with("struct ") || other == "a map" => "a table",
        other => &other.replace("a sequence of", "a list of").replace("f32 values", "numbers"),
    };
    format!(
        "expected {expected} ({})",
        found.trim_start_matches("invalid ").replace("type: ", "found ").replace("value: ", "found ")
    )
}

/// Finds a number that is out of all range, or a list with more numbers than were `taken` from it.
fn bad_numbers(item: &Item, taken: Option<&Value>) -> Option<(Span, String)> {
    let taken_list = taken.and_then(Value::as_array);
    if let Some(table) = item.as_table_like() {
        return table
            .iter()
            .find_map(|(key, item)| bad_numbers(item, taken.and_then(|taken| taken.as_inline_table()?.get(key))));
    } else if let Some(length) =
        item.as_array_of_tables().map(|list| list.len()).or(item.as_array().map(|list| list.len()))
    {
        if let Some(taken) = taken_list.filter(|taken| taken.len() < length) {
            return Some((item.span(), format!("expected a list of {} numbers", taken.len())));
        }
        return (0..length)
            .find_map(|index| bad_numbers(item.get(index)?, taken_list.and_then(|taken| taken.get(index))));
    }
    let number = item.as_float().or(item.as_integer().map(|whole| whole as f64))?;
    (!(-LARGEST..=LARGEST).contains(&number))
        .then(|| (item.span(), format!("a number must be from -{LARGEST} to {LARGEST}")))
}

/// Where the last is that the file has of the keys and indices in `at`.
fn span_at(root: &Table, at: &str) -> Span {
    let mut steps = at.split('.');
    let first = root.get(steps.next()?);
    let items = std::iter::successors(first, |item| {
        let step = steps.next()?;
        step.parse::<usize>().map_or_else(|_| item.get(step), |index| item.get(index))
    });
    items.filter_map(Item::span).last()
}
