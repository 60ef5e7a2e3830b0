//! The file dialog. It is the app's own, so it needs no desktop portal and looks alike everywhere.

use super::{Purpose, Request, Session, theme, widgets};
use crate::{
    document::Document,
    files::has_extension,
    film::{self, Format},
    import::{MODEL_EXTENSIONS, MOTION_EXTENSIONS, POSE_EXTENSIONS},
};
use imgui::Ui;
use std::path::{Path, PathBuf};

/// How the names of ramps and curvature maps end.
pub const PICTURE_EXTENSIONS: [&str; 6] = ["png", "tga", "bmp", "jpg", "jpeg", "webp"];
/// How the names of styles end.
pub const STYLE_EXTENSIONS: [&str; 2] = ["toml", "fx"];
/// Those that are listed. Any other file that ffmpeg reads can be typed.
const SOUND_EXTENSIONS: [&str; 9] = ["wav", "mp3", "ogg", "opus", "flac", "m4a", "aac", "mp4", "webm"];

fn fits(path: &Path, extensions: &[&str]) -> bool {
    has_extension(path, extensions) || extensions == [Document::EXTENSION] && Document::is_scene_file(path)
}

pub struct Browser {
    purpose: Purpose,
    title: &'static str,
    /// The files that are listed. When saving, there is one, which the name gets.
    extensions: Vec<&'static str>,
    folder: PathBuf,
    /// Whether each is a file, and its path; folders come first.
    entries: Vec<(bool, PathBuf)>,
    /// A name in the folder, or any path.
    typed: String,
    wants_focus: bool,
    problem: Option<String>,
    /// The file that the user has been warned of replacing.
    to_replace: Option<PathBuf>,
}

impl Browser {
    pub fn new(purpose: Purpose, session: &Session, recent: &[PathBuf]) -> Self {
        let openable =
            [&MODEL_EXTENSIONS[..], &STYLE_EXTENSIONS, &PICTURE_EXTENSIONS, &MOTION_EXTENSIONS, &POSE_EXTENSIONS];
        let (title, extensions, typed) = match purpose {
            Purpose::Open => ("Open a scene, model, style, ramp, pose or animation", openable.concat(), String::new()),
            Purpose::Motion => {
                ("Open a motion", [&MOTION_EXTENSIONS[..], &["fbx", "glb", "gltf"]].concat(), String::new())
            }
            Purpose::Add => ("Add a character, a prop or a stage", MODEL_EXTENSIONS.into(), String::new()),
            Purpose::SaveScene => {
                let name = format!("{}.{}", session.name_of_lead(), Document::EXTENSION);
                let own = session.scene_file().map(|path| widgets::file_name(&path).into_owned());
                ("Save the scene", vec![Document::EXTENSION], own.unwrap_or(name))
            }
            Purpose::Picture(..) | Purpose::Background => {
                ("Choose a picture", PICTURE_EXTENSIONS.into(), String::new())
            }
            Purpose::Sound => ("Choose a sound", SOUND_EXTENSIONS.into(), String::new()),
            Purpose::Export(format, _) => ("Export", format.extensions().into(), session.name_of_output(format)),
            Purpose::SaveStyle => ("Save the style", vec!["toml"], "style.toml".into()),
            Purpose::SaveRamp => ("Save the ramp", vec!["png"], "ramp.png".into()),
            Purpose::SavePose => ("Save the pose", vec!["pose"], format!("{}.pose", session.member().model.name)),
        };
        let (folder, entries) = (PathBuf::new(), Vec::new());
        let mut browser = Self {
            purpose,
            title,
            extensions,
            folder,
            entries,
            typed,
            wants_focus: true,
            problem: None,
            to_replace: None,
        };
        let last_used = recent.iter().filter_map(|path| path.parent()).find(|folder| folder.is_dir());
        browser.enter(last_used.unwrap_or(Path::new(".")));
        browser
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.entries.iter().map(|(_, path)| path).chain([&self.folder])
    }

    fn saves(&self) -> bool {
        !matches!(
            self.purpose,
            Purpose::Open
                | Purpose::Add
                | Purpose::Motion
                | Purpose::Picture(..)
                | Purpose::Background
                | Purpose::Sound
        )
    }

    fn enter(&mut self, folder: &Path) {
        match folder.canonicalize().and_then(|folder| Ok((folder.read_dir()?, folder))) {
            Err(error) => self.problem = Some(format!("{}: {error}", folder.display())),
            Ok((listing, folder)) => {
                let paths = listing
                    .flatten()
                    .map(|entry| entry.path())
                    .filter(|path| !widgets::file_name(path).starts_with('.'));
                self.entries = paths.map(|path| (!path.is_dir(), path)).collect();
                self.entries.retain(|(is_file, path)| !is_file || fits(path, &self.extensions));
                self.entries.sort_by_cached_key(|(is_file, path)| (*is_file, widgets::file_name(path).to_lowercase()));
                (self.folder, self.problem, self.to_replace) = (folder, None, None);
            }
        }
    }

