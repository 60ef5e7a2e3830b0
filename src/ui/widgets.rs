//! The few widgets that all panels are made of.

use super::theme::{self, Color};
use crate::document::flag_value;
use glam::{Vec2, vec2};
use imgui::{Condition, ItemHoveredFlags, SliderFlags, StyleColor, Ui, WindowFlags};
use std::{borrow::Cow, path::Path};

const LABEL_WIDTH: f32 = 130.0;
const RESET_WIDTH: f32 = 18.0;

pub const FIXED: WindowFlags = WindowFlags::NO_TITLE_BAR
    .union(WindowFlags::NO_RESIZE)
    .union(WindowFlags::NO_MOVE)
    .union(WindowFlags::NO_FOCUS_ON_APPEARING);

/// The part of the window that shows the picture, in points.
#[derive(Clone, Copy)]
pub struct View {
    pub corner: Vec2,
    pub size: Vec2,
}

/// A window without a frame, whose `pivot` (0 to 1 across it) lies at `position`.
pub fn fixed_window<'ui>(
    ui: &'ui Ui,
    name: &'ui str,
    position: Vec2,
    pivot: Vec2,
) -> imgui::Window<'ui, 'ui, &'ui str> {
    ui.window(name).position(position.to_array(), Condition::Always).position_pivot(pivot.to_array()).flags(FIXED)
}

/// A dialog in the middle of the window, which takes all input. `contents` says whether it stays open.
pub fn modal(ui: &Ui, title: &str, contents: impl FnOnce() -> bool) -> bool {
    ui.open_popup(title);
    let flags = WindowFlags::ALWAYS_AUTO_RESIZE | WindowFlags::NO_MOVE;
    let stays = ui.modal_popup_config(title).flags(flags).build(|| {
        let stays = contents() && !ui.is_key_pressed(imgui::Key::Escape);
        if !stays {
            ui.close_current_popup();
        }
        stays
    });
    stays.unwrap_or(true)
}

/// Explains the last item, once the pointer has rested on it.
pub fn tooltip(ui: &Ui, text: &str) {
    let flags = ItemHoveredFlags::DELAY_NORMAL | ItemHoveredFlags::ALLOW_WHEN_DISABLED;
    if !text.is_empty() && !ui.is_any_mouse_down() && ui.is_item_hovered_with_flags(flags) {
        ui.tooltip(|| {
            let _wrap = ui.push_text_wrap_pos_with_pos(320.0);
            ui.text(text);
        });
    }
}

pub fn paragraph(ui: &Ui, color: Color, text: &str) {
    let _color = ui.push_style_color(StyleColor::Text, color);
    ui.text_wrapped(text);
}

pub fn hint(ui: &Ui, text: &str) {
    paragraph(ui, theme::FAINT, text);
}

/// `text`, ending at `right` in the window, on the same line.
pub fn right_aligned(ui: &Ui, right: f32, text: &str) {
    ui.same_line_with_pos(right - ui.calc_text_size(text)[0]);
    ui.text(text);
}

/// A label, and `widget` in the rest of the line but for the place of a [`reset`] button.
pub fn row<R>(ui: &Ui, label: &str, help: &str, widget: impl FnOnce() -> R) -> R {
    let _id = ui.push_id(label);
    let (start, right) = (Vec2::from(ui.cursor_screen_pos()), ui.window_content_region_min()[0] + LABEL_WIDTH);
    let end = vec2(ui.window_pos()[0] + right - 4.0, start.y + ui.frame_height());
    let result = ui.group(|| {
        let list = ui.get_window_draw_list();
        list.with_clip_rect_intersect(start.to_array(), end.to_array(), || {
            list.add_text([start.x, start.y + 3.0], theme::TEXT, label);
        });
        drop(list);
        ui.dummy([end.x - start.x, end.y - start.y]);
        ui.same_line_with_spacing(0.0, 4.0);
        ui.set_next_item_width(field_width(ui));
        widget()
    });
    tooltip(ui, if help.is_empty() && label.len() > 16 { label } else { help });
    result
}

/// The width that is left for a row's widget.
pub fn field_width(ui: &Ui) -> f32 {
    (ui.content_region_avail()[0] - RESET_WIDTH).max(1.0)
}

