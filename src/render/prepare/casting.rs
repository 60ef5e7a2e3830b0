//! Which parts would put a whole figure in the dark, if they cast shadows as it does.

use crate::model::{Bounds, Model, Part, Pose, Role, Shell};

/// How a part casts shadows.
#[derive(Clone, Copy, PartialEq)]
pub enum Casting {
    /// Whichever side the light sees, so that a sheet of cloth has a shadow.
    BothSides,
    /// Only with the sides that are drawn, so that light comes in through the backs of a room's walls.
    AsDrawn,
    /// A sky dome, or a room in one piece.
    Enclosure,
}

impl Casting {
    pub fn of_parts(model: &Model) -> Vec<Self> {
        let positions =
            if model.scenery.is_empty() { Vec::new() } else { model.posed_positions(None, 0.0, &Pose::new()) };
        let figure = if positions.is_empty() { Bounds::EMPTY } else { model.figure_among(&positions) };
        let of_part = |part: &Part| {
            let material = &model.materials[part.material];
            let scenery = part.vertices.clone().filter(|&vertex| model.is_scenery(vertex));
            let Bounds { min, max } = scenery.clone().map(|vertex| positions[vertex as usize]).collect();
            let is_all_scenery = scenery.count() == part.vertices.len();
            // Over it and round it, down to its waist at least.
            let surrounds = max.cmpgt(figure.max).all() && min.cmplt(figure.min.with_y(figure.center().y)).all();
            if part.shell == Shell::InsideOut && material.role == Role::Cloth
                || is_all_scenery && (material.unlit || surrounds)
            {
                Self::Enclosure
            } else if is_all_scenery {
                Self::AsDrawn
            } else {
                Self::BothSides
            }
        };
        model.parts.iter().map(of_part).collect()
    }
}
