//! Moving pictures.

use crate::{
    Desk, Ran,
    builder::{Gltf, Shape},
};
use glam::Vec3;
use serde_json::{Value, json};
use std::{collections::BTreeSet, fs::File, io::BufReader, process::Command};

const TURN: &str = "render --size 48x48 --turntable --frames 4 --fps 5 --clip walk";

#[test]
fn a_range_of_frames_is_the_same_as_in_the_whole_run() {
    let desk = Desk::new();
    desk.draw(&format!("{TURN} -o all.png"));
    desk.draw(&format!("{TURN} -o part_##.png --range 2..3"));
    assert!(
        desk.picture("part_02.png") == desk.picture("all-0002.png")
            && desk.picture("part_03.png") == desk.picture("all-0003.png")
    );
    assert!(desk.picture("all-0000.png") != desk.picture("all-0002.png"));
    assert!(!desk.path("part_01.png").exists() && !desk.path("all-0004.png").exists());

    desk.draw(&format!("{TURN} -o turn.apng"));
    let mut apng = png::Decoder::new(BufReader::new(File::open(desk.path("turn.apng")).unwrap())).read_info().unwrap();
    assert_eq!(apng.info().animation_control.unwrap().num_frames, 4);
    for number in 0..4 {
        let mut pixels = vec![0; 48 * 48 * 4];
        apng.next_frame(&mut pixels).unwrap();
        assert_eq!(apng.info().frame_control.map(|frame| (frame.delay_num, frame.delay_den)), Some((1, 5)));
        assert!(pixels == *desk.picture(&format!("all-000{number}.png")));
    }
}

#[test]
fn a_gif_plays_one_loop_of_the_clip_in_its_own_time() {
    let desk = Desk::new().with_cube("cube.glb");
    desk.draw("render cube.glb --size 32x32 --fps 3 -o rise.gif");
    let decoder = gif::DecodeOptions::new().read_info(File::open(desk.path("rise.gif")).unwrap()).unwrap();
    let frames: Vec<_> = decoder.into_iter().map(Result::unwrap).collect();
    assert_eq!((frames.len(), frames.iter().map(|frame| frame.delay).sum::<u16>()), (6, 200));
    assert!(frames[0].buffer != frames[5].buffer);
}