    /// Says whether it stays open.
    pub fn draw(&mut self, ui: &Ui, session: &mut Session) -> bool {
        widgets::modal(ui, self.title, || {
            let [width, height] = ui.io().display_size;
            let size = [(width - 60.0).clamp(200.0, 620.0), (height - 220.0).clamp(60.0, 340.0)];
            let _wrap = ui.push_text_wrap_pos_with_pos(size[0]);
            self.places(ui);
            let mut accepted = ui.child_window("files").size(size).border(true).build(|| self.list(ui)) == Some(true);

            if std::mem::take(&mut self.wants_focus) {
                ui.set_keyboard_focus_here();
            }
            ui.set_next_item_width(size[0]);
            ui.input_text("##name", &mut self.typed).hint("A name, or a whole path").auto_select_all(true).build();
            self.to_replace.take_if(|_| ui.is_item_edited());
            accepted |=
                [imgui::Key::Enter, imgui::Key::KeypadEnter].into_iter().any(|key| ui.is_key_pressed_no_repeat(key));

            let replacing =
                self.to_replace.as_ref().map(|path| format!("{} exists. Replace it?", widgets::file_name(path)));
            ui.text_colored(theme::WARNING, replacing.as_ref().or(self.problem.as_ref()).map_or("", String::as_str));
            let verb = if replacing.is_some() {
                "Replace"
            } else if self.saves() {
                "Save"
            } else {
                "Open"
            };
            match widgets::buttons(ui, &[(verb, ""), ("Cancel", "")]) {
                Some(1) => false,
                clicked if accepted || clicked.is_some() => {
                    let chosen = self.accept().map(|path| Request::Chosen(self.purpose.clone(), path));
                    chosen.map(|request| session.requests.push(request)).is_none()
                }
                _ => true,
            }
        })
    }

    fn places(&mut self, ui: &Ui) {
        for (label, place) in [
            ("Up", self.folder.parent().map(PathBuf::from)),
            ("Home", dirs::home_dir()),
            ("Working folder", Some(".".into())),
        ] {
            if ui.button(label)
                && let Some(place) = place
            {
                self.enter(&place);
            }
            ui.same_line();
        }
        ui.align_text_to_frame_padding();
        ui.text_disabled(self.folder.to_string_lossy());
    }

    /// Says whether a file has been double-clicked.
    fn list(&mut self, ui: &Ui) -> bool {
        let mut clicked = None;
        for index in imgui::ListClipper::new(self.entries.len() as i32).begin(ui).iter() {
            let (is_file, path) = &self.entries[index as usize];
            let name = widgets::file_name(path);
            let _id = ui.push_id_int(index);
            let _color = (!is_file).then(|| ui.push_style_color(imgui::StyleColor::Text, theme::ACCENT));
            let label = format!("{}{}", widgets::plain(&name), if *is_file { "" } else { "/" });
            if ui
                .selectable_config(label)
                .selected(name == self.typed)
                .allow_double_click(true)
                .close_popups(false)
                .build()
            {
                clicked = Some((*is_file, path.clone()));
            }
        }
        let twice = ui.is_mouse_double_clicked(imgui::MouseButton::Left);
        match clicked {
            Some((true, file)) => (self.typed, self.to_replace) = (widgets::file_name(&file).into(), None),
            Some((false, folder)) if twice => {
                self.enter(&folder);
                return false;
            }
            Some((false, folder)) if !self.saves() => self.typed = widgets::file_name(&folder).into(),
            _ => return false,
        }
        twice
    }

    /// The chosen file, unless the name is a folder to enter or needs another word from the user.
    fn accept(&mut self) -> Option<PathBuf> {
        self.wants_focus = true;
        let typed = self.typed.trim().trim_matches(['"', '\'']);
        let in_home = typed.strip_prefix("~/").zip(dirs::home_dir()).map(|(rest, home)| home.join(rest));
        let mut path = in_home.unwrap_or_else(|| self.folder.join(typed));
        if path.is_dir() {
            self.enter(&path);
            self.typed.clear();
            return None;
        }
        if self.saves() && !fits(&path, &self.extensions) {
            // `mine.toml` and `mine.scene` both mean `mine.scene.toml`.
            if has_extension(&path, &Vec::from_iter(self.extensions[0].split('.'))) {
                path.set_extension("");
            }
            path.as_mut_os_string().push(format!(".{}", self.extensions[0]));
        }
        let must_exist = if self.saves() { path.parent()? } else { &path };
        if !must_exist.exists() {
            self.problem = Some(format!("{} does not exist.", must_exist.display()));
            return None;
        }
        let replaced = match &self.purpose {
            Purpose::Export(Format::Numbered, numbers) => {
                numbers.clone().map(|number| film::numbered(&path, number)).find(|frame| frame.exists())
            }
            _ => Some(path.clone()).filter(|path| self.saves() && path.exists()),
        };
        let unwarned = replaced.is_some_and(|file| self.to_replace.replace(file.clone()) != Some(file));
        (!unwarned).then_some(path)
    }
}
