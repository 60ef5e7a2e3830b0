//! Posing: the tools, the tree of bones, and the chosen bone's numbers.

use super::{
    Purpose, Request, Session,
    bones::Bones,
    gizmo::{Gizmo, Tool},
    widgets,
};
use crate::model::{Bone, Clip, Controls, Poser, Side, Transform, from_degrees, to_degrees};
use glam::{Vec2, Vec3};
use imgui::Ui;

const TOOLS: [(Tool, (&str, &str)); 3] = [
    (Tool::Turn, ("Turn", "Rings turn the chosen bone. Hold Ctrl for steps of 15°.")),
    (Tool::Move, ("Move", "Arrows move the chosen bone. A hand or a foot takes its limb along.")),
    (Tool::Stretch, ("Scale", "The dot scales the chosen bone evenly, and each knob along one axis.")),
];
/// The section's other rows, with its title. The tree takes the rest of the window's height.
const ROWS_BESIDE_TREE: f32 = 13.0;

#[derive(Default)]
pub struct Panel {
    /// Whether it is unfolded, which puts the bones in the view.
    pub is_open: bool,
    /// Index of the chosen node.
    pub bone: Option<usize>,
    pub bones: Bones,
    pub gizmo: Gizmo,
    pub grab: Option<Grab>,
    /// Where the last click in the view was, and the bone that it chose.
    pub click: Option<(Vec2, usize)>,
    /// In [`TOOLS`].
    tool: usize,
    /// The sliders' degrees, which a rotation alone would not give back past 90.
    angles: Vec3,
}

/// A drag in the view as it began. Each frame's pose is worked out from here, so going back undoes it.
pub struct Grab {
    pub node: usize,
    /// The node's, in the world.
    pub place: Transform,
    pub controls: Controls,
    pub pointer: Vec2,
    pub is_cancelled: bool,
}

impl Session {
    fn edit_pose(&mut self, edit: impl FnOnce(&mut Poser)) {
        let model = self.member().model.clone();
        let mut poser = Poser::new(&model, self.controls());
        edit(&mut poser);
        self.take_pose(poser.controls());
    }

    pub(super) fn take_pose(&mut self, controls: Controls) {
        *self.controls() = controls;
        // Framing anew would pull the bone from under the pointer.
        self.framing = false;
    }

    /// The selected member's clip, and how far into it the view shows it.
    pub(super) fn shown_frame(&self) -> Option<(&Clip, f32)> {
        let clip = &self.member().model.clips[self.member().clip?];
        let shown = self.stage.instance(self.selected, self.time);
        Some((clip, shown.map_or(0.0, |instance| self.stage.clip_time(&instance, self.time))))
    }

    /// Stops the clip, and makes its present frame the pose. A pose file holds no clip, so what is seen is what is saved.
    pub(super) fn hold_frame(&mut self) {
        let Some((clip, time)) = self.shown_frame() else { return };
        let mut poser = Poser::new(&self.member().model, &self.cast.controls[self.selected]);
        poser.take_frame(clip, time);
        self.take_pose(poser.controls());
        self.cast.hold_places(&self.stage);
        self.member_mut().choose(Default::default());
    }

    /// Lets the clip that a member has just started have the bones that it moves, as it would play bent on top of a pose.
    pub fn yield_to_clip(&mut self, index: usize) {
        let (member, controls) = (&self.cast.members[index], &mut self.cast.controls[index]);
        let Some(clip) = member.clip.filter(|_| controls.pose.is_some()) else { return };
        let mut poser = Poser::new(&member.model, controls);
        poser.yield_to(&member.model.clips[clip]);
        if std::mem::replace(controls, poser.controls()) != *controls {
            self.notices.inform("The clip has taken over. Undo (Ctrl+Z) brings your pose back");
        }
    }
}

impl Panel {
    pub fn tool(&self) -> Tool {
        TOOLS[self.tool].0
    }

    /// Lets go of a bone that is another model's, or that a clip moves.
    pub fn follow(&mut self, session: &Session) {
        if self.bones.follow(&session.member().model) || session.member().clip.is_some() {
            (self.bone, self.grab) = (None, None);
        }
    }

    pub fn choose(&mut self, bone: usize, session: &mut Session) {
        session.hold_frame();
        self.bone = Some(bone);
    }

