use crate::desktop::{App, Desktop, INKHULL, at, count, wait_for};
use image::{RgbaImage, imageops};
use std::collections::BTreeSet;

/// Places in the dialog for a moving picture without sound, in which a row is 30 points high.
const FORMAT: [u32; 2] = [220, 77];
const WIDTH: [u32; 2] = [180, 137];
const TRANSPARENT: [u32; 2] = [154, 197];
const RANGE: [u32; 2] = [180, 287];
const EXPORT: [u32; 2] = [170, 323];
const CAMERA: [u32; 2] = [220, 413];
const GO_TO_FIRST: [u32; 2] = [180, 443];
const REMOVE_SECOND: [u32; 2] = [270, 473];
/// The middle and the end of the time bar.
const BAR: [[u32; 2]; 2] = [[595, 692], [778, 692]];
/// A frame of 9:16.
const FRAME: &str = "344x612+448+52";

impl App<'_> {
    /// Picks the entry with this index from the list at `place`.
    fn pick(&self, place @ [x, y]: [u32; 2], index: u32) {
        self.click(place);
        self.click([x, y + 31 + 24 * index]);
    }

    fn type_pair(&self, place: [u32; 2], [first, second]: [u32; 2]) {
        self.click(place);
        self.act(&format!("type {first}\t{second}\n"));
    }
}

fn picture(desktop: &Desktop, name: &str) -> RgbaImage {
    image::open(desktop.home.path(name)).unwrap().into_rgba8()
}

fn names(desktop: &Desktop) -> BTreeSet<String> {
    desktop.home.path("").read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn a_keyed_camera_is_exported_as_the_frame_shows_it_and_as_render_draws_it() {
    let desktop = Desktop::new();
    let mut app = desktop.open("cube.glb --style xps");
    app.act("key ctrl+e");
    app.pick(FORMAT, 5);
    app.type_pair(WIDTH, [45, 80]);
    app.click(TRANSPARENT);
    // Away from its tooltip.
    app.send("mousemove --window WINDOW 100 650");
    let front = app.area(FRAME);
    let squares = [204, 153].map(|grey| count(&front, |color| color == [grey; 3]));
    assert!(squares.iter().all(|&pixels| pixels > 40_000), "{squares:?}");

    // Keys at 0, 2 and 4 s, of which the second is removed again.
    app.act("key k");
    for time in BAR {
        app.click(time);
        app.drag(at::VIEW, [660, 430]);
        app.act("key k");
    }
    let last = app.area(FRAME);
    app.click(REMOVE_SECOND);
    app.click(GO_TO_FIRST);
    assert!(app.area(FRAME) == front && last != front);
    let marks = |x: u32| count(&app.area(&format!("40x6+{}+701", x - 20)), |color| color == [0xff, 0xc9, 0x4f]);
    assert!(marks(414) > 10 && marks(BAR[0][0]) == 0 && marks(BAR[1][0]) > 10);

    app.type_pair(RANGE, [98, 99]);
    app.click(EXPORT);
    app.choose("shot-##");
    app.hear("Exported shot-##.png: 2 frames");
    // The camera has all but reached its last key. Where the cube is solid, the frame shows what the file has.
    let (exported, shown) = (picture(&desktop, "shot-99.png"), imageops::thumbnail(&last, 45, 80));
    let is_square = |[red, green, blue]: [u8; 3]| red == green && green == blue && (153..=204).contains(&red);
    let is_alike = |(file, shown): (&image::Rgba<u8>, &image::Rgb<u8>)| match file[3] {
        0 => is_square(shown.0),
        _ => (0..3).all(|channel| file[channel].abs_diff(shown[channel]) < 12),
    };
    let unlike = exported.pixels().zip(shown.pixels()).filter(|&pair| !is_alike(pair)).count();
    let solid = exported.pixels().filter(|pixel| pixel[3] == 255).count();
    assert!(solid > 1000 && unlike < 300, "{unlike} of {solid}");

    app.act("key ctrl+s");
    app.choose("shot");
    app.hear("Saved shot.scene.toml");
    assert!(
        desktop.command(INKHULL).args(["render", "shot.scene.toml", "-o", "again-##.png"]).status().unwrap().success()
    );
    assert!(exported == picture(&desktop, "again-99.png") && !desktop.home.path("again-97.png").exists());

    app.pick(CAMERA, 2);
    app.drag(at::VIEW, [660, 430]);
    app.send("key ctrl+s");
    app.hear("Saved shot.scene.toml");
    assert!(desktop.home.read("shot.scene.toml").contains("motion = \"follow\""));
    app.quit();
}

#[test]
fn a_video_is_cancelled_from_the_live_window_and_leaves_the_earlier_file() {
    let desktop = Desktop::new();
    let scene =
        "version = 1\n[picture]\nsize = [32, 32]\n[export]\nframes = 1000000\n[[actors]]\nmodel = \"ball.glb\"\n";
    desktop.home.write("long.scene.toml", scene);
    desktop.home.write("long.mp4", "earlier");
    let mut app = desktop.open_as_remembered("long.scene.toml --style xps");
    app.act("key ctrl+e");
    app.pick(FORMAT, 1);
    let (before, [x, y]) = (names(&desktop), [280, EXPORT[1] + 30]);
    let start = |app: &App| {
        app.click([x, y]);
        // The second is the answer to "Replace it?".
        app.act("key Return");
        app.send("key Return");
        wait_for("ffmpeg", || {
            names(&desktop).iter().find(|name| desktop.home.path(name).join("video").exists()).cloned()
        });
    };
    start(&app);
    app.send(&format!("mousemove --window WINDOW {x} {y} click 1"));
    app.hear("Cancelled the export of long.mp4");
    assert!(names(&desktop) == before && desktop.home.read("long.mp4") == "earlier");

    start(&app);
    app.interrupt();
    app.ends();
    assert!(names(&desktop) == before && desktop.home.read("long.mp4") == "earlier");
}

#[test]
fn keys_that_zoom_leave_a_saved_scene_saved() {
    let desktop = Desktop::new();
    let key = |time, fov| format!("[[camera.keys]]\ntime = {time}\neye = [0, 0, 5]\ntarget = [0, 0, 0]\nfov = {fov}\n");
    let scene = "version = 1\n[[actors]]\nmodel = \"ball.glb\"\n[camera]\nmotion = \"keys\"\n";
    desktop.home.write("zoom.scene.toml", [scene, &key(0, 40), &key(1, 60)].concat());
    let app = desktop.open_moving("zoom.scene.toml --style xps");
    wait_for("the scene", || app.title().contains("zoom").then_some(()));
    app.act("key space");
    assert!(!app.title().contains('*'), "{}", app.title());
    app.quit();
}
