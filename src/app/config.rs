//! What the app remembers, in the user's configuration folder.

use super::{Error, Result};
use crate::{files, ui::Remembered};
use std::{io, path::PathBuf};
use winit::window::Window;

const FORMAT_VERSION: u32 = 1;
const FILE: &str = "app.json";

#[derive(serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Config {
    format_version: u32,
    /// In points, when not maximised.
    pub window_size: [u32; 2],
    pub maximized: bool,
    pub panels: Remembered,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            format_version: FORMAT_VERSION,
            window_size: [1280, 720],
            maximized: false,
            panels: Remembered::default(),
        }
    }
}

pub fn folder() -> PathBuf {
    dirs::config_dir().unwrap_or_else(std::env::temp_dir).join("inkhull")
}

impl Config {
    /// Nothing here is worth an error: a file that cannot be used gives the defaults.
    pub fn load() -> Self {
        let read = || serde_json::from_str(&files::text(&files::read(&folder().join(FILE), 1 << 20).ok()?)).ok();
        let config: Self = read().unwrap_or_default();
        Self { window_size: config.window_size.map(|side| side.clamp(320, 8192)), ..config }
    }

    pub fn remember(&mut self, window: &Window, panels: Remembered) {
        let size = window.inner_size().to_logical::<u32>(window.scale_factor());
        (self.maximized, self.panels) = (window.is_maximized(), panels);
        if !self.maximized && size.width > 0 {
            self.window_size = size.into();
        }
    }

    /// Leaves the file of a later version alone.
    pub fn save(&self) -> Result<()> {
        if self.format_version > FORMAT_VERSION {
            return Ok(());
        }
        let path = folder().join(FILE);
        std::fs::create_dir_all(folder())
            .and_then(|()| {
                files::write(&path, |file| serde_json::to_writer_pretty(file, self).map_err(io::Error::from))
            })
            .map_err(|cause| Error::File { path, cause })
    }
}

#[test]
fn a_file_of_the_first_release_opens_whole() {
    let old = serde_json::json!({
        "format_version": 1,
        "window_size": [800, 500],
        "maximized": true,
        "panels": { "open_sections": ["Pose", "Ramp editor"], "hide_timings": true, "recent": ["/models/a.glb"] },
    });
    let again = serde_json::to_value(serde_json::from_value::<Config>(old.clone()).unwrap()).unwrap();
    assert_eq!(again, old);
}
