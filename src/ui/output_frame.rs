//! The output frame: the part of the view that has the output's shape. The picture is drawn into it alone, so what
//! it shows is what is exported, also of all that goes by the picture's height.

use super::{Session, View, theme};
use glam::{UVec2, Vec2, vec2};
use imgui::Ui;

/// The room that it leaves at the top left, for its size, and at the bottom right, for the time bar.
const MARGINS: [Vec2; 2] = [vec2(12.0, 28.0), vec2(12.0, 56.0)];
const MATTE: theme::Color = theme::color(0x0f101a, 1.0);

impl Session {
    pub fn size_of_output(&self) -> [u32; 2] {
        self.output_size.unwrap_or([1920, 1080])
    }
}

/// The largest part of `view` that has the shape of `size`, on whole points.
fn within(view: View, size: [u32; 2]) -> View {
    let (room, shape) = ((view.size - MARGINS[0] - MARGINS[1]).max(Vec2::ONE), UVec2::from(size).as_vec2());
    let size = (shape * (room / shape).min_element()).round().max(Vec2::ONE);
    View { corner: (view.corner + MARGINS[0] + (room - size) / 2.0).round(), size }
}

/// Covers the rest of the view, names the size, and gives the frame.
pub fn draw(ui: &Ui, view: View, size @ [width, height]: [u32; 2]) -> View {
    let frame = within(view, size);
    let [[start, end], [min, max]] = [view, frame].map(|area| [area.corner, area.corner + area.size]);
    let list = ui.get_background_draw_list();
    for [from, to] in
        [[start, end.with_y(min.y)], [start.with_y(max.y), end], [start, end.with_x(min.x)], [start.with_x(max.x), end]]
    {
        list.add_rect(from.to_array(), to.to_array(), MATTE).filled(true).build();
    }
    list.add_rect((min - 1.0).to_array(), (max + 1.0).to_array(), theme::FILL).build();
    list.add_text([min.x, min.y - ui.text_line_height() - 4.0], theme::FAINT, format!("{width} × {height}"));
    frame
}

#[test]
fn the_frame_has_the_outputs_shape_and_stays_in_the_view() {
    let mut random = fastrand::Rng::with_seed(20);
    for _ in 0..1000 {
        let view = View { corner: vec2(340.0, 24.0), size: Vec2::from([(); 2].map(|()| random.u32(100..3000) as f32)) };
        let size = [(); 2].map(|()| random.u32(1..=8192));
        let (frame, shape) = (within(view, size), UVec2::from(size).as_vec2());
        assert!(
            frame.corner.cmpge(view.corner).all() && (frame.corner + frame.size).cmple(view.corner + view.size).all()
        );
        assert!(frame.size.abs_diff_eq(shape * frame.size.max_element() / shape.max_element(), 1.01));
    }
}
