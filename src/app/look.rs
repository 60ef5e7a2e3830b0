//! A document's style, loaded for editing.

use super::Result;
use crate::{
    document::{Document, StyleChoice},
    files::Gate,
    style::Style,
    ui::{EditedStyle, Origin},
};

/// The style of a document, that style as its origin holds it, and what of it could not be had.
#[derive(Clone)]
pub struct Look {
    pub edited: EditedStyle,
    pub saved: Style,
    pub lacks: Vec<String>,
}

impl Look {
    /// A mistake on the command line is an error. A scene file opens all the same, so that it can be mended.
    pub fn load(document: &Document, gate: &Gate) -> Result<Self> {
        if document.file.is_none() {
            document.style.load(gate)?;
        }
        let (StyleChoice { name, set, ramp }, mut lacks) = (document.style.clone(), Vec::new());
        let saved = Style::load(&name).inspect_err(|error| lacks.push(error.to_string())).unwrap_or_default();
        let origin = Style::built_in(&name).map_or(Origin::File(name.into()), |style| Origin::BuiltIn(style.base()));
        let (mut style, has_file) = (saved.clone(), lacks.is_empty());
        // Without the file there is no telling which of them change nothing.
        let is_unmet = |assignment: &String| {
            style.set(assignment).map_err(|error| lacks.push(error.to_string())).is_err() || !has_file
        };
        let unmet = set.into_iter().filter(is_unmet).collect();
        Ok(Self { edited: EditedStyle { style, origin, ramp, unmet }, saved, lacks })
    }
}
