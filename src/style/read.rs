//! Reads style files.

use super::{
    FORMAT_VERSION, Gradient, Kind, MATERIALS, Setting, Style, StyleError, Value, did_you_mean,
    toml_file::{Source, Span, beside, entries},
};
use std::path::Path;
use toml_edit::Item;

pub(super) fn parse(text: &str, path: &Path) -> Result<Style, StyleError> {
    let file = Source { text, path };
    let root = &file.parse("style", FORMAT_VERSION)?;
    let mut style = match root.get("base") {
        None => Style::default(),
        Some(base) => Style::built_in(base.as_str().unwrap_or(&text[base.span().unwrap_or_default()]))
            .map_err(|cause| file.error(base.span(), cause))?,
    };
    for (name, item, span) in entries(root) {
        match (name, item.as_table_like()) {
            ("version" | "base", _) => {}
            (MATERIALS, Some(materials)) => {
                for (pattern, item, span) in entries(materials) {
                    let table = item.as_table_like().ok_or_else(|| file.error(span, OVERRIDE_FORM))?;
                    for (name, item, span) in entries(table) {
                        file.apply(&mut style, Some(pattern), name, item, span)?;
                    }
                }
            }
            (MATERIALS, None) => return Err(file.error(span, OVERRIDE_FORM)),
            _ => file.apply(&mut style, None, name, item, span)?,
        }
    }
    Ok(style)
}

const OVERRIDE_FORM: &str = "an override is a table named for its materials, as in [materials.\"hair*\"]";

impl Source<'_> {
    /// Applies a value, or everything in a table.
    fn apply(
        &self,
        style: &mut Style,
        pattern: Option<&str>,
        key: &str,
        item: &Item,
        span: Span,
    ) -> Result<(), StyleError> {
        if let Some(table) = item.as_table_like() {
            return entries(table)
                .try_for_each(|(name, item, span)| self.apply(style, pattern, &format!("{key}.{name}"), item, span));
        }
        let mut put = || {
            let setting = Setting::find(key).map_err(|error| misplaced(key).unwrap_or(error))?;
            let value = item.as_value().map_or_else(|| Value::Text(item.to_string()), Value::from_toml);
            style.put(pattern, setting, locate(setting, value, self.path))
        };
        put().map_err(|cause| self.error(span, cause))
    }
}

/// A better message than the nearest setting, for the mistakes that TOML's tables invite.
fn misplaced(key: &str) -> Option<StyleError> {
    let is_group = |name| Setting::all().iter().any(|setting| setting.group() == name);
    let message = match key.split_once('.') {
        None => {
            let known = ["version", "base"].into_iter().chain(Setting::all().iter().map(Setting::key));
            format!("there is no setting `{key}`{}", did_you_mean(key, known))
        }
        Some((table, rest)) if rest == "version" || (rest == "base" && Setting::find(key).is_err()) => {
            format!("`{rest}` is under [{table}]; move it above the first table")
        }
        Some((table, rest)) if is_group(table) && Setting::find(rest).is_ok() => {
            format!("`{rest}` is under [{table}]; move it above the first table, or under its own")
        }
        Some((_, rest)) if rest.contains('.') => {
            format!("there is no setting `{key}`; {OVERRIDE_FORM}, with quotes around a name that holds a dot")
        }
        Some(_) => return None,
    };
    Some(StyleError::Invalid(message))
}

/// The name of the picture file that a value names, if it names one.
pub(super) fn picture_file<'a>(setting: &Setting, value: &'a Value) -> Option<&'a str> {
    value.text().filter(|name| match setting.kind() {
        Kind::Ramp => !name.is_empty() && Gradient::built_in(name).is_none(),
        Kind::Map => !name.is_empty(),
        _ => false,
    })
}

/// Finds a picture file from the style file that names it, on whichever system that was written.
pub(super) fn locate(setting: &Setting, value: Value, style_file: &Path) -> Value {
    let Some(name) = picture_file(setting, &value) else { return value };
    Value::Text(beside(style_file, name).to_string_lossy().into())
}
