//! The Performance section, and the measuring of the device.

use crate::desktop::{App, Desktop, INKHULL, Process, at, count, wait_for};

/// Rows of the unfolded section, which scrolls until its last buttons are at the bottom.
const LOD: [u32; 2] = [at::LEFT + 60, 548];
const PIN: [u32; 2] = [80, 638];
const UNPIN: [u32; 2] = [250, 638];
const RECORD: [u32; 2] = [80, 698];

/// The dark pixels where only the wider card of a baseline reaches.
fn table(app: &App) -> usize {
    count(&app.area("90x60+600+70"), |color| color.iter().all(|&channel| channel < 80))
}

#[test]
fn a_baseline_stays_through_a_change_until_it_is_unpinned() {
    let desktop = Desktop::new();
    let mut app = desktop.open("ball.glb --eye 0,0,30");
    app.click(at::PERFORMANCE);
    assert_eq!(table(&app), 0);
    app.click(PIN);
    app.hear("Pinned the medians");
    app.click(LOD);
    assert!(table(&app) > 3000);
    app.click(UNPIN);
    assert_eq!(table(&app), 0);
    app.send("key ctrl+shift+c");
    assert!(app.hear("Copied").contains("--lod="));
    app.quit();
}

#[test]
fn two_recordings_of_a_moving_scene_compare() {
    let desktop = Desktop::new();
    let mut app = desktop.open_moving("ball.glb --scene town --count 4 --pipeline compute");
    for name in ["inkhull-bench-001.json", "inkhull-bench-002.json"] {
        app.act("key space");
        if name.contains("001") {
            app.click(at::PERFORMANCE);
        }
        app.send(&format!("mousemove --window WINDOW {} {} click 1", RECORD[0], RECORD[1]));
        app.hear(name);
        app.send("key space sleep 0.5");
    }
    app.quit();
    let report = desktop.home.read("inkhull-bench-002.json");
    assert!(report.contains("\"tour\"") && report.contains("\"town\""));
    let compare = "compare inkhull-bench-001.json inkhull-bench-002.json --json -";
    let output = desktop.command(INKHULL).args(compare.split(' ')).output().unwrap();
    let found: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(found["pairs"][0]["pictures"], "alike");
}

/// Without validation, under which nothing is measured.
#[test]
fn the_first_frame_comes_before_the_device_is_measured() {
    let desktop = Desktop::new();
    let cache = desktop.home.path("cache");
    let _app = Process::start(desktop.command(INKHULL).arg("ball.glb").env("XDG_CACHE_HOME", &cache));
    // The title gets its dash with the first frame.
    wait_for("the first frame", || (!desktop.xdotool("search --name .-.inkhull").is_empty()).then_some(()));
    assert!(!cache.join("inkhull").exists());
    wait_for("the measurement", || cache.join("inkhull").exists().then_some(()));
}
