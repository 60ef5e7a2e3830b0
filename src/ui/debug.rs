//! Debug views, and the validation layer's messages.

use super::{Session, theme, widgets};
use crate::{
    gpu::Message,
    render::{DebugView, Pipeline},
};
use clap::ValueEnum;
use imgui::Ui;

pub fn draw(ui: &Ui, session: &mut Session) {
    let options = &mut session.options;
    widgets::choice(
        ui,
        "View",
        "Shows something in place of the look.",
        &mut options.debug_view,
        DebugView::value_variants(),
    );
    widgets::row(ui, "Skeleton", "Draws the selected character's bones.", || {
        ui.checkbox("##skeleton", &mut session.shows_skeleton)
    });
    let mut frozen = options.cull_camera.is_some();
    let help = "Keeps culling for the camera as it is now. Orbit to see what was left out.";
    if widgets::row(ui, "Freeze culling", help, || ui.checkbox("##frozen", &mut frozen)) {
        options.cull_camera = frozen.then_some(session.camera);
    }
    if frozen && session.stats.samples.back().is_some_and(|last| last.timing.pipeline != Pipeline::Culled) {
        widgets::paragraph(ui, theme::WARNING, "Only the culled pipeline leaves anything out.");
    }

    match session.machine.validation.as_ref().map(|log| log.messages()) {
        None => widgets::hint(ui, "Start with --validate to see the validation layer's messages here."),
        Some(messages) if messages.is_empty() => widgets::hint(ui, "The validation layer has reported nothing."),
        Some(messages) => messages.iter().enumerate().for_each(|(index, group)| message(ui, index, group)),
    }
}

fn message(ui: &Ui, index: usize, Message { id, error, pass, objects, text, count }: &Message) {
    let color = ui.push_style_color(imgui::StyleColor::Text, if *error { theme::ERROR } else { theme::WARNING });
    let node = ui.tree_node(format!("{count} × {id}###{index}"));
    color.end();
    let place = pass.iter().map(|pass| format!("pass {pass}")).chain(objects.iter().cloned());
    widgets::hint(ui, &place.collect::<Vec<_>>().join(" · "));
    if node.is_some() {
        ui.text_wrapped(text);
    }
}
