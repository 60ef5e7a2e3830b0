//! What a mesh's name says: `GROUP_NAME_P1_P2_P3`, where all but the name may be missing.

const ALPHA_GROUPS: [u32; 20] = [6, 7, 8, 9, 12, 15, 18, 19, 20, 21, 23, 25, 27, 29, 31, 33, 37, 39, 41, 43];
const UNLIT_GROUPS: [u32; 5] = [10, 13, 14, 15, 21];
const DEFAULT_GROUP: u32 = 5;

pub(super) struct MeshName<'a> {
    group: u32,
    pub name: &'a str,
    /// The label of its optional item, and whether that starts shown.
    pub item: Option<(&'a str, bool)>,
}

impl<'a> MeshName<'a> {
    pub fn parse(stored: &'a str) -> Self {
        let grouped = stored.split_once('_').filter(|(group, _)| !group.starts_with('+'));
        let grouped = grouped.and_then(|(group, rest)| Some((group.parse().ok()?, rest)));
        let (group, mut name) = grouped.unwrap_or((DEFAULT_GROUP, stored));
        for _ in 0..3 {
            let is_parameter = |(_, last): &(_, &str)| super::text::number(last).is_some_and(f32::is_finite);
            name = name.rsplit_once('_').filter(is_parameter).map_or(name, |(rest, _)| rest);
        }
        let Some(bare) = name.strip_prefix(['+', '-']) else { return Self { group, name, item: None } };
        let label = bare.split('.').next().unwrap_or(bare);
        Self { group, name: bare, item: Some((label, name.starts_with('+'))) }
    }

    pub fn has_alpha(&self) -> bool {
        ALPHA_GROUPS.contains(&self.group)
    }

    pub fn is_unlit(&self) -> bool {
        UNLIT_GROUPS.contains(&self.group)
    }
}
