//! Scenes that are built in the window, and work that outlives it.

use crate::{
    desktop::{App, Desktop, INKHULL, at, count, wait_for},
    figure::Figure,
    gltf::{Gltf, Shape},
};
use image::{DynamicImage, RgbImage};
use std::os::unix::process::ExitStatusExt;

/// The first button of what a window offers when it starts.
const RECOVER: [u32; 2] = [395, 80];
const REOPEN: [u32; 2] = [395, 56];
/// Places in the unfolded Scene section, with three models on stage.
const SHOWS_SECOND: [u32; 2] = [24, 357];
const LIGHTS: [u32; 2] = [120, 409];
const HELD_BY: [u32; 2] = [220, 590];
const FIRST_HOLDER: [u32; 2] = [200, 645];
const X_AXIS: [u8; 3] = [0xf0, 0x50, 0x4e];

fn add(app: &mut App, name: &str) {
    app.act("key ctrl+i");
    app.choose(&format!("{name}.glb"));
    app.hear(&format!("Added {name}"));
    app.rest();
}

/// The picture, without any handles.
fn screenshot(desktop: &Desktop, app: &mut App) -> DynamicImage {
    app.rest();
    app.send("key F12");
    image::open(desktop.home.path(app.hear("inkhull-0").split_whitespace().last().unwrap())).unwrap()
}

/// Starts with the built-in character, and takes what is on offer.
fn resume<'a>(desktop: &'a Desktop, button: [u32; 2], words: &str) -> App<'a> {
    let mut app = desktop.open("--clip none --style xps");
    app.send("key t");
    app.click(button);
    app.hear(words);
    app
}

#[test]
fn a_scene_is_built_killed_recovered_saved_and_rendered() {
    let desktop = Desktop::new();
    desktop.home.write("hero.glb", Figure::new().character().glb());
    let mut wand = Gltf::default();
    wand.place(&Shape::cube(), serde_json::json!({ "scale": [0.06, 0.3, 0.06] }));
    wand.material(serde_json::json!({ "name": "leaf", "pbrMetallicRoughness": { "baseColorFactor": [0, 1, 0, 1] } }));
    desktop.home.write("wand.glb", wand.glb());
    let green = |picture: &RgbImage| count(picture, |[r, g, b]| g > 100 && r < g / 3 && b < g / 3);

    let mut app = desktop.open_moving("--size 900x720 --clip wave --style xps");
    app.act("key space key t");
    add(&mut app, "hero");
    let beside = screenshot(&desktop, &mut app);
    let [x, y] = app.rightmost(X_AXIS);
    app.drag([x - 6, y], [x - 36, y]);
    let moved = screenshot(&desktop, &mut app);
    app.act("key ctrl+d");
    assert_eq!(app.title(), "mascot, hero, hero | xps* - inkhull");
    app.act("key Delete key ctrl+z key ctrl+z");
    assert!(moved != beside && screenshot(&desktop, &mut app) == moved);

    add(&mut app, "wand");
    app.click(HELD_BY);
    app.click(FIRST_HOLDER);
    let held = screenshot(&desktop, &mut app);
    app.click(SHOWS_SECOND);
    assert!(green(&held.to_rgb8()) > 50 && screenshot(&desktop, &mut app) != held);
    app.act("key ctrl+z");

    // The fill light is off until it is moved, and its handle is dark.
    app.click(LIGHTS);
    app.drag([540, 362], [700, 420]);
    app.click([880, 60]);
    let lit = screenshot(&desktop, &mut app);
    assert!(lit != held);

    // A click selects the wand and its material, which is then hidden and shown again.
    let view = lit.to_rgb8();
    let is_green = |x: u32, y: u32| green(&image::imageops::crop_imm(&view, x, y, 3, 3).to_image()) == 9;
    let (x, y, _) = view.enumerate_pixels().find(|&(x, y, _)| is_green(x, y)).unwrap();
    app.click([100, 299]);
    app.click([100, 359]);
    app.click([341 + x, 25 + y]);
    app.click([158, 539]);
    assert_eq!(green(&screenshot(&desktop, &mut app).to_rgb8()), 0);
    app.act("key ctrl+z");
    assert!(screenshot(&desktop, &mut app) == lit);

    app.end_by("KILL");
    let mut app = resume(&desktop, RECOVER, "Recovered mascot, hero, wand");
    assert!(screenshot(&desktop, &mut app) == lit);
    app.act("key ctrl+q");
    app.act("key Return");
    app.choose("duet");
    app.ends();
    let saved = desktop.home.read("duet.scene.toml");
    assert!(
        saved.contains("model = \"wand.glb\"") && saved.contains("to = \"mascot\"") && saved.contains("light2"),
        "{saved}"
    );
    assert_eq!(desktop.home.path("config/inkhull/recovery").read_dir().unwrap().count(), 0);
    assert!(desktop.command(INKHULL).args(["render", "duet.scene.toml", "-o", "duet.png"]).status().unwrap().success());
    assert!(image::open(desktop.home.path("duet.png")).unwrap() == lit);

    let mut app = resume(&desktop, REOPEN, "Opened duet.scene.toml");
    app.rest();
    assert_eq!(app.title(), "duet.scene.toml | xps - inkhull");
    desktop.home.write("duet.scene.toml", saved.replace("\"xps\"", "\"anime\""));
    app.hear("Another program has changed duet.scene.toml");
    wait_for("the file's new style", || app.title().contains("anime").then_some(()));

    // With unsaved work it asks first, and Save replaces the file that was about to open.
    app.rest();
    app.act("key ctrl+d");
    desktop.home.write("duet.scene.toml", &saved);
    app.hear("Another program has changed duet.scene.toml");
    app.rest();
    app.send("key Return");
    app.hear("Opened duet.scene.toml");
    app.rest();
    assert_eq!(app.title(), "duet.scene.toml | anime - inkhull");
    assert_eq!(desktop.home.read("duet.scene.toml").matches("wand.glb").count(), 2);
    app.quit();
}

