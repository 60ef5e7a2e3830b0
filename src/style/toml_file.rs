//! What style files and scene files share: mistakes by line, paths from the file's folder, and edits that keep comments.

use super::{StyleError, Value};
use crate::files;
use std::{
    io,
    ops::Range,
    path::{Component, Path, PathBuf},
};
use toml_edit::{Document, DocumentMut, Item, Table, TableLike};

/// The largest file, in bytes.
pub const LIMIT: u64 = 4 << 20;

pub type Span = Option<Range<usize>>;

/// A file that is being read.
pub struct Source<'a> {
    pub text: &'a str,
    pub path: &'a Path,
}

impl Source<'_> {
    /// The top table of a `kind` of file, which may say that it is of this `version`.
    pub fn parse(&self, kind: &str, version: i64) -> Result<Table, StyleError> {
        let document = Document::parse(self.text).map_err(|error| self.error(error.span(), error.message().trim()))?;
        if let Some(given) = document.get("version")
            && given.as_value().and_then(|value| Value::from_toml(value).number()) != Some(version as f32)
        {
            return Err(self.error(given.span(), format!("this inkhull reads {kind} files of version {version} only")));
        }
        Ok(document.into_table())
    }

    pub fn error(&self, span: Span, cause: impl ToString) -> StyleError {
        let before = self.text.bytes().take(span.map_or(0, |span| span.start));
        let line = before.filter(|&byte| byte == b'\n').count() + 1;
        StyleError::AtLine { path: self.path.into(), line, cause: cause.to_string() }
    }
}

pub fn entries(table: &dyn TableLike) -> impl Iterator<Item = (&str, &Item, Span)> {
    table.iter().map(|(name, item)| (name, item, table.key(name).and_then(|key| key.span())))
}

pub fn read_text(path: &Path) -> io::Result<String> {
    Ok(files::text(&files::read(path, LIMIT)?).into_owned())
}

/// The text that saving to `path` starts from, and what `parse` makes of it. That is the file `original`, or nothing
/// if it is not there. A mistake in it is an error only where saving would write over it.
pub fn template<T>(
    original: &Path,
    path: &Path,
    parse: impl Fn(&str) -> Result<T, StyleError>,
) -> Result<(String, T), StyleError> {
    let parsed = |text: String| parse(&text).map(|parsed| (text, parsed));
    let found = match read_text(original) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return parsed(String::new()),
        text => text.map_err(|cause| StyleError::file(original, cause)).and_then(parsed),
    };
    found.or_else(|error| {
        if original.canonicalize().ok() == path.canonicalize().ok() { Err(error) } else { parsed(String::new()) }
    })
}

/// `text` after `change`, with the line ends that it had.
pub fn edited(text: &str, change: impl FnOnce(&mut Table)) -> Result<String, toml_edit::TomlError> {
    let mut document: DocumentMut = text.parse()?;
    change(document.as_table_mut());
    let updated = document.to_string();
    Ok(if text.contains("\r\n") { updated.replace("\r\n", "\n").replace('\n', "\r\n") } else { updated })
}

pub fn write_text(path: &Path, text: &str) -> Result<(), StyleError> {
    files::write(path, |file| file.write_all(text.as_bytes())).map_err(|cause| StyleError::file(path, cause))
}

/// Sets a value, and keeps the comments above and after it.
pub fn replace(table: &mut dyn TableLike, name: &str, mut value: toml_edit::Value) {
    match table.get_mut(name).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => _ = table.insert(name, Item::Value(value)),
    }
}

/// Lets a table be written where its parent lists it.
pub fn forget_position(item: &mut Item) {
    if let Some(table) = item.as_table_mut() {
        table.set_position(None);
        table.iter_mut().for_each(|(_, child)| forget_position(child));
    }
}

/// Finds a file from the `file` that names it, on whichever system that was written.
pub fn beside(file: &Path, name: &str) -> PathBuf {
    file.parent().unwrap_or(Path::new("")).join(name.replace('\\', "/"))
}

/// The way from a `file`'s folder to one that it names, so that the two can move together.
pub fn relative_to(file: &Path, named: &Path) -> String {
    // The folder may have gone missing with what was in it.
    let resolve = |path: &Path| {
        let path = std::path::absolute(path).ok()?;
        let folder = path.parent()?;
        folder.ancestors().find_map(|above| Some(above.canonicalize().ok()?.join(folder.strip_prefix(above).ok()?)))
    };
    let relative = || {
        let (from, to) = (resolve(file)?, resolve(named)?);
        let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
        let up = from.components().skip(shared).map(|_| Component::ParentDir);
        let folder: PathBuf = if shared > 1 { up.chain(to.components().skip(shared)).collect() } else { to };
        Some(folder.join(std::path::absolute(named).ok()?.components().next_back()?))
    };
    relative().unwrap_or_else(|| named.into()).to_string_lossy().replace('\\', "/")
}
