//! Colours, spacing and fonts.

use imgui::{Context, FontConfig, FontGlyphRanges, FontSource, StyleColor};
use std::collections::BTreeSet;

pub type Color = [f32; 4];

pub const fn color(rgb: u32, alpha: f32) -> Color {
    let [_, r, g, b] = rgb.to_be_bytes();
    [r as f32 / 255.0, g as f32 / 255.0, b as f32 / 255.0, alpha]
}

pub const TEXT: Color = color(0xe9eaf4, 1.0);
pub const FAINT: Color = color(0x9ea3c0, 1.0);
pub const ACCENT: Color = color(0x8fa0ff, 1.0);
pub const FILL: Color = color(0x5563b8, 1.0);
pub const WARNING: Color = color(0xffc94f, 1.0);
pub const ERROR: Color = color(0xff8f8a, 1.0);
pub const GOOD: Color = color(0x7fdc9b, 1.0);
pub const PANEL: Color = color(0x1d1f2e, 0.95);
pub const FIELD: Color = color(0x2d3046, 1.0);

/// The line height of text, in points.
const FONT_SIZE: f32 = 18.0;

pub fn apply(style: &mut imgui::Style) {
    use StyleColor::*;
    (style.window_padding, style.frame_padding) = ([12.0, 10.0], [8.0, 3.0]);
    (style.item_spacing, style.item_inner_spacing) = ([8.0, 6.0], [5.0, 4.0]);
    (style.window_rounding, style.popup_rounding, style.child_rounding) = (8.0, 6.0, 5.0);
    (style.frame_rounding, style.grab_rounding, style.grab_min_size) = (5.0, 3.0, 5.0);
    (style.window_border_size, style.scrollbar_size, style.indent_spacing) = (0.0, 11.0, 12.0);
    style.window_min_size = [1.0, 1.0];
    let roles: [(Color, &[StyleColor]); _] = [
        (TEXT, &[Text]),
        (FAINT, &[TextDisabled]),
        (PANEL, &[WindowBg]),
        (color(0x232538, 1.0), &[PopupBg]),
        (color(0x151622, 1.0), &[MenuBarBg, ChildBg, TitleBg, TitleBgActive]),
        (FIELD, &[FrameBg]),
        (color(0x2a2d44, 1.0), &[Header]),
        (color(0x3b4062, 1.0), &[Button, FrameBgHovered, FrameBgActive, Border, Separator, ScrollbarGrab]),
        (color(0x4b5388, 1.0), &[ButtonHovered, HeaderHovered, ScrollbarGrabHovered, TextSelectedBg]),
        (color(0x5c68b4, 1.0), &[ButtonActive, HeaderActive, ScrollbarGrabActive]),
        (ACCENT, &[CheckMark, SliderGrab, SliderGrabActive, NavHighlight]),
        (color(0, 0.0), &[ScrollbarBg]),
        (color(0x0c0d16, 0.55), &[ModalWindowDimBg]),
    ];
    for (color, slots) in roles {
        slots.iter().for_each(|&slot| style[slot] = color);
    }
}

/// The first and last of each run of letters in the built-in font: Latin, Greek, Cyrillic and punctuation.
const LETTERS: &[u32] = &[0x20, 0x52f, 0x1e00, 0x1eff, 0x2010, 0x2027, 0];

pub fn has_letter(letter: char) -> bool {
    letter < ' ' || LETTERS.chunks_exact(2).any(|run| (run[0]..=run[1]).contains(&letter.into()))
}

/// Some letters of another font.
pub struct Borrowed {
    data: Vec<u8>,
    letters: &'static [u32],
}

impl Borrowed {
    pub fn new(data: Vec<u8>, letters: &BTreeSet<char>) -> Self {
        let runs = letters.iter().flat_map(|&letter| [u32::from(letter); 2]).chain([0]);
        // imgui keeps a pointer to the list.
        Self { data, letters: runs.collect::<Vec<_>>().leak() }
    }
}

/// Rasterises the font for a display with `scale` pixels to a point.
pub fn set_fonts(context: &mut Context, scale: f32, borrowed: Option<&Borrowed>) {
    let size_pixels = (FONT_SIZE * scale).round();
    let source = |(data, letters)| {
        let config = FontConfig {
            glyph_ranges: FontGlyphRanges::from_slice(letters),
            oversample_h: if scale < 1.5 { 2 } else { 1 },
            rasterizer_multiply: 1.15,
            ..FontConfig::default()
        };
        FontSource::TtfData { data, size_pixels, config: Some(config) }
    };
    let fonts =
        [(notosans::REGULAR_TTF, LETTERS)].into_iter().chain(borrowed.map(|font| (&font.data[..], font.letters)));
    context.fonts().clear();
    context.fonts().add_font(&fonts.map(source).collect::<Vec<_>>());
    context.io_mut().font_global_scale = FONT_SIZE / size_pixels;
}
