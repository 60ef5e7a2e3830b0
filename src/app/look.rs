//! A document's style, loaded for editing.

use super::Result;
use crate::{
    document::{Document, Error, StyleChoice},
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
    pub fn load(document: &Document, gate: &Gate) -> Result<Self> {
        let (StyleChoice { name, set, ramp }, mut lacks) = (document.style.clone(), Vec::new());
        let saved = or_lacking(document.style.open(gate), document, &mut lacks)?;
        let origin = Style::built_in(&name).map_or(Origin::File(name.into()), |style| Origin::BuiltIn(style.base()));
        let (mut style, mut unmet) = (saved.clone().unwrap_or_default(), Vec::new());
        for assignment in set {
            let met = or_lacking(StyleChoice::change(&mut style, &assignment, gate), document, &mut lacks)?;
            // Without the file there is no telling which of them change nothing.
            unmet.extend((met.is_none() || saved.is_none()).then_some(assignment));
        }
        Ok(Self { edited: EditedStyle { style, origin, ramp, unmet }, saved: saved.unwrap_or_default(), lacks })
    }
}

/// A mistake on the command line is an error. A scene file opens all the same, so that it can be mended.
pub fn or_lacking<T>(part: Result<T, Error>, document: &Document, lacks: &mut Vec<String>) -> Result<Option<T>> {
    match part {
        Err(error) if document.file.is_none() => Err(error.into()),
        part => Ok(part.map_err(|error| lacks.push(error.to_string())).ok()),
    }
}
