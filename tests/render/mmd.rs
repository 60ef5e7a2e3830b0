//! What MikuMikuDance's models need of the GPU.

use crate::{mmd_writer::*, studio::*};
use glam::{Vec3, vec3};
use inkhull::{
    import,
    model::{Model, Pose},
    render::{Frame, History},
};

fn open(file: &Mmd, dance: Option<&Vmd>) -> Model {
    let folder = tempfile::tempdir().unwrap();
    let put = |name: &str, bytes: Vec<u8>| {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        folder.path().join(name)
    };
    let mut model = import::load(&put("a.pmx", file.pmx())).unwrap();
    dance.iter().for_each(|dance| _ = import::load_motion(&put("a.vmd", dance.bytes()), &mut model).unwrap());
    model
}

/// The vertices of a model's last material at each step of a sequence.
fn swinging(model: Model, steps: std::ops::Range<u32>) -> Vec<Vec<Vec3>> {
    let count = model.parts.last().unwrap().vertices.len();
    let (mut studio, style) = (Studio::of([model]), flat());
    let at = |step| {
        let frame = Frame { time: f64::from(step) / 60.0, history: History::Since(0.0), ..frame(&style) };
        let mut positions = studio.posed_mesh(&frame).unwrap().positions;
        positions.split_off(positions.len() - count)
    };
    steps.map(at).collect()
}

#[test]
fn hair_swings_only_as_far_as_its_joint_allows() {
    let mut file = Mmd::default();
    file.bone("センター", "", Vec3::ZERO);
    file.bone("髪", "センター", Vec3::ZERO);
    file.mark("髪", Vec3::NEG_Y * 4.0);
    let joint = Some((0, [vec3(-0.1, 0.0, -0.2), vec3(0.3, 0.0, 0.4)]));
    let hair = Body { bone: 1, size: Vec3::splat(0.1), at: Vec3::NEG_Y * 2.0, joint, ..Body::default() };
    file.bodies = vec![Body::default(), hair];
    let places = [Vec3::ZERO, Vec3::X, Vec3::ZERO, Vec3::Z, Vec3::ZERO, Vec3::ZERO];
    let dance = (0..).zip(places).fold(Vmd::default(), |dance, (key, at)| dance.shift("センター", 10 * key, at * 30.0));
    let model = open(&file, Some(&dance));
    let root = |step| model.node_matrices(model.clips.first(), step as f32 / 60.0, &Pose::new())[0].translation;
    let tips = swinging(model.clone(), 0..100).into_iter().zip(0..).map(|(tip, step)| tip[0] - Vec3::from(root(step)));
    let reach: inkhull::model::Bounds = tips.map(|tip| tip / metres([4.0; 3])).collect();
    // In the file's space, a turn about Z takes a hanging tip to +X, and one about X takes it to -Z.
    let [found, wanted] = [[reach.min.x, reach.max.x, reach.min.z, reach.max.z], [-0.2, 0.4, -0.3, 0.1].map(f32::sin)];
    assert!(found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < 0.025), "{found:?}");
}

#[test]
fn a_kick_lifts_a_skirt_and_it_comes_to_rest() {
    let kicks = [
        (0, 0.0, 0.0),
        (10, 0.0, 0.0),
        (16, 8.0, -8.0),
        (24, 0.0, 0.0),
        (30, 4.0, 7.0),
        (38, 0.0, 0.0),
        (200, 0.0, 0.0),
    ];
    let dance = kicks.iter().fold(Vmd::default(), |dance, &(frame, y, z)| dance.shift("左足ＩＫ", frame, [0.0, y, z]));
    let model = open(&Mmd::dancer().with_skirt(), Some(&dance));
    let frames = swinging(model.clone(), 0..200);
    let node = |name| model.nodes.iter().position(|node| node.name == name).unwrap();
    for (step, skirt) in frames.iter().enumerate() {
        let nodes = model.node_matrices(model.clips.first(), step as f32 / 60.0, &Pose::new());
        let thigh_from_model = nodes[node("左足")].inverse();
        for (&now, rest) in skirt.iter().zip(&frames[0]) {
            let at = thigh_from_model.transform_point3(now) / 0.08;
            // What hangs before or behind the thigh stays on its side of it.
            let is_over_thigh = (-4.5..0.0).contains(&at.y) && at.x.abs() < 1.05 && rest.z.abs() > 0.15;
            assert!(!is_over_thigh || at.z * rest.z.signum() > 0.6, "step {step}: {at}, from {rest}");
            assert!(now.distance(metres([0.0, 11.3, 0.0])) < 0.55);
        }
    }
    let farthest =
        |a: usize, b: usize| frames[a].iter().zip(&frames[b]).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
    assert!(farthest(0, 32) > 0.25 && farthest(0, 199) < 0.01 && farthest(198, 199) < 1e-4);
}
