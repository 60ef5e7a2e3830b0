//! Keeps public structs open to new fields.

/// A field that callers cannot name the type of, and are not shown. They end a literal with `..`, which a new field
/// then does not break. `#[non_exhaustive]` would forbid literals altogether.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Open;