    pub fn draw(&mut self, ui: &Ui, session: &mut Session) {
        self.is_open = true;
        self.follow(session);
        self.tool = widgets::tabs(ui, &TOOLS.map(|(_, words)| words), self.tool);
        let height = (ui.window_size()[1] - ROWS_BESIDE_TREE * ui.frame_height_with_spacing()).max(150.0);
        if let Some(bone) = self.bones.draw(ui, &session.member().model, &session.pose(), self.bone, height) {
            self.choose(bone, session);
        }
        let help = "Closes that hand of the figure, or opens it again. A clip stops at this frame.";
        let mut bones = session.member().model.humanoid.iter().flat_map(|humanoid| humanoid.bones.keys());
        let disabled = ui.begin_disabled(!bones.any(|bone| matches!(bone, Bone::Finger(..))));
        if let Some(side) = widgets::buttons(ui, &[("Left fist", help), ("Right fist", help)]) {
            session.hold_frame();
            session.edit_pose(|poser| poser.toggle_fist(Side::BOTH[side]));
        }
        disabled.end();
        let mirrors = [
            ("Mirror", "Swaps the figure's left and right."),
            ("Left to right", "Poses the figure's right side like its left."),
            ("Right to left", "Poses the figure's left side like its right."),
        ];
        if let Some(button) = widgets::buttons(ui, &mirrors) {
            session.hold_frame();
            session.edit_pose(|poser| match button {
                0 => poser.mirror(),
                side => poser.copy_side(Side::BOTH[side - 1]),
            });
        }
        match widgets::buttons(
            ui,
            &[("Reset all", ""), ("Open…", "A .pose or .vpd file."), ("Save…", "As a .pose file that XPS reads.")],
        ) {
            Some(0) => {
                session.member_mut().choose(Default::default());
                session.controls().pose = Some(Default::default());
            }
            Some(1) => session.requests.push(Request::Browse(Purpose::Open)),
            Some(_) => {
                session.hold_frame();
                session.requests.push(Request::Browse(Purpose::SavePose));
            }
            None => {}
        }
        let end = ui.cursor_pos()[1] + 6.0 * ui.frame_height_with_spacing();
        match self.bone {
            Some(bone) => self.sliders(ui, bone, session),
            None => start(ui, session),
        }
        // The section keeps its height, so that all of it is in view when a bone is chosen.
        ui.dummy([0.0, (end - ui.cursor_pos()[1]).max(0.0)]);
    }

    fn sliders(&mut self, ui: &Ui, bone: usize, session: &mut Session) {
        let before = session.pose().get(&bone).copied().unwrap_or_default();
        let mut offset = before;
        if from_degrees(self.angles) != offset.rotation {
            self.angles = to_degrees(offset.rotation);
        }
        for (axis, label) in ["Turn X", "Turn Y", "Turn Z"].into_iter().enumerate() {
            let mut angle = self.angles[axis].round() + 0.0;
            if widgets::row(ui, label, "", || widgets::bounded_slider(ui, &mut angle, [-180.0, 180.0], "%.0f°")) {
                self.angles[axis] = angle;
                offset.rotation = from_degrees(self.angles);
            }
        }
        // A bone's offset is in its parent's units, which need not be the model's.
        let nodes = &session.member().model.nodes;
        let unit: f32 = session.member().model.lineage(bone).skip(1).map(|node| nodes[node].rest.scale.y).product();
        let speed = session.bounds.size().y / 1000.0 / unit.abs().max(1e-6);
        let step = imgui::Drag::new("##move").speed(speed).range(-1e6, 1e6).display_format("%.3f");
        widgets::row(ui, "Move", "", || step.build_array(ui, offset.translation.as_mut()));
        let factor = imgui::Drag::new("##scale").speed(0.005).range(0.01, 100.0).display_format("%.2f");
        widgets::row(ui, "Scale", "", || factor.build_array(ui, offset.scale.as_mut()));
        if widgets::buttons(ui, &[("Reset this bone", "")]).is_some() {
            offset = Transform::IDENTITY;
        }
        if offset != before {
            session.edit_pose(|poser| poser.set_offset(bone, offset));
        }
    }
}

/// What there is to do while no bone is chosen.
fn start(ui: &Ui, session: &mut Session) {
    let help = "Stops the clip, and makes what it shows the pose. Taking hold of a bone does that too.";
    if session.member().clip.is_some() && widgets::buttons(ui, &[("Start from this frame", help)]).is_some() {
        session.hold_frame();
    }
    if session.member().model.humanoid.is_some() {
        widgets::hint(ui, "Drag a hand, a foot, an elbow, a knee or the hips by its blue dot.");
    }
    widgets::hint(ui, "Click a bone to choose it, and again for the next one in that place.");
}
