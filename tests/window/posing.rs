use crate::desktop::{App, Desktop, at};
use glam::Vec3;
use inkhull::{
    import,
    model::{Controls, Model, Pose, Poser},
};

/// Places in the unfolded Pose section.
const SCALE: [u32; 2] = [270, 78];
const SEARCH: [u32; 2] = [100, 108];
const FIRST_ROW: [u32; 2] = [100, 136];
const MIRROR: [u32; 2] = [60, 481];
const RESET_ALL: [u32; 2] = [60, 511];
const SAVE: [u32; 2] = [270, 511];
const FROM_THIS_FRAME: [u32; 2] = [160, 541];
const TURN_Z: [u32; 2] = [190, 601];
const DOT: [u8; 3] = [0x8f, 0xa0, 0xff];

fn saved(desktop: &Desktop, app: &mut App, name: &str, model: &Model) -> Pose {
    app.click(SAVE);
    app.choose(name);
    app.hear("Saved");
    let mut pose = import::load_pose(&desktop.home.path(&format!("{name}.pose")), model).unwrap();
    pose.retain(|_, offset| offset.rotation.xyz().length() > 1e-3 || offset.scale != Vec3::ONE);
    pose
}

fn names<'a>(model: &'a Model, pose: &Pose) -> Vec<&'a str> {
    pose.keys().map(|&node| &*model.nodes[node].name).collect()
}

#[test]
fn a_frame_is_held_and_bones_are_dragged_mirrored_found_turned_and_scaled() {
    let (desktop, model) = (Desktop::new(), import::mascot());
    let mut app = desktop.open_moving("--clip walk --style xps");
    app.act("key space key t");

    // Escape closes a menu, which would otherwise lie over the sliders.
    let sliders = app.area("300x200+0+30");
    app.click([22, 12]);
    assert!(app.area("300x200+0+30") != sliders);
    app.act("key Escape");
    assert!(app.area("300x200+0+30") == sliders);

    app.click(at::POSE);
    app.click(FROM_THIS_FRAME);
    assert!(names(&model, &saved(&desktop, &mut app, "stride", &model)).contains(&"leftUpperLeg"));
    app.click(RESET_ALL);

    // The middle of the left hand's dot.
    let [x, y] = app.rightmost(DOT);
    let [x, y] = [x - 4, y - 1];
    // The first drag chooses the hand, so the second starts among its rings.
    app.drag([x, y], [x - 10, y - 15]);
    app.drag([x - 10, y - 15], [x - 20, y - 30]);
    app.click(MIRROR);
    let pose = saved(&desktop, &mut app, "wave", &model);
    assert_eq!(names(&model, &pose), ["rightUpperArm", "rightLowerArm"]);
    let hand = model.nodes.iter().position(|node| node.name == "rightHand").unwrap();
    let [rest, raised] = [None, Some(pose)]
        .map(|pose| Poser::new(&model, &Controls { pose, ..Controls::default() }).matrices()[hand].translation);
    assert!(raised.y > rest.y + 0.02 && raised.x > rest.x + 0.01, "{rest} and {raised}");

    // The hand is still chosen, and at rest again. Its dot scales it.
    app.click(SCALE);
    app.drag([x, y], [x + 40, y - 40]);
    app.click(SEARCH);
    app.act("type leftuppera");
    app.click(FIRST_ROW);
    app.click(TURN_Z);
    app.act("key ctrl+z key ctrl+shift+z");
    let pose = saved(&desktop, &mut app, "more", &model);
    let offset = |name: &str| pose[&model.nodes.iter().position(|node| node.name == name).unwrap()];
    let (turn, scale) = (offset("leftUpperArm").rotation.to_scaled_axis(), offset("leftHand").scale);
    assert!(turn.truncate().length() < 1e-4 && (-1.6..-0.9).contains(&turn.z), "{turn}");
    assert!(scale.min_element() > 1.3 && scale.max_element() == scale.min_element(), "{scale}");

    // That pose comes back after its file has been given another, and no longer goes by the file.
    app.click(RESET_ALL);
    app.click(SAVE);
    app.choose("more");
    app.rest();
    app.act("key Return");
    app.hear("Saved");
    app.act("key ctrl+z key ctrl+z key ctrl+shift+c");
    app.hear("inkhull-001.scene.toml");
    let scene = desktop.home.read("inkhull-001.scene.toml");
    assert!(scene.contains("leftHand") && !scene.contains("more.pose"), "{scene}");
    app.act("key ctrl+shift+z key ctrl+shift+z");
    app.quit();
}
