//! What is to be written, and whether it can be.

use super::error::{Error, Result};
use crate::{document::Export, files::Gate};
use std::{
    ops::Range,
    path::{Path, PathBuf},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Still,
    Numbered,
    Apng,
    Gif,
    Mp4,
    WebM,
}

impl Format {
    /// The format that the file's name asks for. `moves` says that something else has asked for motion.
    pub fn of(path: &Path, moves: bool) -> Result<Self> {
        let marked = path.file_name().is_some_and(|name| name.to_string_lossy().contains("##"));
        Ok(match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("gif") => Self::Gif,
            Some("apng") => Self::Apng,
            Some("mp4") => Self::Mp4,
            Some("webm") => Self::WebM,
            _ if Gate::is_stream(path) => [Self::Still, Self::Apng][usize::from(moves)],
            Some("png") | None => [Self::Still, Self::Numbered][usize::from(moves || marked)],
            Some(other) => {
                let known = "pictures are written as .png, .apng, .gif, .mp4 or .webm";
                return Err(Error::Unsuited(format!("{known}, not as .{other}")));
            }
        })
    }

    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Still | Self::Numbered => &["png"],
            Self::Apng => &["apng"],
            Self::Gif => &["gif"],
            Self::Mp4 => &["mp4"],
            Self::WebM => &["webm"],
        }
    }

    pub fn has_sound(self) -> bool {
        matches!(self, Self::Mp4 | Self::WebM)
    }

    pub fn has_alpha(self) -> bool {
        self != Self::Mp4
    }

    /// A GIF's delays are in hundredths of a second, and players stretch a delay of one.
    pub fn most_fps(self) -> u16 {
        if self == Self::Gif { 50 } else { 1000 }
    }

    /// The size that pictures of `size` have in the file. H.264 takes only even sides.
    pub fn padded(self, size: [u32; 2]) -> [u32; 2] {
        size.map(|side| if self == Self::Mp4 { side.next_multiple_of(2) } else { side })
    }
}

/// A file to write, and how.
#[derive(Clone, Debug)]
pub struct Output {
    pub path: PathBuf,
    pub format: Format,
    /// Each picture is the mean of this by this many.
    pub supersample: u32,
    pub fps: u16,
    /// The length of the whole run. By default it is the scene's own.
    pub frames: Option<u32>,
    /// The part of that which is written.
    pub range: Option<Range<u32>>,
    /// Whether a range that ends after the run is a mistake. A document's may have been set for a longer clip, or
    /// rounded at another rate, and ends with the run.
    pub is_range_strict: bool,
    /// Whether the camera goes once around in the whole run.
    pub turntable: bool,
    /// It starts at the scene's time 0.
    pub sound: Option<PathBuf>,
}

impl Output {
    /// Takes those of a document's settings that the format has a use for.
    pub fn of(export: &Export, path: PathBuf, format: Format) -> Self {
        let &Export { supersample, fps, frames, range, ref sound } = export;
        let range = range.map(|[first, last]| first..last.saturating_add(1));
        let sound = sound.clone().filter(|_| format.has_sound());
        Self { path, format, supersample, fps, frames, range, is_range_strict: false, turntable: false, sound }
    }

    /// Whether the format can do what is asked of it.
    pub fn check(&self, is_transparent: bool) -> Result<()> {
        let unsuited = |why: &str| Err(Error::Unsuited(why.into()));
        if self.fps > self.format.most_fps() {
            return unsuited("a GIF plays at 50 frames a second at most");
        } else if is_transparent && !self.format.has_alpha() {
            return unsuited("an MP4 cannot be transparent: make it a WebM, or give the background a colour");
        } else if self.sound.is_some() && !self.format.has_sound() {
            return unsuited("only an .mp4 or a .webm can have sound");
        }
        Ok(())
    }

    /// Refuses all that can be known to fail before the scene has been loaded.
    pub fn admit(&self, gate: &Gate, is_transparent: bool) -> Result<()> {
        self.check(is_transparent)?;
        if let Some(sound) = &self.sound {
            // A pipe could block for ever.
            let is_file = sound.metadata().map_err(|cause| Error::File(sound.clone(), cause))?.is_file();
            if !is_file {
                return Err(Error::File(sound.clone(), std::io::Error::other("it is not a regular file")));
            }
            gate.protect([sound])?;
        }
        // The names of numbered frames depend on the scene's length.
        if self.format != Format::Numbered {
            gate.admit(&self.path, self.format.extensions())?;
        }
        Ok(())
    }

    /// Makes the frames' folder, and shows the gate all that they would replace, before the first is drawn.
    pub(super) fn admit_numbered(&self, gate: &Gate, numbers: Range<u32>) -> Result<()> {
        if let Some(folder) = self.path.parent() {
            std::fs::create_dir_all(folder).map_err(|cause| Error::File(folder.into(), cause))?;
        }
        let mut names = numbers.map(|number| numbered(&self.path, number));
        // The first stands for all that are new.
        let mut telling = names.next().into_iter().chain(names.filter(|name| name.symlink_metadata().is_ok()));
        Ok(telling.try_for_each(|name| gate.admit(&name, &["png"]))?)
    }
}

/// The frames that a film of this length has.
pub fn frames_in(seconds: f32, fps: u16) -> u32 {
    (seconds * f32::from(fps)).round().clamp(1.0, 1e6) as u32
}

/// The same settings at another frame rate. The length and the range keep their seconds.
pub fn at_rate(export: &Export, fps: u16) -> Export {
    let same_time = |frame: u32| (f64::from(frame) * f64::from(fps) / f64::from(export.fps)).round() as u32;
    let frames = export.frames.map(|frames| same_time(frames).clamp(1, 1_000_000));
    let range = export.range.map(|[first, last]| {
        let last = same_time(last.saturating_add(1)).max(1) - 1;
        [same_time(first).min(last), last]
    });
    Export { fps, frames, range, ..export.clone() }
}

/// The frame's number goes in place of the last run of `##`, or else before the extension.
pub fn numbered(path: &Path, number: u32) -> PathBuf {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = match name.rfind("##") {
        Some(at) => {
            let (before, after) = (name[..at].trim_end_matches('#'), &name[at + 2..]);
            format!("{before}{number:0width$}{after}.png", width = at + 2 - before.len())
        }
        None => format!("{name}-{number:04}.png"),
    };
    path.with_file_name(name)
}
