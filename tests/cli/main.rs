//! The program as users run it, and the reports that it writes.

#[path = "../support/gltf.rs"]
mod builder;
#[path = "../support/figure.rs"]
mod figure;
#[path = "../support/mmd.rs"]
mod mmd_writer;
#[path = "../support/xps.rs"]
mod xps;

mod bench;
mod commands;
mod compare;
mod layers;
mod mistakes;
mod mmd;
mod motions;
mod movies;
#[cfg(unix)]
mod outputs;
mod scene_files;
mod scenes;
#[cfg(feature = "app")]
mod shaders;
mod surface;
mod wander;

use glam::Vec3;
use std::{path::PathBuf, process::Command};

/// A folder to run the program in.
struct Desk(tempfile::TempDir);

struct Ran {
    status: Option<i32>,
    out: String,
    err: String,
}

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `line` is split at spaces.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_inkhull"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command
    }

    fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    /// Runs a command that must succeed, and gives its output.
    #[track_caller]
    fn ok(&self, line: &str) -> String {
        let Ran { status, out, err } = self.run(line);
        assert_eq!(status, Some(0), "{line}: {err}");
        out
    }

    /// The same under validation, for a command that uses the GPU.
    #[track_caller]
    fn draw(&self, line: &str) -> String {
        self.ok(&format!("{line} --validate"))
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    /// The vertices of an OBJ file.
    fn points(&self, name: &str) -> Vec<Vec3> {
        let point = |line: &str| Vec3::from_slice(&Vec::from_iter(line.split(' ').map(|word| word.parse().unwrap())));
        self.text(name).lines().filter_map(|line| line.strip_prefix("v ")).map(point).collect()
    }

    fn picture(&self, name: &str) -> image::RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }

    /// A cube from -1 to 1 that rises by 1 in each second of a clip of 2.
    fn with_cube(self, name: &str) -> Self {
        let mut file = builder::Gltf::of(&builder::Shape::cube());
        file.animate(0, "translation", &[0.0, 2.0], &[[0.0; 3], [0.0, 2.0, 0.0]]);
        self.write(name, file.glb());
        self
    }
}

impl Ran {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    /// Ended with status 1 and one message that holds all of `words`.
    #[track_caller]
    fn assert_fails_with(&self, words: &[&str]) {
        assert!(self.status == Some(1) && self.err.lines().count() == 1, "{:?}: {}", self.status, self.err);
        assert!(words.iter().all(|word| self.err.contains(word)), "{}", self.err);
    }
}