/// Ends the last [`row`] with a turning arrow, if there is something to reset. True when it is clicked.
pub fn reset(ui: &Ui, id: &str, changed: bool) -> bool {
    if !changed {
        return false;
    }
    let _id = ui.push_id(id);
    ui.same_line_with_pos(ui.window_content_region_max()[0] - RESET_WIDTH + 2.0);
    let clicked = ui.invisible_button("reset", [RESET_WIDTH - 2.0, ui.frame_height()]);
    let center = Vec2::from(ui.item_rect_min()).midpoint(ui.item_rect_max().into()) + Vec2::X;
    let color = if ui.is_item_hovered() { theme::TEXT } else { theme::ACCENT };
    let arc = (0..=12).map(|step| (center + 5.0 * Vec2::from_angle(-2.3 + 0.4 * step as f32)).to_array());
    let [a, b, c] = [vec2(-6.5, -6.5), vec2(-1.0, -1.5), vec2(-6.5, -1.0)].map(|corner| (center + corner).to_array());
    let list = ui.get_window_draw_list();
    list.add_polyline(arc.collect(), color).thickness(1.5).build();
    list.add_triangle(a, b, c, color).filled(true).build();
    tooltip(ui, "Reset");
    clicked
}

/// A slider that fills up to its value. Ctrl+click types a number, which may lie outside `range`.
pub fn slider(ui: &Ui, value: &mut f32, [least, greatest]: [f32; 2], format: &str) -> bool {
    let share = (*value - least) / (greatest - least);
    let changed =
        filled(ui, share, || ui.slider_config("##slider", least, greatest).display_format(format).build(value));
    changed && value.is_finite()
}

/// A slider whose value never leaves `range`.
pub fn bounded_slider(ui: &Ui, value: &mut f32, range: [f32; 2], format: &str) -> bool {
    let mut edited = *value;
    let changed = slider(ui, &mut edited, range, format);
    if changed {
        *value = edited.clamp(range[0], range[1]);
    }
    changed
}

/// A slider on which each doubling takes the same length.
pub fn count_slider(ui: &Ui, value: &mut u32, [least, greatest]: [u32; 2]) -> bool {
    let share = (*value as f32 / least as f32).ln() / (greatest as f32 / least as f32).ln();
    filled(ui, share, || ui.slider_config("##count", least, greatest).flags(SliderFlags::LOGARITHMIC).build(value))
}

/// Puts a bar under `slider` in place of its frame and its handle, which would hide the number.
fn filled(ui: &Ui, share: f32, slider: impl FnOnce() -> bool) -> bool {
    use StyleColor::{FrameBg, FrameBgActive, FrameBgHovered, SliderGrab, SliderGrabActive};
    let (corner, width) = (Vec2::from(ui.cursor_screen_pos()), ui.calc_item_width());
    let alpha = ui.clone_style().alpha;
    for (share, [r, g, b, _]) in [(1.0, theme::FIELD), (share.clamp(0.0, 1.0), theme::FILL)] {
        let end = corner + vec2(8.0 + (width - 8.0) * share, ui.frame_height());
        let list = ui.get_window_draw_list();
        list.add_rect(corner.to_array(), end.to_array(), [r, g, b, alpha]).filled(true).rounding(5.0).build();
    }
    let glow =
        [(FrameBg, 0.0), (FrameBgHovered, 0.07), (FrameBgActive, 0.1), (SliderGrab, 0.0), (SliderGrabActive, 0.0)];
    let _colors = glow.map(|(slot, alpha)| ui.push_style_color(slot, theme::color(0xffffff, alpha)));
    slider()
}

/// A drop-down list that shows `current`, and gives the value of the entry that is picked.
pub fn pick<T, L: AsRef<str>>(ui: &Ui, current: &str, entries: impl IntoIterator<Item = (L, T)>) -> Option<T> {
    let _list = ui.begin_combo_with_flags("##pick", plain(current), imgui::ComboBoxFlags::HEIGHT_LARGE)?;
    let mut picked = None;
    for (index, (label, value)) in entries.into_iter().enumerate() {
        let (_id, is_current) = (ui.push_id_usize(index), label.as_ref() == current);
        let _color = is_current.then(|| ui.push_style_color(StyleColor::Text, theme::ACCENT));
        if ui.selectable(plain(label.as_ref())) {
            picked = Some(value);
        }
        if is_current {
            ui.set_item_default_focus();
        }
    }
    picked
}

