//! Borrows the letters that the built-in font lacks, such as Japanese names', from one of the system's fonts.

use super::{App, Job};
use crate::ui::theme::{self, Borrowed};
use std::collections::BTreeSet;

impl App {
    /// A job that finds letters, if the panels may show some that have not been looked for.
    pub(super) fn font_job(&mut self) -> Option<Job<Self>> {
        let known = self.shell.letters.len();
        let names = self.session.names().chain(self.panels.names()).filter(|name| !name.is_ascii());
        self.shell.letters.extend(names.flat_map(str::chars).filter(|&letter| !theme::has_letter(letter)));
        let letters = (self.shell.letters.len() > known).then(|| self.shell.letters.clone())?;
        Some(Job::new("Looking for a font".into(), move || {
            let font = best_font(&letters);
            Ok(move |app: &mut App| {
                (app.shell.borrowed_font, app.shell.fonts_are_stale) = (font, true);
                Ok(())
            })
        }))
    }
}

/// The font that has outlines for most of `letters`; of equals, the plainest.
fn best_font(letters: &BTreeSet<char>) -> Option<Borrowed> {
    let mut fonts = fontdb::Database::new();
    fonts.load_system_fonts();
    let coverage = |data: &[u8], index| {
        let face = ttf_parser::Face::parse(data, index).ok()?;
        let has_outlines = face.tables().glyf.is_some() || face.tables().cff.is_some();
        let count = letters.iter().filter(|&&letter| face.glyph_index(letter).is_some()).count();
        (has_outlines && count > 0).then_some(count)
    };
    let rank = |face: &fontdb::FaceInfo| {
        let plain = face.weight == fontdb::Weight::NORMAL && face.style == fontdb::Style::Normal;
        Some((fonts.with_face_data(face.id, coverage)??, plain, face.post_script_name.contains("Sans"), face.id))
    };
    // imgui reads only the first font of a collection.
    let (.., id) = fonts.faces().filter(|face| face.index == 0).filter_map(rank).max()?;
    fonts.with_face_data(id, |data, _| Borrowed::new(data.into(), letters))
}
