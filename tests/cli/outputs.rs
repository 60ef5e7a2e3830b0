//! No output destroys a user's file.

use crate::{Desk, Ran, builder};
use serde_json::{Value, json};
use std::{
    collections::BTreeMap,
    fs::{self, Permissions},
    os::unix::{
        fs::{PermissionsExt, symlink},
        process::ExitStatusExt,
    },
    path::PathBuf,
    process::{Child, Command},
    time::Duration,
};

const BENCH: &str = "bench --size 16x16 --msaa 1 --frames 2 --warmup 0";

/// Each flag that names an output, with its extension.
const FLAGS: [(&str, &str); 12] = [
    ("render -o", "png"),
    ("render -o", "gif"),
    ("render -o", "apng"),
    ("export -o", "obj"),
    ("bench --json", "json"),
    ("bench --csv", "csv"),
    ("bench --trace", "json"),
    ("bench --html", "html"),
    ("bench --screenshot", "png"),
    ("bench --validate --validation-json", "json"),
    ("render -o new.png --validate --validation-json", "json"),
    ("export -o new.obj --validate --validation-json", "json"),
];

impl Desk {
    fn contents(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let paths = self.0.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
    }

    /// Runs a command that must fail and change no file.
    #[track_caller]
    fn refuses(&self, line: &str, status: i32, words: &str) {
        self.assert_refusal(self.command(line), status, words);
    }

    /// The same, and before it needs a device.
    #[track_caller]
    fn refuses_at_once(&self, line: &str, status: i32, words: &str) {
        let mut command = self.command(line);
        command.env("VK_ICD_FILENAMES", "none").env("VK_DRIVER_FILES", "none");
        self.assert_refusal(command, status, words);
    }

    #[track_caller]
    fn assert_refusal(&self, mut command: Command, status: i32, words: &str) {
        let before = self.contents();
        let ran = Ran::of(&mut command);
        assert!(ran.status == Some(status) && ran.err.contains(words), "{command:?}: {:?} {}", ran.status, ran.err);
        assert!(self.contents() == before, "{command:?}");
    }

    /// Runs a script in which `$0` is the program.
    fn shell(&self, script: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_inkhull")]).current_dir(self.path(""));
        shell
    }

    /// `hero.gltf`, with the buffer `data.json`, the texture `hero_01.png` and further images that are not read.
    fn with_hero(self, unread: &[&str]) -> Self {
        let mut file = builder::Gltf::of(&builder::Shape::cube());
        file.json["images"] = ["hero_01.png"].iter().chain(unread).map(|uri| json!({ "uri": uri })).collect();
        file.json["textures"] = json!([{ "source": 0 }, { "source": 1 }]);
        file.material(
            json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } }, "normalTexture": { "index": 1 } }),
        );
        self.write("hero.gltf", file.text("data.json"));
        self.write("data.json", &file.binary);
        self.with_pictures(&["hero_01.png"])
    }

    fn with_pictures(self, names: &[&str]) -> Self {
        names.iter().for_each(|name| self.write(name, builder::png(1, &[[255; 4]])));
        self
    }
}

#[test]
fn a_name_with_another_extension_is_refused() {
    let desk = Desk::new().with_cube("hero.glb").with_cube("hero");
    for (flag, extension) in FLAGS {
        for name in ["hero.glb", "hero", "new.gltf"] {
            desk.refuses_at_once(&format!("{flag} {name}"), 2, " .");
        }
        let link = format!("link.{extension}");
        _ = symlink("hero.glb", desk.path(&link));
        desk.refuses_at_once(&format!("{flag} {link}"), 1, "hero.glb");
    }
    desk.draw("export hero.glb -o LOUD.OBJ");
}

#[test]
fn what_cannot_be_written_is_refused() {
    for (flag, extension) in FLAGS {
        let desk = Desk::new();
        let [locked, folder, circle] = ["locked", "folder", "circle"].map(|name| format!("{name}.{extension}"));
        desk.write(&locked, "mine");
        fs::set_permissions(desk.path(&locked), Permissions::from_mode(0o444)).unwrap();
        fs::create_dir(desk.path(&folder)).unwrap();
        symlink(&circle, desk.path(&circle)).unwrap();
        desk.refuses_at_once(&format!("{flag} {locked}"), 1, "read-only");
        desk.refuses_at_once(&format!("{flag} {folder}"), 1, "is a folder");
        desk.refuses_at_once(&format!("{flag} {circle}"), 1, "in a circle");
        desk.refuses_at_once(&format!("{flag} nowhere/{locked}"), 1, "folder does not exist");
        assert!(inkhull::Pixels { size: [1, 1], rgba: vec![[0; 4]] }.save(desk.path(&locked)).is_err());
    }
}