/// A long drop-down list, with a field in which `typed` narrows it.
pub fn search<T>(ui: &Ui, current: &str, typed: &mut String, entries: impl FnOnce() -> Vec<(String, T)>) -> Option<T> {
    let _list = ui.begin_combo_with_flags("##search", plain(current), imgui::ComboBoxFlags::HEIGHT_LARGE)?;
    if ui.is_window_appearing() {
        typed.clear();
        ui.set_keyboard_focus_here();
    }
    ui.set_next_item_width(220.0);
    let takes_first = ui.input_text("##typed", typed).hint("Search").enter_returns_true(true).build();
    let wanted = typed.trim().to_lowercase();
    let found = entries().into_iter().filter(|(label, _)| label.to_lowercase().contains(&wanted));
    let mut picked = None;
    for (index, (label, value)) in found.enumerate() {
        let _id = ui.push_id_usize(index);
        if ui.selectable(plain(&label)) || takes_first && index == 0 {
            picked = Some(value);
            ui.close_current_popup();
        }
    }
    picked
}

/// A row that picks one of `values`, by the names that the command line has for them.
pub fn choice<T: clap::ValueEnum>(ui: &Ui, label: &str, help: &str, value: &mut T, values: &[T]) {
    let entries = values.iter().map(|value| (flag_value(value), value));
    if let Some(picked) = row(ui, label, help, || pick(ui, &flag_value(value), entries)) {
        *value = picked.clone();
    }
}

/// Buttons that share a line equally; gives the index of the one that is clicked.
pub fn buttons(ui: &Ui, labels_and_help: &[(&str, &str)]) -> Option<usize> {
    lit_buttons(ui, labels_and_help, None)
}

fn lit_buttons(ui: &Ui, labels_and_help: &[(&str, &str)], lit: Option<usize>) -> Option<usize> {
    let count = labels_and_help.len() as f32;
    let width = (ui.content_region_avail()[0] - 8.0 * (count - 1.0)) / count;
    let mut clicked = None;
    for (index, (label, help)) in labels_and_help.iter().enumerate() {
        if index > 0 {
            ui.same_line();
        }
        let _lit = (lit == Some(index)).then(|| ui.push_style_color(StyleColor::Button, theme::FILL));
        clicked = clicked.or(ui.button_with_size(label, [width, 0.0]).then_some(index));
        tooltip(ui, help);
    }
    clicked
}

/// Such buttons, of which the one with index `current` is lit; gives the index of the one that is lit next.
pub fn tabs(ui: &Ui, labels_and_help: &[(&str, &str)], current: usize) -> usize {
    lit_buttons(ui, labels_and_help, Some(current)).unwrap_or(current)
}

/// How far the pointer is from the line between two points.
pub fn miss(pointer: Vec2, [from, to]: [Vec2; 2]) -> f32 {
    let share = (pointer - from).dot(to - from) / from.distance_squared(to).max(1e-6);
    pointer.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}

/// A few words on a dark plate, which can be read over any picture.
pub fn badge(ui: &Ui, list: &imgui::DrawListMut, center: Vec2, text: &str, color: Color) {
    let half = Vec2::from(ui.calc_text_size(text)) / 2.0;
    let [min, max] = [-1.0, 1.0].map(|side| (center + side * (half + vec2(5.0, 1.0))).to_array());
    list.add_rect(min, max, theme::PANEL).filled(true).rounding(5.0).build();
    list.add_text((center - half).round().to_array(), color, text);
}

/// A name from a user's file as a label, in which imgui would hide all after `##`.
pub fn plain(name: &str) -> Cow<'_, str> {
    if name.contains("##") { name.replace('#', "# ").into() } else { name.into() }
}

pub fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()
}

/// `threshold1` as `Threshold 1`, and `cast_shadows` as `Cast shadows`.
pub fn title(key: &str) -> String {
    let (word, number) = key.split_at(key.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    format!("{}{} {number}", word[..1].to_uppercase(), word[1..].replace('_', " ")).trim_end().into()
}

/// 1234567 as `1,234,567`.
pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}
