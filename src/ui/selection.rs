//! What has been chosen in the view, and the highlight that shows a material.

use super::{
    Lens,
    gizmo::{Gizmo, Tool},
    theme, widgets,
};
use glam::{Vec2, Vec3};
use imgui::Ui;

/// In seconds of frames that were shown.
const FLASH_TIME: f32 = 1.2;
/// What the material's colours are multiplied by, in linear light. No cloth or skin looks like it.
const FLASH_TINT: Vec3 = Vec3::new(2.5, 1.1, 0.05);

#[derive(Default)]
pub struct Selection {
    /// Whether the selected actor has the gizmo, as it does from a click on it to a click on nothing.
    pub is_shown: bool,
    pub tool: Tool,
    /// Where the renderer is to look, in shares of the picture from its top left.
    pub asked: Option<Vec2>,
    /// The pattern whose override is being edited; `None` for the first material's.
    pub material: Option<String>,
    flash: Option<Flash>,
    pub(super) gizmo: Gizmo,
    /// From the actor's origin to its gizmo.
    pub(super) lift: Vec3,
}

/// Materials that show themselves for a moment. Any longer, and their colours could not be judged.
struct Flash {
    member: usize,
    materials: Vec<usize>,
    /// Where their name is shown.
    point: Option<Vec3>,
    age: f32,
}

impl Selection {
    /// The member, the indices of the materials, and the tint that they have now.
    pub fn highlight(&self) -> Option<(usize, &[usize], Vec3)> {
        let Flash { member, materials, age, .. } = self.flash.as_ref()?;
        Some((*member, materials, FLASH_TINT.lerp(Vec3::ONE, (age / FLASH_TIME).powi(4))))
    }

    /// Whether the gizmo is being dragged.
    pub fn is_held(&self) -> bool {
        self.is_shown && self.gizmo.is_held()
    }

    pub(super) fn start_highlight(&mut self, member: usize, materials: Vec<usize>, point: Option<Vec3>) {
        self.flash = Some(Flash { member, materials, point, age: 0.0 });
    }

    pub fn end_highlight(&mut self) {
        self.flash = None;
    }
}

/// Lets the highlight fade, and names what it shows.
pub fn flash(ui: &Ui, lens: Lens, selection: &mut Selection) {
    let Some(flash) = &mut selection.flash else { return };
    // The first frame may have waited for shaders.
    flash.age += ui.io().delta_time.min(FLASH_TIME / 5.0);
    if let (Some(at), Some(name)) = (flash.point.and_then(|point| lens.project(point)), &selection.material) {
        widgets::badge(ui, &ui.get_window_draw_list(), at - Vec2::Y * 20.0, name, theme::WARNING);
    }
    selection.flash.take_if(|flash| flash.age >= FLASH_TIME);
}
