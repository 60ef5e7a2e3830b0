//! Timings that the user has pinned, and how the present ones differ from them.

use super::{stats::Digest, theme, widgets};
use imgui::Ui;

/// The width of the table.
pub const WIDTH: f32 = 300.0;
/// A smaller change is shown without colour, as it may well be noise: a share of the time, and milliseconds.
const NOISE: [f64; 2] = [0.03, 0.005];
const LISTED_FLAGS: usize = 4;

pub struct Baseline {
    medians: Vec<(&'static str, f64)>,
    flags: Vec<String>,
}

impl Baseline {
    /// `flags` are those of the scene that was timed.
    pub fn new(digest: &Digest, flags: Vec<String>) -> Self {
        Self { medians: digest.medians.clone(), flags }
    }

    /// Each row's pinned and present median. Pipelines have different passes, so either can be missing.
    fn rows(&self, present: &[(&'static str, f64)]) -> Vec<(&'static str, [Option<f64>; 2])> {
        let sides = [self.medians.as_slice(), present];
        let find = |side: &[(&str, f64)], name: &str| side.iter().find(|row| row.0 == name).map(|row| row.1);
        let names = self.medians.iter().chain(present.iter().filter(|row| find(&self.medians, row.0).is_none()));
        names.map(|&(name, _)| (name, sides.map(|side| find(side, name)))).collect()
    }

    /// The table, and under it the flags that differ. `label` draws a row's name.
    pub fn draw(&self, ui: &Ui, digest: &Digest, flags: &[String], label: impl Fn(&str)) {
        let cell = |column: f32, color: theme::Color, text: &str| {
            let _color = ui.push_style_color(imgui::StyleColor::Text, color);
            widgets::right_aligned(ui, WIDTH - 12.0 - 60.0 * (2.0 - column), text);
        };
        ui.text_disabled("median ms");
        [(0.0, "pinned"), (1.0, "now"), (2.0, "change")].iter().for_each(|&(at, text)| cell(at, theme::FAINT, text));
        for (name, [pinned, now]) in self.rows(&digest.medians) {
            let text = |ms: Option<f64>| ms.map_or("-".into(), |ms| format!("{ms:.*}", decimals(ms)));
            label(name);
            cell(0.0, theme::FAINT, &text(pinned));
            cell(1.0, theme::TEXT, &text(now));
            if digest.frames > 0 {
                let (color, text) = change(pinned, now);
                cell(2.0, color, &text);
            }
        }
        for (side, own, other) in [("Pinned", &*self.flags, flags), ("Now", flags, &*self.flags)] {
            let mut only = own.iter().filter(|flag| !other.contains(flag)).map(|flag| brief(flag));
            let listed = Vec::from_iter(only.by_ref().take(LISTED_FLAGS));
            if !listed.is_empty() {
                widgets::hint(ui, &format!("{side}: {}{}", listed.join(" "), only.next().map_or("", |_| " …")));
            }
        }
    }
}

fn decimals(ms: f64) -> usize {
    3 - [10.0, 100.0, 1000.0].into_iter().filter(|&limit| ms >= limit).count()
}

/// A camera's numbers say nothing to a reader.
fn brief(flag: &str) -> &str {
    ["--eye", "--target"].into_iter().find(|name| flag.starts_with(name)).unwrap_or(flag)
}

fn change(pinned: Option<f64>, now: Option<f64>) -> (theme::Color, String) {
    match (pinned, now) {
        (Some(pinned), Some(now)) => {
            let color = match now - pinned {
                more if more.abs() <= (NOISE[0] * pinned).max(NOISE[1]) => theme::FAINT,
                more if more > 0.0 => theme::ERROR,
                _ => theme::GOOD,
            };
            // A share of next to nothing means nothing.
            (color, if pinned < NOISE[1] { String::new() } else { format!("{:+.0}%", 100.0 * (now / pinned - 1.0)) })
        }
        (None, _) => (theme::FAINT, "new".into()),
        (_, None) => (theme::FAINT, "gone".into()),
    }
}

#[test]
fn passes_are_matched_by_name() {
    let baseline = Baseline { medians: vec![("GPU", 4.0), ("pose", 1.0), ("toon", 2.0), ("skin", 1.0)], flags: vec![] };
    let rows = baseline.rows(&[("GPU", 3.0), ("cull", 0.5), ("toon", 3.0), ("pose", 1.02)]);
    let found = Vec::from_iter(rows.into_iter().map(|(name, [pinned, now])| (name, change(pinned, now))));
    let expected = [
        ("GPU", (theme::GOOD, "-25%")),
        ("pose", (theme::FAINT, "+2%")),
        ("toon", (theme::ERROR, "+50%")),
        ("skin", (theme::FAINT, "gone")),
        ("cull", (theme::FAINT, "new")),
    ];
    assert_eq!(found, expected.map(|(name, (color, text))| (name, (color, text.to_string()))));
}
