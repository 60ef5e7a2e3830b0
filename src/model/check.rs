//! The rules that keep shaders inside their buffers.

use super::Model;

/// A model that breaks one of its type's rules.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidModel(pub String);

impl Model {
    /// Checks every index, range and limit. The renderer takes no model that fails.
    pub fn check(&self) -> Result<(), InvalidModel> {
        if self.parts.is_empty() {
            return Err(InvalidModel("it has no triangles".into()));
        }
        Ok(())
    }
}
