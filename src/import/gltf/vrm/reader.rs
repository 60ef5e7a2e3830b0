//! What the readers of VRM's parts share.

use crate::{
    import::{
        error::{Fault, Result},
        gltf::{document::Document, value::Lenient},
        hierarchy::Hierarchy,
    },
    model::Model,
};
use serde_json::Value;
use std::{collections::BTreeMap, fmt::Display};

/// More warnings than this would only bury the first.
const MOST_WARNINGS: usize = 100;

pub(super) struct Reader<'a> {
    pub document: &'a Document,
    pub hierarchy: &'a Hierarchy,
    pub model: &'a mut Model,
}

pub(super) fn named_expressions(json: &Value) -> impl Iterator<Item = (&String, &Value)> {
    json["expressions"]["preset"].members().chain(json["expressions"]["custom"].members())
}

impl Reader<'_> {
    /// The model's index for a node that the file names.
    pub fn node(&self, json: &Value) -> Result<usize> {
        self.hierarchy.node(json.index().ok_or_else(|| Fault("it names no node".into()))?)
    }

    /// What was read, or else a warning.
    pub fn keep<T>(&mut self, what: impl Display, read: Result<T>) -> Option<T> {
        let warnings = &mut self.model.warnings;
        let warn =
            |fault| warnings.extend((warnings.len() < MOST_WARNINGS).then(|| format!("{what} is left out: {fault}")));
        read.map_err(warn).ok()
    }

    pub fn nodes_by_name<'v>(
        &mut self,
        members: impl Iterator<Item = (&'v String, &'v Value)>,
        what: &str,
    ) -> BTreeMap<String, usize> {
        let pair = |(name, json): (&String, &Value)| {
            Some((name.clone(), self.keep(format_args!("{what} {name:?}"), self.node(&json["node"]))?))
        };
        members.filter(|(_, json)| !json.is_null()).filter_map(pair).collect()
    }
}
