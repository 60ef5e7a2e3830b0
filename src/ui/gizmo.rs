//! Handles in the view that move, turn and scale a transform. It knows nothing of what that places.

use super::{Lens, theme, widgets};
use crate::model::Transform;
use glam::{Quat, Vec2, Vec3};
use imgui::{DrawListMut, Key, MouseButton, Ui};
use std::f32::consts::TAU;

/// In points: the length of an arrow, the radius of a ring, and how near the pointer must be to take either.
const ARM: f32 = 84.0;
const RING: f32 = 64.0;
const REACH: f32 = 9.0;
const RING_STEPS: usize = 48;
/// With Ctrl held, turns and factors go in these steps.
const TURN_STEP: f32 = TAU / 24.0;
const FACTOR_STEP: f32 = 0.1;

pub const AXIS_COLORS: [theme::Color; 3] =
    [theme::color(0xf0504e, 1.0), theme::color(0x3fbf5f, 1.0), theme::color(0x3f7fff, 1.0)];
/// The rim that sets a handle off against any picture.
pub const SHADE: theme::Color = theme::color(0x151622, 0.8);

/// Which handles there are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tool {
    /// Arrows, squares for the planes between them, and a dot that moves across the view.
    #[default]
    Move,
    Turn,
    /// Knobs that all keep the proportions.
    Scale,
    /// A knob for each axis, and a dot that keeps the proportions.
    Stretch,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Handle {
    Arrow(usize),
    /// By its normal.
    Plane(usize),
    Dot,
    Ring(usize),
    Knob(usize),
}

/// A handle as it lies in the window.
struct Shape {
    handle: Handle,
    points: Vec<Vec2>,
    /// Seen edge on, a ring's two halves lie on one line, and the near one is meant.
    is_behind: bool,
}

/// A drag, as it began.
#[derive(Clone, Copy)]
struct Grab {
    handle: Handle,
    tool: Tool,
    start: Transform,
    axes: Quat,
    pointer: Vec2,
    /// The way in which the handle ran under the pointer.
    tangent: Vec2,
}

#[derive(Default)]
pub struct Gizmo {
    grab: Option<Grab>,
    is_hovered: bool,
}

impl Gizmo {
    /// Whether the drag in the view is its own.
    pub fn is_held(&self) -> bool {
        self.grab.is_some()
    }

    /// Whether it is held, or a click would take it.
    pub fn has_pointer(&self) -> bool {
        self.is_held() || self.is_hovered
    }

    /// Draws handles along `axes` at `place`, both in the world, and gives the new place while one is dragged.
    /// Call it while the view's button is the last item, with no draw list held. Escape takes a drag back.
    pub fn draw(&mut self, ui: &Ui, lens: Lens, tool: Tool, place: Transform, axes: Quat) -> Option<Transform> {
        let pointer = Vec2::from(ui.io().mouse_pos);
        let shapes = shapes(lens, tool, place.translation, axes);
        let touched = nearest(&shapes, pointer).filter(|_| ui.is_item_hovered() && !self.is_held());
        self.is_hovered = touched.is_some() && (ui.is_item_clicked() || !ui.is_any_mouse_down());
        if ui.is_item_clicked() {
            self.grab = touched.map(|(handle, tangent)| Grab { handle, tool, start: place, axes, pointer, tangent });
        }
        self.grab.take_if(|_| !ui.is_mouse_down(MouseButton::Left));
        let lit = self.grab.map(|grab| grab.handle).or(touched.filter(|_| self.is_hovered).map(|(handle, _)| handle));
        let list = ui.get_window_draw_list();
        shapes.iter().for_each(|shape| shape.paint(&list, lit == Some(shape.handle)));
        if self.has_pointer() {
            ui.set_mouse_cursor(Some(imgui::MouseCursor::Hand));
        }
        let grab = self.grab.as_mut()?;
        if ui.is_key_pressed(Key::Escape) {
            // It stays held, so that the rest of the drag does not orbit.
            grab.pointer = Vec2::NAN;
        }
        if grab.pointer.is_nan() || grab.pointer == pointer {
            return Some(grab.start).filter(|&start| start != place);
        }
        grab.dragged_to(lens, pointer, ui.io().key_ctrl).filter(Transform::is_sound)
    }
}

