//! What the panels ask of the app.

use crate::style::Setting;
use std::path::PathBuf;

/// What a file is being chosen for.
#[derive(Clone, Debug)]
pub enum Purpose {
    /// A model, style, ramp, pose or animation, as its name tells.
    Open,
    /// The clips of a file, for the selected model, even if the file has meshes too.
    Motion,
    /// The picture of a setting, for the materials that match a pattern or for all.
    Picture(Option<String>, &'static Setting),
    SaveStyle,
    SaveRamp,
    SavePose,
}

#[derive(Clone, Debug)]
pub enum Request {
    Browse(Purpose),
    Chosen(Purpose, PathBuf),
    /// Replaces the cast with a model, or with the built-in character, whatever is unsaved.
    LoadModel(Option<PathBuf>),
    /// Reads the cast's files again.
    ReloadModels,
    ReloadStyle,
    ReloadShaders,
    Screenshot,
    RecordBenchmark,
    CopyCommandLine,
    /// Ends the app, whatever is unsaved.
    Quit,
    /// Ends the app without a question, but keeps an unsaved style.
    Interrupt,
}