/// Each window takes up the work of the one before. A lost device takes the way out of Ctrl-C.
#[test]
fn an_unsaved_style_ramp_and_pose_outlive_every_way_out() {
    let desktop = Desktop::new();
    let mut figure = Figure::new();
    let leg = figure.index("leftUpperLeg");
    figure.joints[leg].name = "thigh".into();
    desktop.home.write("hero.glb", figure.character().glb());
    desktop.home.write("kick.pose", "thigh: 0 0 40");
    desktop.home.write("look.toml", "base = 'xps'\n");
    let mut app = desktop.open("hero.glb --pose kick.pose --style look.toml");
    app.send("key t");
    app.click(at::RAMP_EDITOR);
    app.drag([186, 420], [288, 420]);
    let kicking = app.picture();

    // Another style has to wait for an answer, which is no.
    app.click([220, 167]);
    app.click([220, 198]);
    app.send("key Escape");
    assert!(app.picture() == kicking);

    figure.joints[leg].name = "femur".into();
    desktop.home.write("hero.glb", figure.character().glb());
    app.hear("thigh");
    assert!(app.picture() != kicking);
    desktop.home.write("look.toml", "bass = 'xps'\n");
    app.hear("look.toml:1");
    assert_eq!(app.interrupt_while_stuck().signal(), Some(2));
    assert!(desktop.home.read("log").contains("The next start offers your unsaved work"));

    figure.joints[leg].name = "thigh".into();
    desktop.home.write("hero.glb", figure.character().glb());
    let mut app = resume(&desktop, RECOVER, "Recovered hero");
    assert!(app.picture() == kicking);
    assert_eq!(app.title(), "hero | look.toml* - inkhull");
    app.drag([220, at::THICKNESS], [at::RIGHT + 30, at::THICKNESS]);
    let thick = app.picture();
    app.interrupt();
    app.hear("The next start offers your unsaved work");
    app.status();
    drop(app);

    let mut app = resume(&desktop, RECOVER, "Recovered hero");
    assert!(thick != kicking && app.picture() == thick);
    app.send("mousemove --window WINDOW 620 400");
    desktop.lose_display();
    app.status();
    let said = desktop.home.read("log");
    assert!(!said.contains("panicked"), "{said}");
    let copies = || desktop.home.path("config/inkhull/recovery").read_dir().unwrap();
    let copy = wait_for("the copy", || copies().next()).unwrap().path().join("copy.scene.toml");
    let copy = std::fs::read_to_string(copy).unwrap();
    assert!(
        copies().count() == 1 && ["thickness", "stops", "kick.pose"].iter().all(|word| copy.contains(word)),
        "{copy}"
    );
}

#[test]
fn a_missing_picture_is_saved_again_and_a_recovered_pose_stays_unsaved() {
    let desktop = Desktop::new();
    let copy = "config/inkhull/recovery/window-1";
    std::fs::create_dir_all(desktop.home.path(copy)).unwrap();
    for (name, text) in [
        ("lock", ""),
        ("notes.json", r#"{ "title": "mascot", "scene_is_saved": true }"#),
        ("copy.scene.toml", "[style]\nname = 'xps'\n[[actors]]\nbones.head.rotation = [0, 20, 0]\n"),
    ] {
        desktop.home.write(&format!("{copy}/{name}"), text);
    }
    let scene = "[style]\nname = 'xps'\nset = ['ramp.image=gone.png']\n[[actors]]\nmodel = 'cube.glb'\n";
    desktop.home.write("a.scene.toml", scene);
    let mut app = desktop.open("a.scene.toml");
    app.hear("gone.png");
    app.send("key t key ctrl+s");
    app.hear("Saved a.scene.toml");
    assert!(desktop.home.read("a.scene.toml").contains("ramp.image=gone.png"));

    app.click(RECOVER);
    app.hear("Recovered mascot");
    app.act("key ctrl+z");
    assert_eq!(app.title(), "mascot | xps* - inkhull");
    app.end_by("HUP");
    resume(&desktop, RECOVER, "Recovered mascot").end_by("TERM");
    let said = desktop.home.read("log");
    let (_, kept) = said.split_once("your unsaved work, which is in ").expect(&said);
    assert!(std::fs::read_to_string(kept.trim()).unwrap().contains("head"));
}
