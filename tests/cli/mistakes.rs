//! Bad input gets one message and the right exit status, and harms no file.

use crate::{Desk, Ran};

#[test]
fn bad_input_names_the_file_and_the_cause() {
    let desk = Desk::new().with_cube("cube.glb");
    desk.write("cut.glb", &std::fs::read(desk.path("cube.glb")).unwrap()[..100]);
    desk.write("mascot.glb", inkhull::import::mascot_glb());
    desk.write("typo.toml", "[outline]\nthicknes = 1\n");
    desk.write("kept.png", "earlier");
    for (flags, words) in [
        ("missing.glb", &["missing.glb"][..]),
        ("cut.glb", &["cut.glb"]),
        ("--clip wlak", &["wlak", "walk"]),
        ("cube.glb --clip 1", &["cube.glb", "clip"]),
        ("cube.glb mascot.glb --actor 1:clip=walk", &["cube.glb has no clip"]),
        ("--morph nothing=1", &["nothing"]),
        ("--style typo.toml", &["typo.toml:2", "thickness"]),
        ("--set shadow.tint=7", &["shadow.tint", "0", "1"]),
        ("--size 9000x10", &["9000x10", "8192"]),
        ("--count 99999999999", &["99999999999", "the most that fit"]),
        ("--eye 1,1,1 --target 1,1,1", &["camera"]),
        ("--device abacus", &["abacus", "inkhull devices"]),
    ] {
        desk.run(&format!("render -o kept.png {flags}")).assert_fails_with(words);
    }
    assert_eq!(desk.text("kept.png"), "earlier");
    desk.write("mine.toml", "");
    desk.run("bench --style mine.toml --json mine.toml").assert_fails_with(&["mine.toml", "not written over"]);
    desk.run("bench --json both.json --trace ./both.json").assert_fails_with(&["both", "not written over"]);
    desk.run("render -o nowhere/a.png").assert_fails_with(&["nowhere/a.png"]);
    desk.run("export cube.glb -o cube.glb").assert_fails_with(&["cube.glb", "not written over"]);
}

#[test]
fn a_missing_driver_or_layer_comes_with_its_remedy() {
    let desk = Desk::new();
    for line in ["render -o a.png", "devices"] {
        let mut command = desk.command(line);
        Ran::of(command.env("VK_ICD_FILENAMES", "none").env("VK_DRIVER_FILES", "none"))
            .assert_fails_with(&["driver", "mesa-vulkan-drivers"]);
    }
    let mut command = desk.command("render -o a.png --validate");
    Ran::of(command.env("VK_LAYER_PATH", desk.path(""))).assert_fails_with(&["vulkan-validationlayers"]);
}

#[test]
fn bad_usage_is_status_2() {
    let desk = Desk::new();
    for line in [
        "render",
        "render -o a.jpg",
        "render -o a.png --msaa 2",
        "render -o a.png --eye 1,2",
        "render -o a.png --time nan",
        "render -o a.png --inject skin-barrier",
        "render -o a.png --actor 2:clip=walk",
        "render -o a.png --actor 0:clip=walk",
        "render -o a.png --actor 1:count=2",
        "bench --frames 0",
        "bench --sweep count=1 --sweep count=2",
        "bench --sweep colour=1,2",
        "bench --sweep count=1,many",
    ] {
        assert_eq!(desk.run(line).status, Some(2), "{line}");
    }
}

#[test]
fn what_the_layer_reports_is_status_3_and_can_be_saved() {
    let desk = Desk::new();
    let ran = desk.run("render -o a.png --size 32x32 --validate --inject leaked-buffer --validation-json said.json");
    assert!(ran.status == Some(3) && ran.err.contains("leaked on purpose"), "{}", ran.err);
    assert!(desk.json("said.json")["messages"][0]["objects"].to_string().contains("leaked on purpose"));
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_or_is_killed_leaves_the_earlier_file_whole() {
    let desk = Desk::new();
    desk.write("posed.obj", "earlier");
    // Past the limit on file size a write fails as on a full disk, or else the signal kills the process.
    for (signal, status) in [("trap '' XFSZ;", Some(1)), ("", None)] {
        let script = format!("{signal} ulimit -c 0; ulimit -f 200; exec \"$0\" export -o posed.obj");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_inkhull")]).env("MESA_SHADER_CACHE_DISABLE", "true");
        let ran = Ran::of(shell.current_dir(desk.path("")));
        assert_eq!((ran.status, desk.text("posed.obj").as_str()), (status, "earlier"), "{}", ran.err);
    }
}