#[test]
fn an_input_is_refused_under_any_of_its_names() {
    for (flag, extension) in FLAGS {
        let desk = Desk::new();
        let [own, soft, hard] = ["own", "soft", "hard"].map(|name| format!("{name}.{extension}"));
        desk.write(&own, "");
        symlink(&own, desk.path(&soft)).unwrap();
        fs::hard_link(desk.path(&own), desk.path(&hard)).unwrap();
        for output in [&own, &soft, &hard] {
            for input in ["", "--pose", "--animation", "--style"] {
                desk.refuses_at_once(&format!("{flag} ./{output} {input} {own}"), 1, "not written over");
            }
        }
    }
}

#[test]
fn the_files_in_a_folder_of_poses_or_shaders_are_inputs() {
    let desk = Desk::new();
    fs::create_dir(desk.path("lib")).unwrap();
    let shaders = [("--shaders", "toon.frag"), ("--shaders", "lib/common.glsl")];
    for (flag, file) in [("--pose", "1.pose"), ("--animation", "2.pose")].into_iter().chain(shaders) {
        if flag != "--shaders" || cfg!(feature = "app") {
            desk.write(file, "mine");
            fs::hard_link(desk.path(file), desk.path(&format!("{file}.csv"))).unwrap();
            desk.refuses_at_once(&format!("bench {flag} . --csv {file}.csv"), 1, "not written over");
        }
    }
}

#[test]
fn what_a_model_names_is_refused_whether_it_is_read_or_not() {
    let desk = Desk::new().with_pictures(&["Normal+.png", "original.png"]);
    fs::create_dir(desk.path("copy")).unwrap();
    let desk = desk.with_hero(&["normal%2B.png"]);
    for line in [
        "render hero.gltf -o hero_01.png",
        "render . -o Normal+.png",
        "bench hero.gltf --screenshot Normal+.png",
        "bench hero.gltf --json data.json",
        "export hero.gltf -o new.obj --validate --validation-json data.json",
    ] {
        desk.refuses_at_once(line, 1, "not written over");
    }
    // Not even frame 0 is written.
    desk.refuses("render hero.gltf --size 16x16 --frames 3 -o hero_##.png", 1, "hero_01.png is an input");
    desk.draw("render hero.gltf --size 16x16 --frames 3 --range 2..2 -o hero_##.png");
    desk.draw("render . --size 16x16 -o hero_02.png");

    let original = format!("file://{}", desk.path("original.png").display());
    let desk = desk.with_hero(&[&original]);
    fs::rename(desk.path("hero.gltf"), desk.path("copy/hero.gltf")).unwrap();
    fs::rename(desk.path("data.json"), desk.path("copy/data.json")).unwrap();
    desk.refuses_at_once("render copy -o original.png", 1, "not written over");
}

#[test]
fn what_an_animation_names_is_refused() {
    let desk = Desk::new();
    let mut file = builder::Gltf::default();
    file.add("nodes", json!({}));
    file.animate(0, "translation", &[0.0, 1.0], &[[0.0; 3], [1.0; 3]]);
    file.json["extensions"] =
        json!({ "VRMC_vrm_animation": { "humanoid": { "humanBones": { "hips": { "node": 0 } } } } });
    desk.write("hop.vrma", file.text("keys.json"));
    desk.write("keys.json", &file.binary);
    desk.refuses_at_once("bench --animation hop.vrma --json keys.json", 1, "not written over");
}

#[test]
fn what_a_style_names_is_refused_even_if_a_flag_replaces_it() {
    let desk = Desk::new().with_cube("cube.glb").with_pictures(&["a.png", "b.png"]);
    desk.write("look.toml", "ramp.image = 'a.png'\ncontour.curvature_map = 'b.png'");
    for flags in ["--style look.toml", "--style look.toml --set ramp.image=warm", "--set materials.x.ramp.image=a.png"]
    {
        desk.refuses_at_once(&format!("render {flags} -o a.png"), 1, "not written over");
    }
    desk.refuses_at_once("render --style look.toml -o b.png", 1, "not written over");
    for sweep in ["style=xps,look.toml", "ramp.image=warm,a.png"] {
        desk.refuses(&format!("{BENCH} cube.glb --sweep {sweep} --screenshot a.png"), 1, "not written over");
    }
}

