//! MP4 and WebM, through the user's `ffmpeg`.

use super::{
    error::{Error, Result},
    output::{Format, Output},
    progress::Progress,
};
use crate::{files, system};
use std::{
    ffi::OsString,
    io::{self, Read},
    ops::Range,
    path::Path,
    process::{Child, ChildStdin, Command, ExitStatus, Stdio},
    thread,
    time::Duration,
};

const POLL: Duration = Duration::from_millis(5);
/// Of a failure, the first lines name the cause and the last the consequence.
const LINES_SHOWN: usize = 8;
/// Version 5 says these of a file that it has cut short, as on a full disk, and then ends as if all were well.
const CUT_SHORT: [&str; 2] = ["Error writing trailer", "Error closing file"];

pub struct Video<'a> {
    pub output: &'a Output,
    pub size: [u32; 2],
    pub has_alpha: bool,
    /// The scene's times at its start and end, which are the sound's too.
    pub seconds: Range<f64>,
}

impl Video<'_> {
    /// Has ffmpeg write `file` from the frames that `feed` sends it, as `yuv` lays them out.
    pub fn encode(&self, file: &Path, progress: &Progress, feed: impl FnOnce(ChildStdin) -> Result<()>) -> Result<()> {
        let mut command = self.command(file);
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => Error::NoFfmpeg(how_to_install()),
            _ => Error::Ffmpeg(cause.to_string()),
        })?;
        let (pipe, mut words) = child.stdin.take().zip(child.stderr.take()).expect("both are piped");
        let mut log = Vec::new();
        let (fed, status) = thread::scope(|threads| {
            threads.spawn(|| words.read_to_end(&mut log));
            let status = threads.spawn(|| wait_or_kill(child, progress));
            (feed(pipe), status.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        progress.go_on()?;
        let (status, said) = (status?, files::text(&log));
        let has_failed = !status.success() || CUT_SHORT.iter().any(|words| said.contains(words));
        match fed {
            // A broken pipe only says that ffmpeg has gone.
            Ok(()) | Err(Error::Write(_)) if has_failed => Err(Error::Ffmpeg(complaint(&said, status))),
            Err(Error::Write(_)) => Err(Error::Ffmpeg("it ended before the last frame".into())),
            fed => fed,
        }
    }

    fn command(&self, file: &Path) -> Command {
        let (mut command, [width, height]) = (Command::new("ffmpeg"), self.size);
        let (container, picture_codec, sound_codec) = match self.output.format {
            Format::WebM => ("webm", "libvpx-vp9 -crf 22 -b:v 0 -cpu-used 4 -row-mt 1", "libopus -b:a 160k"),
            _ => ("mp4 -movflags +faststart", "libx264 -crf 16 -preset veryfast", "aac -b:a 192k"),
        };
        let (layout, fps) = (if self.has_alpha { "yuva420p" } else { "yuv420p" }, self.output.fps);
        let input = format!("-f rawvideo -pixel_format {layout} -video_size {width}x{height} -framerate {fps}");
        command.args(format!("-nostdin -loglevel error {input} -i pipe:0").split(' '));
        if let Some(sound) = &self.output.sound {
            // Silence stands in before the sound's start and after its end.
            let early = (-self.seconds.start).max(0.0);
            let (delay, start, end) = (1e3 * early, self.seconds.start + early, self.seconds.end + early);
            let cut = format!("adelay={delay:.3}:all=1,apad,asetpts=N/SR/TB,atrim={start:.6}:{end:.6},asetpts=N/SR/TB");
            command.arg("-i").arg(url(sound));
            let streams = "-map 0:v -map 1:a:0 -map_metadata -1 -map_chapters -1";
            command.args(format!("{streams} -af {cut} -ac 2 -ar 48000 -c:a {sound_codec}").split(' '));
        }
        // Older versions take the tags from the options, and newer ones from the frames.
        let of_frames = "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709";
        let tags = "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc bt709";
        command.args(format!("-vf {of_frames} {tags} -c:v {picture_codec} -f {container}").split(' ')).arg(url(file));
        command
    }
}

/// A bare name could be taken for an option or a protocol.
fn url(path: &Path) -> OsString {
    OsString::from_iter(["file:".as_ref(), path.as_os_str()])
}

/// Killing it also frees a thread that waits for its pipe.
fn wait_or_kill(mut child: Child, progress: &Progress) -> io::Result<ExitStatus> {
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        } else if progress.is_cancelled() {
            child.kill()?;
        }
        thread::sleep(POLL);
    }
}

/// What ffmpeg has said, or else how it ended.
fn complaint(said: &str, status: ExitStatus) -> String {
    let mut lines: Vec<_> = said.trim().lines().collect();
    if lines.len() > LINES_SHOWN {
        lines.splice(LINES_SHOWN / 2..lines.len() - LINES_SHOWN / 2, ["..."]);
    }
    if lines.is_empty() { status.to_string() } else { lines.join("\n") }
}

fn how_to_install() -> &'static str {
    advice(&system::names())
}

fn advice(system: &[String]) -> &'static str {
    let known = system.iter().find_map(|name| match name.as_str() {
        "debian" | "ubuntu" => Some("Install it with: sudo apt install ffmpeg"),
        "fedora" => Some("Install RPM Fusion's, which has H.264, with: sudo dnf install --allowerasing ffmpeg"),
        "arch" => Some("Install it with: sudo pacman -S ffmpeg"),
        "macos" => Some("Install it with: brew install ffmpeg"),
        "windows" => Some("Install it with `winget install Gyan.FFmpeg`, and start inkhull again"),
        _ => None,
    });
    known.unwrap_or("Install your system's package ffmpeg")
}

#[test]
fn the_advice_suits_the_system() {
    let advice = |kind, release| advice(&system::names_in(kind, release));
    assert!(advice("linux", "NAME=\"arch\"\nID=linuxmint\nID_LIKE=\"ubuntu debian\"").contains("apt install"));
    assert!(advice("macos", "").contains("brew") && advice("linux", "ID=nixos").contains("package ffmpeg"));
}
