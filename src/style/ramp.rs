//! Ramps as colour stops: the built-in ones, and what the app's editor edits.

use super::Picture;
use glam::{Vec3, vec3};

/// A ramp before it becomes pixels.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Gradient {
    /// Its colours, in any order.
    pub stops: Vec<Stop>,
    /// Whether colours blend between stops. If not, each holds until the next.
    pub smooth: bool,
}

/// A colour at a place in a [`Gradient`].
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stop {
    /// From 0, the dark end, to 1.
    pub position: f32,
    /// sRGB-encoded.
    pub color: Vec3,
}

impl Gradient {
    /// The names of the built-in ramps.
    pub const NAMES: [&str; 4] = ["two-tone", "three-tone", "warm", "soft"];
    const TEXELS: u32 = 256;

    /// The built-in ramp with this name.
    pub fn built_in(name: &str) -> Option<Self> {
        let (grey, white) = (Vec3::splat, Vec3::ONE);
        let stops: &[(f32, Vec3)] = match name {
            "two-tone" => &[(0.0, grey(0.6)), (0.25, white)],
            "three-tone" => &[(0.0, grey(0.5)), (0.1875, grey(0.75)), (0.5625, white)],
            "warm" => &[
                (0.0, vec3(0.56, 0.38, 0.48)),
                (0.125, vec3(0.88, 0.58, 0.50)),
                (0.25, vec3(1.0, 0.86, 0.72)),
                (0.5625, vec3(1.0, 0.98, 0.92)),
            ],
            "soft" => &[(0.0, vec3(0.56, 0.56, 0.70)), (0.3, vec3(0.86, 0.84, 0.90)), (0.6, white)],
            _ => return None,
        };
        let stops = stops.iter().map(|&(position, color)| Stop { position, color }).collect();
        Some(Self { stops, smooth: name == "soft" })
    }

    /// Stops that draw `ramp` again: one for each flat run, or evenly spaced ones if it has many colours.
    pub fn from_picture(ramp: &Picture) -> Self {
        const MOST_STOPS: usize = 9;
        let colors: Vec<Vec3> = ramp.first_row().collect();
        let mut starts: Vec<usize> = (0..colors.len()).filter(|&x| x == 0 || colors[x] != colors[x - 1]).collect();
        let smooth = starts.len() > MOST_STOPS;
        if smooth {
            starts = (0..MOST_STOPS).map(|stop| stop * (colors.len() - 1) / (MOST_STOPS - 1)).collect();
        }
        let stop = |x: usize| Stop { position: x as f32 / colors.len() as f32, color: colors[x] };
        Self { stops: starts.into_iter().map(stop).collect(), smooth }
    }

    /// The colour at a place from 0 to 1.
    pub fn color_at(&self, position: f32) -> Vec3 {
        let by_position = |a: &&Stop, b: &&Stop| a.position.total_cmp(&b.position);
        let before = self.stops.iter().filter(|stop| stop.position <= position).max_by(by_position);
        let after = self.stops.iter().filter(|stop| stop.position > position).min_by(by_position);
        match (before, after) {
            (Some(a), Some(b)) if self.smooth => {
                a.color.lerp(b.color, (position - a.position) / (b.position - a.position))
            }
            _ => before.or(after).map_or(Vec3::ONE, |stop| stop.color),
        }
    }

    /// Its pixels: one row.
    pub fn picture(&self) -> Picture {
        let texel = |x: u32| {
            let color = self.color_at((x as f32 + 0.5) / Self::TEXELS as f32);
            color.extend(1.0).to_array().map(|channel| (channel * 255.0).round() as u8)
        };
        Picture { width: Self::TEXELS, height: 1, rgba: (0..Self::TEXELS).flat_map(texel).collect() }
    }
}