#[test]
fn two_outputs_cannot_share_a_file() {
    let desk = Desk::new();
    desk.write("old.json", "mine");
    fs::hard_link(desk.path("old.json"), desk.path("hard.json")).unwrap();
    symlink("new.json", desk.path("soft.json")).unwrap();
    for flags in [
        "--json new.json --trace soft.json",
        "--json old.json --trace hard.json",
        "--json new.json --validate --validation-json new.json",
        "--json - --csv /dev/stdout",
    ] {
        desk.refuses_at_once(&format!("bench {flags}"), 1, "another output");
    }
}

#[test]
fn a_link_stays_a_link_and_a_file_keeps_its_permissions() {
    let desk = Desk::new().with_cube("cube.glb");
    symlink("real.obj", desk.path("link.obj")).unwrap();
    desk.draw("export cube.glb -o link.obj");
    fs::set_permissions(desk.path("real.obj"), Permissions::from_mode(0o600)).unwrap();
    desk.draw("export cube.glb --count 2 -o link.obj");
    assert!(desk.path("link.obj").is_symlink() && desk.text("real.obj").matches("\nf ").count() == 24);
    assert_eq!(desk.path("real.obj").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn streams_are_written_in_place() {
    let desk = Desk::new().with_cube("cube.glb");
    let bench = format!("\"$0\" {BENCH} cube.glb --validate");
    for rest in ["/dev/stdout >> log.txt", "- >> log.txt", "/dev/fd/3 3>> log.txt", "/dev/stderr 2>> log.txt"] {
        desk.write("log.txt", "earlier\n");
        let ran = Ran::of(&mut desk.shell(&format!("{bench} --json /dev/null --trace /dev/null --csv {rest}")));
        let log = desk.text("log.txt");
        assert!(ran.status == Some(0) && log.starts_with("earlier\n") && log.lines().count() == 4, "{rest}: {log}");
    }
    let script = format!("mkfifo pipe; cat pipe > got & {bench} --json pipe; wait; test -p pipe && rm pipe");
    assert!(Ran::of(&mut desk.shell(&script)).status == Some(0) && desk.json("got")["format_version"] == 1);
    desk.assert_refusal(desk.shell(&format!("{bench} --csv - >> cube.glb")), 1, "not written over");

    let mut turn = desk.command("render cube.glb --size 16x16 --frames 3 -o - --validate");
    let apng = png::Decoder::new(std::io::Cursor::new(turn.output().unwrap().stdout)).read_info().unwrap();
    assert_eq!(apng.info().animation_control.unwrap().num_frames, 3);
    assert!(!desk.path("-").exists());
}

#[test]
fn standard_output_carries_nothing_but_the_json() {
    let desk = Desk::new().with_cube("cube.glb");
    for flags in ["--json -", "--json /dev/stdout", "--validation-json - --inject leaked-buffer"] {
        let ran = desk.run(&format!("{BENCH} cube.glb --validate {flags}"));
        assert_eq!(serde_json::from_str::<Value>(&ran.out).unwrap()["format_version"], 1, "{flags}");
        assert!(ran.err.contains("median"), "{}", ran.err);
    }
}

/// Starts a long animation, and waits until its temporary file is being filled.
#[cfg(target_os = "linux")]
fn begin_writing(desk: &Desk, preparation: &str) -> Child {
    let script = format!("{preparation} exec \"$0\" render cube.glb --size 16x16 --frames 1000000 -o long.apng");
    // The tests themselves may have been started with signals ignored, which a shell cannot undo.
    let mut shell = Command::new("env");
    shell.args(["--default-signal=INT,TERM,HUP,QUIT", "sh", "-c", &script, env!("CARGO_BIN_EXE_inkhull")]);
    let mut child = shell.current_dir(desk.path("")).spawn().unwrap();
    let is_filling = |path: &PathBuf| {
        path.to_string_lossy().contains(".inkhull-") && path.metadata().is_ok_and(|found| found.len() > 0)
    };
    while !desk.contents().keys().any(is_filling) {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(20));
    }
    child
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_leaves_the_earlier_file_and_no_other() {
    let desk = Desk::new().with_cube("cube.glb");
    desk.write("long.apng", "earlier");
    let before = desk.contents();
    // The last is how `nohup` starts a program.
    for (preparation, signals, fatal) in [
        ("", "INT", 2),
        ("", "TERM", 15),
        ("", "HUP", 1),
        ("ulimit -c 0;", "QUIT", 3),
        ("trap '' HUP;", "HUP TERM", 15),
    ] {
        let mut child = begin_writing(&desk, preparation);
        desk.shell(&format!("for signal in {signals}; do kill -$signal {}; done", child.id())).status().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(fatal));
        assert!(desk.contents() == before, "{signals}");
    }
}