fn shapes(lens: Lens, tool: Tool, center: Vec3, axes: Quat) -> Vec<Shape> {
    let (unit, sight) = (lens.point_size(center), lens.sight(center));
    let axis = |index: usize| axes * Vec3::AXES[index % 3];
    let mut shapes = Vec::new();
    let mut add = |handle, offsets: &[Vec3], is_behind| {
        let points = offsets.iter().map(|&offset| lens.project(center + offset * unit)).collect::<Option<_>>();
        shapes.extend(points.map(|points| Shape { handle, points, is_behind }));
    };
    for index in 0..3 {
        let (along, u, v) = (axis(index), axis(index + 1), axis(index + 2));
        let slant = along.dot(sight).abs();
        if tool == Tool::Turn {
            // Each half starts and ends at the silhouette.
            let side = along.cross(sight).normalize_or(u);
            for half in [0, RING_STEPS / 2] {
                let spoke = |step| Quat::from_axis_angle(along, TAU * step as f32 / RING_STEPS as f32) * side * RING;
                let arc = Vec::from_iter((half..=half + RING_STEPS / 2).map(spoke));
                add(Handle::Ring(index), &arc, arc[RING_STEPS / 4].dot(sight) > 0.5 * RING);
            }
            continue;
        }
        // An arrow that points at the eye, or a plane that is seen edge on, would fling what it moves.
        if slant < 0.985 {
            let handle = if tool == Tool::Move { Handle::Arrow(index) } else { Handle::Knob(index) };
            add(handle, &[along * 0.18 * ARM, along * ARM], false);
        }
        if tool == Tool::Move && slant > 0.2 {
            let corners = [[0.25, 0.25], [0.5, 0.25], [0.5, 0.5], [0.25, 0.5], [0.25, 0.25]];
            add(Handle::Plane(index), &corners.map(|[a, b]| (u * a + v * b) * ARM), false);
        }
    }
    if tool != Tool::Turn {
        add(Handle::Dot, &[Vec3::ZERO; 2], false);
    }
    shapes.sort_by_key(|shape| !shape.is_behind);
    shapes
}

/// The handle under the pointer, and the way in which it runs there.
fn nearest(shapes: &[Shape], pointer: Vec2) -> Option<(Handle, Vec2)> {
    let segments = shapes.iter().flat_map(|shape| shape.points.windows(2).map(move |ends| (shape, ends[0], ends[1])));
    let reached = segments.filter_map(|(shape, from, to)| {
        let miss = widgets::miss(pointer, [from, to]);
        let reach = if matches!(shape.handle, Handle::Dot | Handle::Plane(_)) { REACH + 3.0 } else { REACH };
        let rank = miss + if shape.is_behind { REACH } else { 0.0 };
        (miss < reach).then(|| (rank, shape.handle, (to - from).normalize_or(Vec2::new(1.0, -1.0).normalize())))
    });
    reached.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, handle, tangent)| (handle, tangent))
}

impl Shape {
    fn paint(&self, list: &DrawListMut, is_lit: bool) {
        let [r, g, b, _] = match self.handle {
            _ if is_lit => theme::WARNING,
            Handle::Dot => theme::TEXT,
            Handle::Arrow(axis) | Handle::Plane(axis) | Handle::Ring(axis) | Handle::Knob(axis) => AXIS_COLORS[axis],
        };
        let line = |points: &[Vec2], color| list.add_polyline(points.iter().map(Vec2::to_array).collect(), color);
        if self.is_behind {
            return line(&self.points, [r, g, b, 0.45]).thickness(2.0).build();
        }
        let (color, start, tip) = ([r, g, b, 1.0], self.points[0], self.points[1]);
        if self.handle == Handle::Dot {
            list.add_circle(tip.to_array(), 7.5, SHADE).filled(true).build();
            return list.add_circle(tip.to_array(), 6.0, color).filled(true).build();
        }
        line(&self.points, SHADE).thickness(4.5).build();
        line(&self.points, color).thickness(2.5).build();
        let along = (tip - start).normalize_or(Vec2::X);
        let head = |corners: &[[f32; 2]]| Vec::from_iter(corners.iter().map(|&at| tip + along.rotate(at.into())));
        let head = match self.handle {
            Handle::Arrow(_) => head(&[[7.0, 0.0], [-8.0, 6.5], [-8.0, -6.5], [7.0, 0.0]]),
            Handle::Knob(_) => head(&[[5.5, -5.5], [5.5, 5.5], [-5.5, 5.5], [-5.5, -5.5], [5.5, -5.5]]),
            Handle::Plane(_) => return line(&self.points[1..], [r, g, b, 0.4]).filled(true).build(),
            Handle::Ring(_) | Handle::Dot => return,
        };
        line(&head, SHADE).thickness(2.5).build();
        line(&head[1..], color).filled(true).build();
    }
}

