//! What stays in place, in the view and on stage, while the user edits.

use super::{EditedStyle, Machine, Origin, Session};
use crate::{
    document::{Actor, Cast, CrowdKind},
    gpu::{self, Check, Gpu},
    import::{self, Slices},
    render::{Options, Renderer},
    scene::Camera,
    style::Style,
};
use glam::Vec2;

/// As the app does after each frame's edits.
fn show(session: &mut Session, renderer: &mut Renderer) {
    session.cast.fit_models();
    if session.stage.update(renderer, &session.cast, Vec::new(), session.crowd).unwrap() && session.frames_itself() {
        session.frame_scene();
    }
    session.checkpoint(session.snapshot());
}

#[test]
fn edits_move_nobody_and_no_view_that_they_need_not() {
    let validation = gpu::Validation { checks: vec![Check::Core, Check::Sync], ..Default::default() };
    let log = validation.log.clone();
    let gpu = Gpu::new(&gpu::Options { validation: Some(validation), ..Default::default() }).unwrap();
    let renderer = &mut Renderer::new(&gpu).unwrap();
    let waver = Actor { clips: vec!["wave".into()], ..Actor::default() };
    let cast = Cast::load(&[waver.clone(), waver], CrowdKind::Grid).unwrap();
    let machine = Machine {
        device: gpu.info().clone(),
        present_modes: vec![],
        validation: None,
        memory_bytes: 0,
        largest_crowd: 2,
    };
    let edited = EditedStyle::new(Style::default(), Origin::BuiltIn("default"));
    let session = &mut Session::new(cast, edited, Style::default(), Options::default(), machine);
    session.set_aspect(16.0 / 9.0);
    show(session, renderer);
    session.settle(&Default::default());

    // Posing stops the clips, which have set the distance between the two.
    let places = |session: &Session| [0, 1].map(|member| session.stage.place(member).position);
    let (before, wide) = (places(session), session.camera);
    for member in [0, 1] {
        session.selected = member;
        session.hold_frame();
        show(session, renderer);
    }
    assert_eq!((places(session), session.camera), (before, wide));

    // An upright picture takes both in, unless the user has moved the camera.
    let (corners, size) =
        ([0, 1].map(|member| session.stage.bounds_of(member, 0.0).unwrap().corners()), Vec2::new(9.0, 16.0));
    let sees_both = |camera: Camera| {
        let mut seen = corners.iter().flatten().map(|&corner| camera.project(corner, size).unwrap());
        seen.all(|at| at == at.clamp(Vec2::ZERO, size))
    };
    session.set_output_size([1080, 1920]);
    session.set_aspect(9.0 / 16.0);
    assert_eq!([wide, session.camera].map(sees_both), [false, true]);
    show(session, renderer);

    // A wall calls for a wider angle, but only while it is there.
    let positions = &[[-99.0, -9.0], [99.0, -9.0], [0.0, 99.0]].map(|[x, y]| [x, y, 0.7 * wide.eye.z]);
    let mut wall = Cast::of(
        import::from_slices("wall", Slices { positions, triangles: &[[0, 1, 2]], ..Slices::default() }).unwrap(),
    );
    wall.members[0].actor.stage = Some(true);
    session.set_aspect(16.0 / 9.0);
    session.add(wall);
    show(session, renderer);
    assert!(session.camera.fov > Camera::DEFAULT_FOV, "{:?}", session.camera);
    session.step(-1);
    show(session, renderer);
    assert_eq!((session.cast.members.len(), session.camera.fov), (2, Camera::DEFAULT_FOV));

    // A look around while there is something to redo outlasts the undoing of the next change.
    session.camera.orbit(Vec2::X);
    session.framing = false;
    let chosen = session.camera;
    show(session, renderer);
    session.set_output_size([1080, 1080]);
    show(session, renderer);
    session.step(-1);
    assert_eq!((session.camera, session.output_size), (chosen, Some([1080, 1920])));
    assert!(log.messages().is_empty(), "{:?}", log.messages());
}
