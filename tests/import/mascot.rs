//! The built-in character.

use inkhull::{
    import::mascot,
    model::{Pose, Shell},
};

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
    assert_eq!(Vec::from_iter(model.morphs.iter().map(|morph| &morph.name)), ["blink", "smile", "aa"]);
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
