//! A material's hull.

use super::styled::StyledMaterial;
use crate::{
    model::MToonOutline,
    render::abi::{self, LineWidth, Sliders},
    style::{OutlineNormals, OutlineUnits},
};

/// `outline.base` and `outline.depth_offset` are for a model of this size.
pub const REFERENCE_EXTENT: f32 = 1.8;
/// For the one of a line's two limits that does not hold.
const UNLIMITED: f32 = 1e9;

/// What a draw range needs to know of a material's hull.
#[derive(Clone, Copy, Default)]
pub struct Hull {
    pub line: LineWidth,
    pub flags: u32,
    pub depth_offset: f32,
}

impl StyledMaterial {
    /// Its hull in a picture of this height, if it has one. `line_size` is its model's.
    pub fn hull(&self, shared: Sliders, height: f32, line_size: Option<f32>) -> Option<Hull> {
        let (outline, unit) = (&self.settings.outline, line_size.unwrap_or(self.extent) / REFERENCE_EXTENT);
        let cap = if outline.max_percent > 0.0 { outline.max_percent / 100.0 * height } else { UNLIMITED };
        let (in_model, in_pixels, across_screen) = match (self.authored_line, outline.units) {
            (Some(MToonOutline::None), _) => return None,
            (Some(MToonOutline::World(width)), _) => (width, cap, false),
            (Some(MToonOutline::Screen(share)), _) => (UNLIMITED, share * height, true),
            (None, OutlineUnits::Model) => (outline.base * unit, cap, false),
            (None, OutlineUnits::Pixels) => (UNLIMITED, outline.pixels, true),
        };
        let (authored, by_slider) = (self.authored_line.is_some(), !self.own_sliders[0]);
        let (own, slider) = if by_slider { (1.0, shared.thickness) } else { (outline.thickness, 1.0) };
        let flags = flags([
            (abi::DRAWS_HULL, true),
            (abi::HULL_BY_SLIDER, by_slider),
            (abi::HULL_ACROSS_SCREEN, across_screen),
            (abi::HULL_AS_AUTHORED, authored),
            (abi::HULL_BY_SHADING_NORMAL, authored || outline.normals == OutlineNormals::Shading),
        ]);
        let taper = if authored { 0.0 } else { outline.taper };
        let flags = flags | ((255.0 * taper).round() as u32) << abi::HULL_TAPER_SHIFT;
        let line = LineWidth { in_model: own * in_model, in_pixels: own * in_pixels };
        (own * slider * in_model.min(in_pixels) > 0.0).then_some(Hull {
            line,
            flags,
            depth_offset: outline.depth_offset * unit,
        })
    }
}

/// Those of the flags that are on.
pub fn flags<const N: usize>(flags: [(u32, bool); N]) -> u32 {
    flags.into_iter().filter(|flag| flag.1).map(|flag| flag.0).sum()
}

#[test]
fn a_line_goes_with_the_line_size_in_place_of_the_extent() {
    let style = crate::style::Style::default();
    let styled = StyledMaterial::new(&crate::import::mascot(), 0, &style, 0.5, Default::default());
    let width = |size| styled.hull(super::sliders(style.settings()), 1080.0, size).unwrap().line.in_model;
    assert_eq!(width(Some(2.0)), 4.0 * width(None));
}
