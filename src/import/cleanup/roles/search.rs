//! The roles that no name gives, on a body that has a face.

use super::{
    body::Body,
    face::{Face, Skull},
    features::{self, Feature},
    islands::{self, Island},
    names::Hint,
};
use crate::{import::cleanup::parts::Origins, model::Role};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// An island is skin if this share of it has the colour.
const SKIN: f32 = 0.6;
/// Less skin than this among a material's cloth, or the other way round, is not worth a material of its own.
const STRAY: f32 = 0.01;
/// The least area of a head of hair, in squares of the skull's radius.
const HAIR: f32 = 1.5;

/// Changes `roles`, which go by triangle.
pub(super) fn fill_in(body: &Body, origins: &Origins, face: &Face, roles: &mut [Role]) -> Option<()> {
    let is_named = Role::ALL.map(|role| body.facets.iter().any(|facet| facet.hint == Some(Hint::Is(role))));
    let is_open = |&triangle: &usize| match body.facets[triangle].hint {
        Some(Hint::Is(Role::Face)) => {
            [Role::Eyes, Role::Brows, Role::Hair].iter().any(|&role| !is_named[role as usize])
        }
        Some(Hint::Is(Role::Skin)) => !is_named[Role::Face as usize],
        Some(Hint::Is(_)) => false,
        _ => true,
    };
    let islands = islands::of(body, origins, &Vec::from_iter((0..roles.len()).filter(is_open)), face.tone);
    let facet = |island: &Island| body.facets[island.triangles[0]];
    let is_called = |island: &Island, hint| facet(island).is_hint_of_material && facet(island).hint == Some(hint);
    let tone = Some(face.tone).filter(|tone| tone.is_human());
    let is_skin = |island: &Island| {
        let is_expected = is_called(island, Hint::Head) || is_called(island, Hint::Is(Role::Face));
        is_called(island, Hint::Is(Role::Skin)) || island.skin > SKIN * island.area && (tone.is_some() || is_expected)
    };

    // The connected surfaces of the face, each of which some of the rays have met.
    let patch_of = |triangle: usize| origins.patch_of(body.model.triangles[triangle][0]);
    let rays = |patch: u32| face.seen.iter().filter(|&&triangle| patch_of(triangle) == patch).count();
    let most = face.seen.iter().map(|&triangle| rays(patch_of(triangle))).max()?;
    let patches = FxHashSet::from_iter(face.seen.iter().map(|&t| patch_of(t)).filter(|&patch| 3 * rays(patch) > most));
    let seen = FxHashSet::from_iter(&face.seen);
    let is_of_face = |island: &Island| {
        patches.contains(&island.patch)
            && (is_called(island, Hint::Is(Role::Face))
                || is_skin(island)
                || island.triangles.iter().any(|t| seen.contains(t)))
    };

    let mut on_head = BTreeMap::<_, Vec<&Island>>::new();
    for (index, island) in islands.iter().enumerate() {
        if is_of_face(island) {
            let is_whole = is_called(island, Hint::Is(Role::Face));
            for &triangle in &island.triangles {
                roles[triangle] = if is_whole || body.is_on_head(triangle) { Role::Face } else { Role::Skin };
            }
        } else if island.on_head > 0.5 * island.area {
            // What is sewn to the face is judged island by island.
            let apart = patches.contains(&island.patch).then_some(index);
            on_head.entry((island.patch, apart)).or_default().push(island);
        } else if !is_called(island, Hint::Is(Role::Face)) && is_skin(island) {
            island.triangles.iter().for_each(|&triangle| roles[triangle] = Role::Skin);
        }
    }
    let skin = Vec::from_iter((0..roles.len()).filter(|&t| roles[t] == Role::Face && patches.contains(&patch_of(t))));
    let skull = Skull::behind(body, &skin)?;

    // A role that has a material of its own is not looked for in others.
    let mut give = |island: &Island, role: Role| {
        if matches!(role, Role::Face | Role::Cloth) || !is_named[role as usize] {
            island.triangles.iter().for_each(|&triangle| roles[triangle] = role);
        }
    };
    let (mut found, mut small, mut large) = (Vec::new(), Vec::new(), Vec::new());
    for islands in on_head.values() {
        match Feature::of(islands, skull, tone) {
            Some(feature) => {
                found.push(feature);
                small.push(islands);
            }
            None => large.extend(islands),
        }
    }
    for (islands, role) in small.into_iter().zip(features::roles(&found)) {
        islands.iter().for_each(|island| give(island, role));
    }
    let (ears, rest): (Vec<&Island>, Vec<&Island>) = large.into_iter().partition(|island: &&Island| is_skin(island));
    ears.into_iter().for_each(|island| give(island, Role::Face));
    let dye = rest.iter().max_by(|a, b| a.area.total_cmp(&b.area)).map_or(face.tone, |largest| largest.color);
    let dyed = || rest.iter().filter(|island| island.color.is_dye_of(dye));
    if dyed().map(|island| island.area).sum::<f32>() > HAIR * skull.radius.powi(2) {
        // A streak of another colour is hair too.
        let locks = FxHashSet::from_iter(dyed().map(|island| island.patch).filter(|patch| !patches.contains(patch)));
        let streaks = rest.iter().filter(|island| locks.contains(&island.patch));
        dyed().chain(streaks).for_each(|island| give(island, Role::Hair));
    }
    merge_strays(body, roles);
    Some(())
}

fn merge_strays(body: &Body, roles: &mut [Role]) {
    let mut areas = vec![[0.0; 2]; body.model.materials.len()];
    let side = |role: Role| [Role::Skin, Role::Cloth].iter().position(|&other| other == role);
    for (triangle, (facet, &role)) in body.facets.iter().zip(&*roles).enumerate() {
        side(role)
            .into_iter()
            .for_each(|side| areas[facet.material as usize][side] += body.area_vector(triangle).length());
    }
    for (facet, role) in body.facets.iter().zip(roles).filter(|(_, role)| side(**role).is_some()) {
        match areas[facet.material as usize] {
            [skin, cloth] if skin < STRAY * cloth => *role = Role::Cloth,
            [skin, cloth] if cloth < STRAY * skin => *role = Role::Skin,
            _ => {}
        }
    }
}
