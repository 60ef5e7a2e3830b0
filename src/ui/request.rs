//! What the panels ask of the app.

use crate::{
    film::Format,
    style::{Setting, Value},
};
use std::{ops::Range, path::PathBuf};

/// What a file is being chosen for.
#[derive(Clone, Debug)]
pub enum Purpose {
    /// A scene, model, style, ramp, pose or animation, as its name tells.
    Open,
    /// A model, to stand on stage with the others.
    Add,
    Background,
    /// The clips of a file, for the selected model, even if the file has meshes too.
    Motion,
    /// The picture of a setting, for the materials that match a pattern or for all.
    Picture(Option<String>, &'static Setting),
    SaveScene,
    SaveStyle,
    SaveRamp,
    SavePose,
    /// The sound of a video.
    Sound,
    /// An output, which has the frames with these numbers.
    Export(Format, Range<u32>),
}

#[derive(Clone, Debug)]
pub enum Request {
    Browse(Purpose),
    Chosen(Purpose, PathBuf),
    /// Starts a new scene, with the built-in character.
    NewScene,
    ReopenLast,
    /// The three answers to the offer of unsaved work.
    Recover,
    PutOffRecovery,
    DiscardRecovery,
    /// A built-in style.
    ChooseStyle(&'static str),
    /// Another ramp for the whole style.
    ChooseRamp(&'static Setting, Value),
    /// Whether to go on with what would have discarded unsaved work.
    Answer(bool),
    /// An error from another thread.
    Complain(String),
    /// Reads the cast's files again.
    ReloadModels,
    ReloadScene,
    ReloadStyle,
    ReloadShaders,
    Screenshot,
    RecordBenchmark,
    CopyCommandLine,
    Quit,
    /// Ends the app without a question, and leaves unsaved work to be recovered.
    Interrupt,
}
