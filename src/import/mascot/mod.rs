//! The built-in character: a ship's cat whose tail is an ink brush.
//!
//! It is sculpted from distance fields, meshed, weighted and painted here, written as GLB, and then read by
//! the glTF importer like any other file.

mod clips;
mod face;
mod field;
mod figure;
mod glb;
mod mesher;
mod paint;
mod skeleton;

use crate::model::Model;

/// The built-in character.
pub fn mascot() -> Model {
    super::from_gltf_bytes("mascot", &mascot_glb()).expect("the mascot is valid glTF")
}

/// The built-in character as a GLB file.
pub fn mascot_glb() -> Vec<u8> {
    glb::write(&figure::pieces(), &mascot_rig())
}

/// The built-in character's bones and clips, without its meshes. The body's bones carry VRM 1.0 humanoid
/// names, and rest in a T-pose with no rotation, facing +Z. The clips' morphs 0 and 1 are `blink` and `smile`.
pub fn mascot_rig() -> Model {
    Model { nodes: skeleton::nodes(), clips: clips::all(), ..Model::default() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Pose, Shell};

    #[test]
    fn it_imports_clean_with_closed_shapes_and_blended_weights() {
        let model = mascot();
        assert_eq!(model.warnings, [""; 0]);
        assert!((10_000..30_000).contains(&model.triangles.len()), "{}", model.triangles.len());
        for part in &model.parts {
            let name = model.materials[part.material].name.as_str();
            let expected = if ["eyes", "lashes", "mouth"].contains(&name) { Shell::Sheet } else { Shell::Closed };
            assert_eq!(part.shell, expected, "{name}");
        }
        assert!(model.vertices.iter().filter(|vertex| vertex.weights.w > 0.02).count() > 300);
        let bounds = model.rest_bounds();
        assert!(bounds.min.y.abs() < 0.002 && (1.7..=1.8).contains(&bounds.max.y), "{bounds:?}");
        assert_eq!(Vec::from_iter(model.morphs.iter().map(|morph| &morph.name)), face::MORPHS);
    }

    #[test]
    fn its_clips_move_loop_and_keep_a_foot_on_the_floor() {
        let model = mascot();
        assert_eq!(Vec::from_iter(model.clips.iter().map(|clip| &clip.name)), ["idle", "walk", "wave"]);
        for clip in &model.clips {
            let at = |phase: f32| model.posed_positions(Some(clip), phase * clip.duration, &Pose::new());
            assert!(at(0.0).iter().zip(at(1.0)).all(|(a, b)| a.distance(b) < 1e-4), "{}", clip.name);
            assert!(at(0.0).iter().zip(at(0.3)).any(|(a, b)| a.distance(b) > 0.05), "{}", clip.name);
            for step in 0..12 {
                let lowest = at(step as f32 / 12.0).iter().map(|point| point.y).fold(f32::MAX, f32::min);
                assert!(lowest.abs() < 0.02, "{} at {step}/12: {lowest}", clip.name);
            }
        }
    }
}
