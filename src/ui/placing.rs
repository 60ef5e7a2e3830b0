//! Selecting an actor, and the gizmo that places it.

use super::{Lens, Session, View, gizmo::Tool, selection::Selection, theme, widgets};
use crate::{model::Transform, scene::Place};
use glam::{Quat, Vec2, Vec3, vec2};
use imgui::{StyleColor, Ui, WindowFlags};

const TOOLS: [(Tool, &str, &str); 3] = [
    (Tool::Move, "Move", "W"),
    (Tool::Turn, "Turn", "E. Hold Ctrl for steps of 15°."),
    (Tool::Scale, "Scale", "R. Hold Ctrl for steps of a tenth."),
];

impl Session {
    /// Makes a member the one that the panels edit, and gives it the gizmo.
    pub fn select(&mut self, member: usize) {
        (self.selected, self.selection.is_shown) = (member, true);
    }

    pub(super) fn use_tool(&mut self, tool: Tool) {
        (self.selection.tool, self.selection.is_shown) = (tool, true);
    }

    /// Takes the renderer's answer to a click: a member, its material and the point, or nothing.
    pub fn picked(&mut self, hit: Option<(usize, usize, Vec3)>) {
        self.selection.is_shown = false;
        let Some((member, material, point)) = hit else { return };
        // The answer is two frames old.
        let Some(found) = self.cast.members.get(member).and_then(|member| member.model.materials.get(material)) else {
            return;
        };
        let name = found.name.clone();
        self.select(member);
        self.choose_material(name, Some(point));
    }

    /// Starts editing the override with this pattern, and shows what it holds for.
    pub(super) fn choose_material(&mut self, pattern: String, point: Option<Vec3>) {
        self.selection.start_highlight(self.selected, self.matching(&pattern), point);
        self.selection.material = Some(pattern);
    }

    /// Where the selected actor stands: in the world, or on the bone that carries it.
    pub(super) fn place(&self) -> Place {
        self.stage.place(self.selected)
    }

    pub(super) fn set_place(&mut self, place: Place) {
        self.cast.set_place(self.selected, place, &self.stage, &mut self.crowd);
        // The camera must not chase what is being dragged.
        self.framing = false;
    }
}

/// Call it right after the view's button. It says whether the pointer is the gizmo's.
pub fn handles(ui: &Ui, lens: Lens, session: &mut Session) -> bool {
    if !session.is_staged() || session.stage.instance(session.selected, session.time).is_none() {
        return false;
    }
    let carrier = session.stage.carrier(session.selected, session.time);
    let Place { position, rotation, scale } = carrier * session.place();
    let Selection { gizmo, tool, lift, is_shown, .. } = &mut session.selection;
    if !gizmo.is_held() {
        *lift = Vec3::Y * height_in_view(lens, position);
        *is_shown &= !ui.is_key_pressed_no_repeat(imgui::Key::Escape);
    }
    let place = Transform { translation: position + *lift, rotation, scale: Vec3::splat(scale) };
    // An actor slides over the floor, and a prop along itself.
    let is_own = *tool != Tool::Move || session.cast.members[session.selected].actor.attach.is_some();
    if let Some(new) = gizmo.draw(ui, lens, *tool, place, if is_own { rotation } else { Quat::IDENTITY }) {
        let moved = Place {
            position: position + (new.translation - place.translation),
            rotation: new.rotation,
            scale: new.scale.x,
        };
        session.set_place(carrier.inverse() * moved);
    }
    session.selection.gizmo.has_pointer()
}

/// How far above `origin` a gizmo can be reached, as a close-up leaves an actor's feet below the picture.
fn height_in_view(lens: Lens, origin: Vec3) -> f32 {
    let low = lens.view.corner.y + lens.view.size.y - 24.0;
    let raised = || {
        let below = lens.project(origin).filter(|at| at.y > low)?;
        let facing = lens.sight(origin).with_y(0.0).try_normalize()?;
        Some(lens.on_plane(vec2(below.x, low - 110.0), origin, facing)?.y - origin.y)
    };
    raised().unwrap_or(0.0)
}

/// The gizmo's tools, in the bottom left corner, above the timeline.
pub fn toolbar(ui: &Ui, view: View, session: &mut Session) {
    let _padding = ui.push_style_var(imgui::StyleVar::WindowPadding([6.0; 2]));
    let bar = widgets::fixed_window(ui, "tools", view.corner + vec2(10.0, view.size.y - 56.0), Vec2::Y);
    bar.flags(widgets::FIXED | WindowFlags::ALWAYS_AUTO_RESIZE).build(|| {
        for (tool, label, help) in TOOLS {
            let _lit = (tool == session.selection.tool).then(|| ui.push_style_color(StyleColor::Button, theme::FILL));
            if ui.button_with_size(label, [56.0, 0.0]) {
                session.selection.tool = tool;
            }
            widgets::tooltip(ui, help);
            ui.same_line_with_spacing(0.0, 4.0);
        }
    });
}