#[test]
fn a_frame_that_lacks_room_for_its_layers_is_drawn_again() {
    // Sixty faint veils come into view in the third frame.
    let veil = |index: u8| Shape::quad().moved(Vec3::new(-0.5, -0.5, 0.002 * f32::from(index)));
    let mut file = Gltf::of(&(1..60).map(veil).fold(veil(0), Shape::and));
    file.material(json!({ "alphaMode": "BLEND", "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 0.04] } }));
    file.animate(0, "translation", &[0.0, 1.0, 2.0, 9.0], &[[0.0, 9.0, 0.0], [0.0, 9.0, 0.0], [0.0; 3], [0.0; 3]]);
    let desk = Desk::new();
    desk.write("veils.glb", file.glb());
    desk.draw(
        "render veils.glb --size 48x48 --eye 0,0,1.5 --target 0,0,0 --fps 1 --frames 6 --supersample 2 -o ##.png",
    );
    let frames = [0, 1, 2, 3, 4, 5].map(|number| desk.picture(&format!("0{number}.png")));
    assert!(frames[0] == frames[1] && frames[1] != frames[2]);
    assert!(frames[2..].iter().all(|frame| *frame == frames[5]));
}

#[test]
fn supersampling_changes_neither_lines_nor_bloom() {
    let desk = Desk::new();
    let look = "--set lines.strength=1 --set bloom.strength=1 --set bloom.threshold=0.3 --background #000000";
    // The light in each block of 16 by 16 pixels.
    let [plain, smooth] = [1, 3].map(|factor| {
        desk.draw(&format!("render --size 96x128 {look} --supersample {factor} -o {factor}.png"));
        image::imageops::thumbnail(&desk.picture(&format!("{factor}.png")), 6, 8)
    });
    assert!(plain.iter().zip(&*smooth).all(|(a, b)| a.abs_diff(*b) <= 3), "{plain:?} {smooth:?}");
    assert!(desk.picture("1.png") != desk.picture("3.png"));
}

impl Desk {
    /// What ffmpeg or ffprobe prints. `line` is split at spaces.
    fn tool(&self, program: &str, line: &str) -> Vec<u8> {
        let mut command = Command::new(program);
        let output = command.args(["-v", "error"]).args(line.split(' ')).current_dir(self.path("")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    fn streams(&self, name: &str) -> Value {
        let json = self.tool("ffprobe", &format!("-count_frames -show_streams -of json file:{name}"));
        serde_json::from_slice::<Value>(&json).unwrap()["streams"].take()
    }

    fn names(&self) -> BTreeSet<String> {
        self.path("").read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }
}

/// The mean difference of two runs of pixels, each as it would show over black.
fn difference(ours: &[u8], theirs: &[u8]) -> f32 {
    let shown = |&[r, g, b, a]: &[u8; 4]| [r, g, b, 255].map(|channel| f32::from(channel) * f32::from(a) / 255.0);
    let pairs = ours.as_chunks().0.iter().flat_map(shown).zip(theirs.as_chunks().0.iter().flat_map(shown));
    pairs.map(|(a, b)| (a - b).abs()).sum::<f32>() / ours.len() as f32
}

const RISE: &str = "render cube.glb --size 65x49 --fps 4 --time 0.25 --range 2..5";

#[test]
fn an_mp4_has_the_frames_their_colours_and_the_sound_of_its_range() {
    let desk = Desk::new().with_cube("cube.glb");
    // A tone from 1 s to 1.5 s, where the file ends. The range is from 0.75 s to 1.75 s.
    desk.tool("ffmpeg", "-f lavfi -i sine=duration=0.5,adelay=1000 file:-a:tone.wav");
    let rise = format!("{RISE} --background #E03010");
    desk.draw(&format!("{rise} -o ##.png"));
    let ran = desk.run(&format!("{rise} --sound=-a:tone.wav --output=-b:rise.mp4 --validate"));
    assert!(ran.status == Some(0) && ran.err.contains("66x50") && ran.err.contains("frames a second"), "{}", ran.err);

    let picture = &desk.streams("-b:rise.mp4")[0];
    let expected = json!({
        "codec_name": "h264", "pix_fmt": "yuv420p", "nb_read_frames": "4", "r_frame_rate": "4/1", "width": 66,
        "height": 50, "color_range": "tv", "color_space": "bt709", "color_primaries": "bt709", "color_transfer": "bt709",
    });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&picture[key], value, "{key}"));
    let decode = "-sws_flags accurate_rnd+full_chroma_int -vf format=rgba,crop=65:49:0:0 -f rawvideo -";
    let frames = desk.tool("ffmpeg", &format!("-i file:-b:rise.mp4 {decode}"));
    for (number, frame) in (2..).zip(frames.chunks(65 * 49 * 4)) {
        assert!(frame.iter().zip([0xE0, 0x30, 0x10]).all(|(a, b)| a.abs_diff(b) <= 2), "{:?}", &frame[..3]);
        let off_by = |number: &u32| (1e3 * difference(frame, &desk.picture(&format!("0{number}.png")))) as u32;
        assert!((2..6).min_by_key(off_by) == Some(number) && off_by(&number) < 3000, "{}", off_by(&number));
    }

    let sound = desk.tool("ffmpeg", "-i file:-b:rise.mp4 -ac 1 -ar 8000 -f s8 -");
    let is_loud = |twentieth: &[u8]| twentieth[100..300].iter().any(|&sample| (sample as i8).abs() > 4);
    let loud: Vec<_> = sound.chunks_exact(400).map(is_loud).collect();
    assert_eq!(loud, Vec::from_iter((0..20).map(|twentieth| (5..15).contains(&twentieth))));
}

#[test]
fn a_scene_file_has_its_own_settings_and_flags_override_them() {
    let desk = Desk::new().with_cube("cube.glb");
    let export = "[export]\nfps = 2\nframes = 6\nrange = [2, 3]\nsound = \"song.wav\"";
    desk.write("a.scene.toml", format!("version = 1\ntime = 1.5\n{export}\n[[actors]]\nmodel = \"cube.glb\"\n"));
    for flags in ["-o still.png", "-o a##.png", "--fps 4 -o b##.png"] {
        desk.draw(&format!("render a.scene.toml --size 24x24 {flags}"));
    }
    let pictures = Vec::from_iter(desk.names().into_iter().filter(|name| name.ends_with(".png")));
    assert_eq!(pictures.join(" "), "a02.png a03.png b04.png b05.png b06.png b07.png still.png");
    let [still, a2, a3, b6] = ["still.png", "a02.png", "a03.png", "b06.png"].map(|name| desk.picture(name));
    assert!(still == a3 && a3 == b6 && a2 != a3);

    // The clip takes 2 s. A file's range ends with it, and a flag's must.
    desk.write("b.scene.toml", "version = 1\n[export]\nfps = 2\nrange = [3, 5]\n[[actors]]\nmodel = \"cube.glb\"\n");
    desk.draw("render b.scene.toml --size 24x24 -o c##.png");
    assert!(desk.picture("c03.png") == a3 && !desk.path("c04.png").exists());
    desk.run("render b.scene.toml --size 24x24 --range 3..5 -o d##.png").assert_fails_with(&["the last is 3"]);
}

#[test]
fn a_webm_keeps_transparency_and_an_odd_size() {
    let desk = Desk::new().with_cube("cube.glb");
    desk.draw(&format!("{RISE} --background transparent -o ##.png"));
    desk.draw(&format!("{RISE} --background transparent -o rise.webm"));
    let streams = desk.streams("rise.webm");
    assert!(streams[0]["width"] == 65 && streams[0]["color_space"] == "bt709" && streams[1].is_null(), "{streams}");
    // ffmpeg's own decoder drops the alpha.
    let frames = desk.tool("ffmpeg", "-c:v libvpx-vp9 -i rise.webm -pix_fmt rgba -f rawvideo -");
    let expected = Vec::from_iter((2..6).flat_map(|number| desk.picture(&format!("0{number}.png")).into_raw()));
    assert!(frames.len() == expected.len() && frames[3] < 3 && difference(&frames, &expected) < 1.5);
}

#[test]
fn a_video_that_fails_says_why_and_changes_nothing() {
    let desk = Desk::new().with_cube("cube.glb");
    desk.write("rise.mp4", "earlier");
    desk.write("song.mp3", "no song");
    let (before, rise) = (desk.names(), format!("{RISE} --size 16x16 -o rise.mp4"));
    for (flags, status, words) in [
        ("--background transparent", 2, "WebM"),
        ("--sound song.mp3 -o rise.gif", 2, "can have sound"),
        ("--sound gone.mp3", 1, "gone.mp3"),
        ("--sound rise.mp4", 1, "is an input"),
        ("--sound song.mp3", 1, "ffmpeg failed: "),
    ] {
        let ran = desk.run(&format!("{rise} {flags}"));
        assert!(ran.status == Some(status) && ran.err.contains(words), "{flags}: {}", ran.err);
        assert!(!words.starts_with("ffmpeg") || ran.err.contains("song.mp3"), "{}", ran.err);
    }
    Ran::of(desk.command(&rise).env("PATH", desk.path(""))).assert_fails_with(&["ffmpeg", "Install"]);
    #[cfg(unix)]
    {
        // An ffmpeg that finds no room after its first 512 bytes.
        let tools = Desk::new();
        tools.write("ffmpeg", "#!/bin/sh\ntrap '' XFSZ; ulimit -f 1; PATH=${PATH#*:}; exec ffmpeg \"$@\"\n");
        assert!(Command::new("chmod").arg("+x").arg(tools.path("ffmpeg")).status().unwrap().success());
        let path = format!("{}:{}", tools.path("").display(), std::env::var("PATH").unwrap());
        let ran = Ran::of(desk.command(&format!("{rise} -o rise.webm")).env("PATH", path));
        assert!(ran.status == Some(1) && ran.err.contains("File too large"), "{}", ran.err);
    }
    assert!(desk.names() == before && desk.text("rise.mp4") == "earlier");
}

#[cfg(unix)]
#[test]
fn a_video_that_is_ended_leaves_nothing() {
    let desk = Desk::new().with_cube("cube.glb");
    let before = desk.names();
    let mut child = desk.command("render cube.glb --size 16x16 --frames 1000000 -o long.mp4").spawn().unwrap();
    while !desk.names().iter().any(|name| desk.path(name).join("video").exists()) {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    Command::new("sh").args(["-c", &format!("kill {}", child.id())]).status().unwrap();
    assert!(!child.wait().unwrap().success() && desk.names() == before);
}