impl Grab {
    /// `None` where the pointer has left the plane that it drags in.
    fn dragged_to(&self, lens: Lens, pointer: Vec2, snaps: bool) -> Option<Transform> {
        let Self { start, axes, .. } = *self;
        let (center, travel) = (start.translation, (pointer - self.pointer).dot(self.tangent));
        let sight = lens.sight(center);
        let spokes = |normal| {
            let [from, to] = [self.pointer, pointer].map(|at| lens.on_plane(at, center, normal));
            Some((from? - center, to? - center))
        };
        let shift = |normal| spokes(normal).map(|(from, to)| to - from);
        let moved = |shift: Vec3| Transform { translation: center + shift, ..start };
        let snapped = |value: f32, step: f32| if snaps { (value / step).round() * step } else { value };
        Some(match self.handle {
            Handle::Arrow(axis) => {
                let along = axes * Vec3::AXES[axis];
                moved(shift(sight.reject_from(along).normalize())?.project_onto(along))
            }
            Handle::Plane(axis) => {
                let normal = axes * Vec3::AXES[axis];
                moved(shift(normal)?.reject_from(normal))
            }
            Handle::Dot if self.tool == Tool::Move => moved(shift(lens.axes()[2])?),
            Handle::Ring(axis) => {
                let along = axes * Vec3::AXES[axis];
                // A ring that faces the eye follows the pointer round; one that is seen edge on rolls under it.
                let angle = match spokes(along).filter(|_| along.dot(sight).abs() > 0.5) {
                    Some((from, to)) => from.cross(to).dot(along).atan2(from.dot(to)),
                    None => travel / RING,
                };
                let turn = Quat::from_axis_angle(along, snapped(angle, TURN_STEP));
                Transform { rotation: (turn * start.rotation).normalize(), ..start }
            }
            Handle::Dot | Handle::Knob(_) => {
                let factor = snapped((travel / ARM).exp2(), FACTOR_STEP).max(FACTOR_STEP / 10.0);
                let factors = match (self.tool, self.handle) {
                    (Tool::Stretch, Handle::Knob(axis)) => Vec3::ONE + Vec3::AXES[axis] * (factor - 1.0),
                    _ => Vec3::splat(factor),
                };
                Transform { scale: start.scale * factors, ..start }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{scene::Camera, ui::View};

    fn lens(eye: Vec3) -> Lens {
        let view = View { corner: Vec2::new(340.0, 24.0), size: Vec2::new(900.0, 600.0) };
        Lens { camera: Camera { eye, target: Vec3::ZERO, fov: 30.0 }, roll: 0.0, orthographic: false, view }
    }

    /// Takes what is drawn at `from`, and lets go where `to` is drawn. Both are in points from the origin.
    fn drag(lens: Lens, tool: Tool, from: Vec3, to: Vec3, snaps: bool) -> Transform {
        let [pointer, end] = [from, to].map(|at| lens.project(at * lens.point_size(Vec3::ZERO)).unwrap());
        let (start, axes) = (Transform::IDENTITY, Quat::IDENTITY);
        let (handle, tangent) = nearest(&shapes(lens, tool, Vec3::ZERO, axes), pointer).unwrap();
        Grab { handle, tool, start, axes, pointer, tangent }.dragged_to(lens, end, snaps).unwrap()
    }

    #[test]
    fn what_is_moved_stays_under_the_pointer() {
        let lens = lens(Vec3::new(3.0, 4.0, 5.0));
        let floor = Vec3::new(0.4, 0.0, 0.4);
        for (from, way) in Vec3::AXES.map(|axis| (axis, axis)).into_iter().chain([(floor, Vec3::new(1.0, 0.0, -2.0))]) {
            let moved = drag(lens, Tool::Move, from * ARM, from * ARM + way * 50.0, false).translation;
            assert!(moved.distance(way * 50.0 * lens.point_size(Vec3::ZERO)) < 1e-4, "{moved}");
        }
    }

    #[test]
    fn a_ring_turns_the_way_it_is_dragged_from_the_front_and_edge_on() {
        let lens = lens(Vec3::new(0.0, 0.1, 6.0));
        let diagonal = Vec3::new(1.0, 1.0, 0.0).normalize() * RING;
        let facing = drag(lens, Tool::Turn, diagonal, Vec3::Z.cross(diagonal), false).rotation;
        assert!(facing.abs_diff_eq(Quat::from_rotation_z(TAU / 4.0), 1e-3), "{facing}");
        let near = Quat::from_rotation_y(0.4) * Vec3::Z * RING;
        let edge_on = drag(lens, Tool::Turn, near, near + Vec3::X * RING * 0.5, true).rotation;
        assert!(edge_on.abs_diff_eq(Quat::from_rotation_y(2.0 * TURN_STEP), 1e-4), "{edge_on}");
    }

    #[test]
    fn a_knob_scales_all_axes_or_its_own() {
        let scale = |tool| drag(lens(Vec3::Z * 6.0), tool, Vec3::X * ARM, Vec3::X * 2.0 * ARM, true).scale;
        assert_eq!([Tool::Scale, Tool::Stretch].map(scale), [Vec3::splat(2.0), Vec3::new(2.0, 1.0, 1.0)]);
    }
}
