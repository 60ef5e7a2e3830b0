use crate::desktop::{Desktop, Home, INKHULL, Process, at, red, wait_for};
use std::{fs::File, process::Stdio};

#[test]
fn it_survives_any_size_minimising_and_a_hidden_ui_and_remembers_its_window() {
    let desktop = Desktop::new();
    let app = desktop.open("cube.glb");
    let first = app.picture();
    for size in ["1 1", "200 900", "1300 40"] {
        app.act(&format!("windowsize WINDOW {size}"));
    }
    app.act("windowsize WINDOW 900 720");
    app.act("windowminimize --sync WINDOW");
    app.send("windowactivate --sync WINDOW");
    assert!(app.picture() == first);
    app.send("key h");
    assert!(app.picture() != first);
    app.send("key h");
    assert!(app.picture() == first);

    app.click(at::POSE);
    app.act("windowsize WINDOW 800 500");
    app.quit();
    let app = desktop.open_as_remembered("cube.glb");
    assert!(app.send("getwindowgeometry WINDOW").ends_with("800x500"));
    app.quit();
    assert!(desktop.home.read("config/inkhull/app.json").contains("Pose"));
}

#[test]
fn a_fractional_scale_leaves_no_stale_strips() {
    let desktop = Desktop::with(24, 1.75);
    // Neither side is a whole number of points.
    let app = desktop.open_as_remembered("cube.glb --style xps --background #ff0000 --size 902x601");
    // This leaves the background in every pixel of the swapchain's images.
    app.act("key h");
    app.act("key h");
    assert!(red(&app.area("20x20+880+570")) == 400);
    assert_eq!(["902x30+0+0", "580x601+0+0"].map(|panel| red(&app.area(panel))), [0, 0]);
    app.quit();
}

#[test]
fn bench_runs_in_a_window_of_30_bits_and_marks_vsync() {
    let desktop = Desktop::with(30, 1.0);
    let arguments = "bench ball.glb --window=fifo --validate --size 320x200 --frames 5 --warmup 1 --json out.json";
    assert!(desktop.command(INKHULL).args(arguments.split(' ')).output().unwrap().status.success());
    let report: serde_json::Value = serde_json::from_str(&desktop.home.read("out.json")).unwrap();
    assert!(report["passes"]["overlay"].is_object() && report["marks"].to_string().contains("vsync"));
    assert_eq!(report["workload"]["window"], "fifo");
}

#[test]
fn a_missing_file_or_display_ends_with_one_message() {
    let desktop = Desktop::new();
    for (mut command, file, words) in [
        (desktop.command(INKHULL), "absent.glb", "absent.glb"),
        (desktop.home.command(INKHULL), "absent.glb", "absent.glb"),
        (desktop.home.command(INKHULL), "ball.glb", "`inkhull render`"),
    ] {
        let output = command.arg(file).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && said.contains(words) && said.lines().count() == 1, "{said}");
    }
}

#[test]
fn it_draws_on_wayland() {
    let home = Home::new();
    let mut weston = home.command("weston");
    weston.args(["--backend=headless-backend.so", "--socket=wayland-test", "--no-config", "--idle-time=0"]);
    let _weston = Process::start(weston.stdout(Stdio::null()).stderr(Stdio::null()));
    wait_for("weston", || home.path("wayland-test").exists().then_some(()));

    let mut app = home.command(INKHULL);
    app.args(["--validate", "--size", "640x400"]).env("WAYLAND_DISPLAY", "wayland-test").env("WAYLAND_DEBUG", "client");
    let _app = Process::start(app.stderr(File::create(home.path("log")).unwrap()));
    // The protocol's trace shows the title of the first frame, and the frames that follow.
    let log = wait_for("ten frames", || {
        let has_frames = |log: &String| {
            log.split_once("mascot | default").is_some_and(|(_, later)| later.matches(".frame(").count() > 10)
        };
        Some(home.read("log")).filter(has_frames)
    });
    assert!(!log.contains("validation"), "{log}");

    // Asking to hear of the next refresh would hold a mailbox to the display's rate.
    let mut bench = home.command(INKHULL);
    bench.args("bench cube.glb --window=mailbox --style xps --size 64x64 --frames 5 --warmup 1".split(' '));
    let output = bench.env("WAYLAND_DISPLAY", "wayland-test").env("WAYLAND_DEBUG", "client").output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && log.matches(".attach(").count() >= 5 && !log.contains(".frame("), "{log}");
}
