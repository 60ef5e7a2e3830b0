//! What a mesh's name says: `GROUP_NAME_P1_P2_P3`, where all but the name may be missing and more may follow.

use super::text::number;

const ALPHA_GROUPS: [u32; 20] = [6, 7, 8, 9, 12, 15, 18, 19, 20, 21, 23, 25, 27, 29, 31, 33, 37, 39, 41, 43];
const UNLIT_GROUPS: [u32; 5] = [10, 13, 14, 15, 21];
const DEFAULT_GROUP: u32 = 5;
const PARAMETERS: usize = 3;

pub(super) struct MeshName<'a> {
    group: u32,
    pub name: &'a str,
    /// The label of its optional item, and whether that starts shown.
    pub item: Option<(&'a str, bool)>,
    /// How often a tiled map repeats: P2.
    tiles: f32,
}

/// The one texture after the diffuse that changes the colour.
#[derive(Clone, Copy)]
pub(super) struct Map {
    /// Whether it adds to the colour. Otherwise it is a lightmap, which multiplies it.
    pub is_emission: bool,
    /// Its place among the mesh's textures.
    pub slot: usize,
    /// Its UV layer, where the group decides that.
    pub uv_layer: Option<usize>,
    pub tiles: f32,
}

impl<'a> MeshName<'a> {
    pub fn parse(stored: &'a str) -> Self {
        let grouped = stored.split_once('_').filter(|(group, _)| !group.starts_with('+'));
        let grouped = grouped.and_then(|(group, rest)| Some((group.parse().ok()?, rest)));
        let (group, rest) = grouped.unwrap_or((DEFAULT_GROUP, stored));
        let (name, parameters) = split_off_parameters(rest);
        let tiles = parameters.split('_').nth(1).and_then(number).filter(|tiles| tiles.is_normal()).unwrap_or(1.0);
        let Some(bare) = name.strip_prefix(['+', '-']) else { return Self { group, name, item: None, tiles } };
        let label = bare.split('.').next().unwrap_or(bare);
        Self { group, name: bare, item: Some((label, name.starts_with('+'))), tiles }
    }

    pub fn has_alpha(&self) -> bool {
        ALPHA_GROUPS.contains(&self.group)
    }

    pub fn is_unlit(&self) -> bool {
        UNLIT_GROUPS.contains(&self.group)
    }

    /// The place of the normal map among the mesh's textures.
    pub fn normal_slot(&self) -> Option<usize> {
        match self.group {
            1 | 2 | 8 | 20 | 22..=25 => Some(2),
            4 | 6 | 11 | 12 | 26..=31 | 36..=43 => Some(1),
            _ => None,
        }
    }

    pub fn map(&self) -> Option<Map> {
        let light = Map { is_emission: false, slot: 1, uv_layer: None, tiles: 1.0 };
        let emission = Map { is_emission: true, slot: 2, ..light };
        match self.group {
            1..=3 | 8 | 9 | 20 | 22..=25 => Some(light),
            17 | 19 => Some(Map { uv_layer: Some(1), ..light }),
            30 | 31 => Some(emission),
            36 | 37 => Some(Map { tiles: self.tiles, ..emission }),
            38 | 39 => Some(Map { slot: 3, ..emission }),
            _ => None,
        }
    }
}

/// The name, and what follows it. Both may hold numbers and words, so the parameters are the last full run of
/// numbers, or else the numbers at the end, or else the last run with a fraction in it.
fn split_off_parameters(text: &str) -> (&str, &str) {
    let fields: Vec<&str> = text.split('_').collect();
    let indices: Vec<usize> = (1..fields.len()).filter(|&index| is_parameter(fields[index])).collect();
    let runs = || indices.chunk_by(|a, b| a + 1 == *b).rev();
    let run = (runs().find(|run| run.len() >= PARAMETERS))
        .or_else(|| runs().find(|run| run.ends_with(&[fields.len() - 1])))
        .or_else(|| runs().find(|run| run.iter().any(|&index| fields[index].contains(['.', ',']))));
    let Some(run) = run else { return (text, "") };
    let start: usize = fields[..run[run.len().saturating_sub(PARAMETERS)]].iter().map(|field| field.len() + 1).sum();
    (&text[..start - 1], &text[start..])
}

fn is_parameter(field: &str) -> bool {
    let is_number = |text: &str| number(text).is_some_and(f32::is_finite);
    // Blender puts `.001` after the name of a copy.
    field.is_empty() || is_number(field) || field.rsplit_once('.').is_some_and(|(a, b)| is_number(a) && is_number(b))
}
