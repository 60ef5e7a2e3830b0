//! A display with a window manager and a folder, and the app running on it.

use crate::gltf::{Gltf, Shape};
use image::RgbImage;
use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    path::PathBuf,
    process::{Child, Command, ExitStatus, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

/// Places in a window with no section unfolded.
pub mod at {
    /// The ends of a slider in the sidebar, and the height of a row.
    pub const LEFT: u32 = 146;
    pub const RIGHT: u32 = 295;
    pub const THICKNESS: u32 = 47;
    pub const CROWD: u32 = 233;
    pub const RAMP_EDITOR: [u32; 2] = [100, 359];
    pub const POSE: [u32; 2] = [100, 419];
    pub const CAMERA_AND_CROWD: [u32; 2] = [100, 449];
    pub const PERFORMANCE: [u32; 2] = [100, 479];
    pub const VIEW: [u32; 2] = [620, 400];
}

/// Waits for something that a slow machine may take long to do.
#[track_caller]
pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(120), "waited in vain for {what}");
        sleep(Duration::from_millis(20));
    }
}

/// A process that ends with its test.
pub struct Process(pub Child);

impl Process {
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap_or_else(|error| panic!("{:?} did not start: {error}", command.get_program())))
    }

    /// Whether none of its threads runs, or waits for a core or the disk.
    fn sleeps(&self) -> bool {
        let threads = fs::read_dir(format!("/proc/{}/task", self.0.id())).unwrap().flatten();
        let mut states = threads.flat_map(|thread| fs::read_to_string(thread.path().join("stat")));
        states.all(|state| !state.contains(") R ") && !state.contains(") D "))
    }

    fn signal(&self, name: &str) {
        assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.0.id())]).status().unwrap().success());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// A folder with `ball.glb` and `cube.glb`, which is the app's home and working folder.
pub struct Home(tempfile::TempDir);

impl Home {
    pub fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        home.write("ball.glb", Gltf::of(&Shape::sphere(24)).glb());
        home.write("cube.glb", Gltf::of(&Shape::cube()).glb());
        home
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// A command that runs here, and sees no display.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
            .env("HOME", self.0.path())
            .env("XDG_CONFIG_HOME", self.path("config"))
            .env("XDG_RUNTIME_DIR", self.0.path())
            // A window draws enough frames for its shaders to be worth optimising.
            .env_remove("GALLIVM_PERF")
            // Or else each test would compile the same shaders again, in its new home.
            .env("MESA_SHADER_CACHE_DIR", env!("CARGO_TARGET_TMPDIR"));
        command
    }
}

pub const INKHULL: &str = env!("CARGO_BIN_EXE_inkhull");

pub struct Desktop {
    manager: Process,
    server: Process,
    display: String,
    scale: f32,
    pub home: Home,
}

impl Desktop {
    pub fn new() -> Self {
        Self::with(24, 1.0)
    }

    /// With this many bits to a pixel, and pixels to a point.
    pub fn with(depth: u32, scale: f32) -> Self {
        let home = Home::new();
        let mut server = home.command("Xvfb");
        server.args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", &format!("1400x1000x{depth}")]);
        let mut server = Process::start(server.stdout(Stdio::piped()).stderr(Stdio::null()));
        let display =
            format!(":{}", BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap());
        let mut manager = home.command("openbox");
        manager.args(["--startup", "touch ready"]).env("DISPLAY", &display);
        let manager = Process::start(manager.stdout(Stdio::null()).stderr(Stdio::null()));
        wait_for("openbox", || home.path("ready").exists().then_some(()));
        Self { manager, server, display, scale, home }
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = self.home.command(program);
        command.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", self.scale.to_string());
        command
    }

    pub fn lose_display(&self) {
        self.server.signal("TERM");
    }

    pub fn xdotool(&self, words: &str) -> String {
        let output = self.command("xdotool").args(words.split(' ')).output().expect("xdotool is installed");
        String::from_utf8_lossy(&output.stdout).trim().into()
    }

    /// Opens a window of 900x720, in which [`App::picture`] is clear of all panels.
    pub fn open(&self, arguments: &str) -> App<'_> {
        self.open_as_remembered(&format!("--size 900x720 {arguments}"))
    }

    pub fn open_as_remembered(&self, arguments: &str) -> App<'_> {
        let app = self.open_moving(arguments);
        app.rest();
        app
    }

    /// Does not wait for a rest, which a clip that plays never takes.
    pub fn open_moving(&self, arguments: &str) -> App<'_> {
        let mut command = self.command(INKHULL);
        command.args(["--validate", "--msaa", "1"]).args(arguments.split_whitespace());
        let process = Process::start(command.stderr(File::create(self.home.path("log")).unwrap()));
        let mut app = App { desktop: self, process, window: String::new(), log_read: 0 };
        // The title gets its dash with the first frame.
        app.window =
            wait_for("the window", || Some(self.xdotool("search --name .-.inkhull")).filter(|id| !id.is_empty()));
        app.send("windowactivate --sync WINDOW");
        app
    }
}

pub struct App<'a> {
    desktop: &'a Desktop,
    process: Process,
    window: String,
    log_read: usize,
}

