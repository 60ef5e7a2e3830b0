//! Stands in for the Draco decoder, in a build without it.

use super::accessor::Accessor;
use crate::import::error::{Fault, Result};
use serde_json::Value;
use std::convert::Infallible;

pub(super) struct Draco<'a>(&'a Infallible);

impl Draco<'_> {
    pub fn decode(_: &[u8], _: &Value, _: usize) -> Result<Self> {
        Err(Fault::needs_feature("Draco", "draco"))
    }

    pub fn indices(&self) -> Vec<u32> {
        match *self.0 {}
    }

    pub fn attribute(&self, _: &str, _: &Accessor) -> Option<Accessor<'static>> {
        match *self.0 {}
    }
}