impl App<'_> {
    /// Runs xdotool.
    pub fn send(&self, words: &str) -> String {
        self.desktop.xdotool(&words.replace("WINDOW", &self.window))
    }

    /// Waits until the app has stopped using the CPU, which shows that it has taken all input, and that it idles.
    #[track_caller]
    pub fn rest(&self) {
        let ticks = || {
            let status = fs::read_to_string(format!("/proc/{}/stat", self.process.0.id())).unwrap();
            status.split(' ').skip(13).take(2).map(|field| field.parse::<u64>().unwrap()).sum::<u64>()
        };
        // On a busy machine, a thread with work to do can go that long without a turn.
        let is_idle = || [&self.process, &self.desktop.server, &self.desktop.manager].into_iter().all(Process::sleeps);
        wait_for("the app to rest", || {
            let before = ticks();
            sleep(Duration::from_millis(120));
            (is_idle() && ticks() == before).then_some(())
        });
    }

    /// Sends input, and waits until it has been taken.
    #[track_caller]
    pub fn act(&self, words: &str) {
        self.send(words);
        self.rest();
    }

    pub fn click(&self, [x, y]: [u32; 2]) {
        self.act(&format!("mousemove --window WINDOW {x} {y} click 1"));
    }

    pub fn drag(&self, [x, y]: [u32; 2], [to_x, to_y]: [u32; 2]) {
        self.act(&format!(
            "mousemove --window WINDOW {x} {y} mousedown 1 mousemove --window WINDOW {to_x} {to_y} mouseup 1"
        ));
    }

    /// Answers the open file dialog.
    pub fn choose(&self, name: &str) {
        self.send(&format!("type {name}"));
        self.send("key Return");
    }

    /// Does what Ctrl-C in its terminal does.
    pub fn interrupt(&self) {
        self.process.signal("INT");
    }

    /// Sends the signal with this name, and waits for the end.
    pub fn end_by(mut self, signal: &str) {
        self.process.signal(signal);
        self.status();
    }

    /// Presses Ctrl-C until it ends, while its display does not answer. So the first cannot be heeded.
    pub fn interrupt_while_stuck(mut self) -> ExitStatus {
        self.desktop.server.signal("STOP");
        let status = wait_for("the end", || {
            self.process.0.try_wait().unwrap().or_else(|| {
                self.interrupt();
                None
            })
        });
        self.desktop.server.signal("CONT");
        status
    }

    /// Waits for the end.
    #[track_caller]
    pub fn status(&mut self) -> ExitStatus {
        wait_for("the end", || self.process.0.try_wait().unwrap())
    }

    pub fn title(&self) -> String {
        self.send("getwindowname WINDOW")
    }

    /// Waits for the app to say `words`, after what it was last heard to say.
    #[track_caller]
    pub fn hear(&mut self, words: &str) -> String {
        let said = wait_for(words, || {
            Some(self.desktop.home.read("log").split_off(self.log_read))
                .filter(|said| said.contains(words) && said.ends_with('\n'))
        });
        self.log_read += said.len();
        said
    }

    /// What the display shows of the view, below the notices and the timings.
    pub fn picture(&self) -> RgbImage {
        self.area("560x400+340+260")
    }

    /// The last pixel of this colour in the view from left to right, in the window.
    #[track_caller]
    pub fn rightmost(&self, color: [u8; 3]) -> [u32; 2] {
        let view = self.area("560x600+340+60");
        let (x, y, _) = view.enumerate_pixels().filter(|(.., own)| own.0 == color).max_by_key(|&(x, ..)| x).unwrap();
        [340 + x, 60 + y]
    }

    /// Saves the picture and copies the command line, and gives that line once `render` has drawn the same from it.
    pub fn command_line_of_screenshot(&mut self, name: &str) -> String {
        self.send("key F12");
        self.hear(name);
        self.send("key ctrl+shift+c");
        let line = self.hear("Copied").lines().last().unwrap().to_owned();
        let render = line.replacen("inkhull", "\"$0\" render -o again.png", 1);
        assert!(self.desktop.command("sh").args(["-c", &render, INKHULL]).status().unwrap().success());
        let [shot, again] = [name, "again.png"].map(|name| image::open(self.desktop.home.path(name)).unwrap());
        assert!(shot == again, "{line}");
        line
    }

    /// What the display shows of a part of the window, given as `WxH+X+Y`.
    pub fn area(&self, geometry: &str) -> RgbImage {
        self.rest();
        // Without the window, `import` would wait for a click.
        assert!(self.title().contains("inkhull"), "the window has gone");
        let crop = ["-window", &self.window, "-crop", geometry, "bmp:-"];
        let output = self.desktop.command("import").args(crop).output().expect("ImageMagick is installed");
        image::load_from_memory(&output.stdout).unwrap().into_rgb8()
    }

    /// Waits for a clean end; any validation message would make the status 3.
    #[track_caller]
    pub fn ends(mut self) {
        assert_eq!(self.status().code(), Some(0));
    }

    #[track_caller]
    pub fn quit(self) {
        self.send("key ctrl+q");
        self.ends();
    }
}

impl Drop for App<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the app said:\n{}", self.desktop.home.read("log"));
        }
    }
}

/// How many pixels `holds` is true of.
pub fn count(picture: &RgbImage, holds: impl Fn([u8; 3]) -> bool) -> usize {
    picture.pixels().filter(|pixel| holds(pixel.0)).count()
}

pub fn ink(picture: &RgbImage) -> usize {
    count(picture, |color| color == [0; 3])
}

pub fn red(picture: &RgbImage) -> usize {
    count(picture, |color| color == [255, 0, 0])
}
