//! Scene files, with no GPU.

use super::*;
use crate::{
    model::Transform,
    scene::{Camera, CameraKey},
    style::Gradient,
};
use glam::{Quat, Vec3};
use std::{fs, path::PathBuf};

const WRITTEN: &str = r##"# The duel.
version = 1

[camera]
eye = [0, 1, 9] # from the stalls
target = [0, 1, 0]

[picture]
background = "#ffcc00"

# The one who leaves.
[[actors]]
name = "Ann"
position = [-1.5, 0, 0]

# The one who stays.
[[actors]]
name = "Bo"
position = [1, 0, 0] # by the door
clip = ["wave"]

[actors.bones]
head = { rotation = [0, 30, 0] } # toward Ann

[[actors]] # Blunt.
model = 'props\sword.glb'
attach = { to = "Bo", bone = "rightHand" }
"##;

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    fn open(&self, text: &str) -> Result<Document, Error> {
        fs::write(self.path("a.scene.toml"), text).unwrap();
        Document::open(&self.path("a.scene.toml"))
    }

    fn saved(&self, document: &Document, name: &str) -> String {
        document.save(&self.path(name)).unwrap();
        fs::read_to_string(self.path(name)).unwrap()
    }
}

#[test]
fn saving_touches_only_what_has_changed_and_comments_stay_with_their_actors() {
    let folder = Folder::new();
    for text in [WRITTEN.into(), WRITTEN.replace('\n', "\r\n")] {
        assert_eq!(folder.saved(&folder.open(&text).unwrap(), "a.scene.toml"), text);
    }
    let mut document = folder.open(WRITTEN).unwrap();
    assert_eq!(document.actors[2].model, Some(folder.path("props/sword.glb")));
    document.actors.remove(0);
    document.actors[0].position = Some(Vec3::new(0.1, 0.0, 2.0));
    let (start, end) = (WRITTEN.find("# The one who leaves").unwrap(), WRITTEN.find("# The one who stays").unwrap());
    let expected = [&WRITTEN[..start], &WRITTEN[end..]].concat().replace("[1, 0, 0]", "[0.1, 0.0, 2.0]");
    assert_eq!(folder.saved(&document, "a.scene.toml"), expected);

    fs::create_dir(folder.path("deeper")).unwrap();
    let moved = expected.replace(r"'props\sword.glb'", r#""../props/sword.glb""#);
    assert_eq!(folder.saved(&document, "deeper/b.scene.toml"), moved);

    // A typo in the original is neither written over, nor in the way of another name.
    folder.open("# Mine.\nvesion = 1").unwrap_err();
    assert!(document.save(&folder.path("a.scene.toml")).unwrap_err().to_string().contains("a.scene.toml:2"));
    assert!(folder.saved(&document, "c.scene.toml").contains("name = \"Bo\""));
}

#[cfg(unix)]
#[test]
fn a_path_through_a_link_still_leads_there_from_another_folder() {
    let folder = Folder::new();
    ["a", "b", "store"].iter().for_each(|name| fs::create_dir(folder.path(name)).unwrap());
    std::os::unix::fs::symlink("../store", folder.path("a/props")).unwrap();
    fs::write(folder.path("a/s.scene.toml"), WRITTEN).unwrap();
    let document = Document::open(&folder.path("a/s.scene.toml")).unwrap();
    assert_eq!(folder.saved(&document, "a/t.scene.toml"), WRITTEN);
    let moved = WRITTEN.replace(r"'props\sword.glb'", r#""../store/sword.glb""#);
    assert_eq!(folder.saved(&document, "b/s.scene.toml"), moved);
}

fn random_document(random: &mut fastrand::Rng, folder: &Folder) -> Document {
    fn some<T>(random: &mut fastrand::Rng, make: impl FnOnce(&mut fastrand::Rng) -> T) -> Option<T> {
        random.bool().then(|| make(random))
    }
    let point =
        |random: &mut fastrand::Rng| Vec3::from([(); 3].map(|()| random.f32() * 10_f32.powi(random.i32(-9..4))));
    let mut document = Document { time: random.f64(), actors: Vec::new(), ..Document::default() };
    for number in 0..random.usize(1..5) {
        let offset = |random: &mut fastrand::Rng| bones::Offset {
            rotation: Quat::from_scaled_axis(point(random)),
            translation: some(random, point).unwrap_or_default(),
            ..Default::default()
        };
        let bone = |random: &mut fastrand::Rng| {
            (random.choice(["bones", "time", "左 \"a\".b", ""]).unwrap().into(), offset(random))
        };
        document.actors.push(Actor {
            name: Some(format!("n{number}")),
            model: some(random, |random| folder.path(["a.glb", "gone/b", "c d.vrm"][random.usize(..3)])),
            attach: some(random, |_| Attachment { to: "n0".into(), bone: "head".into() }).filter(|_| number > 0),
            position: some(random, point),
            rotation: point(random),
            hidden: random.bool(),
            crowd: CrowdPlan { count: random.usize(1..3), in_step: random.bool(), ..CrowdPlan::default() },
            clips: vec!["walk".into(); random.usize(..3)],
            motions: vec![folder.path("m.vmd"); random.usize(..3)],
            speed: random.f32(),
            bones: some(random, |random| (0..random.usize(..4)).map(|_| bone(random)).collect()),
            morphs: some(random, |random| [("smile".into(), random.f32())].into()).unwrap_or_default(),
            ..Actor::default()
        });
    }
    random.shuffle(&mut document.actors);
    document.camera.follow = some(random, |_| "n0".into());
    for _ in 0..random.usize(..4) {
        let camera = Camera { eye: point(random) + 1e4, target: point(random), fov: 20.0 + random.f32() };
        document.camera.set_key(CameraKey::of(f64::from(random.u8(..4)) / 3.0, camera));
    }
    let motions = [CameraMotion::Still, CameraMotion::File(folder.path("tour")), document.camera.motion.clone()];
    document.camera.motion = random.choice(motions).unwrap();
    document.style.name = some(random, |_| folder.path("anime").display().to_string()).unwrap_or("xps".into());
    document.style.set = vec![format!("ramp.image={}", folder.path("r.png").display()); random.usize(..3)];
    document.style.ramp = some(random, |random| Gradient::built_in(Gradient::NAMES[random.usize(..4)]).unwrap());
    document.picture.background = some(random, |random| [random.u8(..), 0, 255]);
    document.picture.background_image = some(random, |_| folder.path("sky.png"));
    document.picture.size = some(random, |_| [1080, 1920]);
    document
}

#[test]
fn any_document_comes_back_from_a_file_that_held_any_other() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(20));
    folder.open(WRITTEN).unwrap();
    for _ in 0..60 {
        let document = Document { file: Some(folder.path("a.scene.toml")), ..random_document(&mut random, &folder) };
        let text = folder.saved(&document, "a.scene.toml");
        assert!(text.starts_with("# The duel.") && !text.contains(&*folder.path("").to_string_lossy()), "{text}");
        // A name that could be taken for a word has `./` before it.
        let plain = |path: &std::path::Path| PathBuf::from_iter(path.components()).display().to_string();
        assert_eq!(folder.open(&text).unwrap().with_paths(plain), document, "{text}");
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let folder = Folder::new();
    for (from, to, line, words) in [
        ("version = 1", "version = 2", 2, "scene files of version 1 only"),
        ("[camera]", "[camera", 4, ""),
        ("[camera]", "[camra]", 4, "no setting `camra`; did you mean `camera`?"),
        ("position = [1", "positon = [1", 19, "did you mean `position`?"),
        ("[-1.5, 0, 0]", "[-1.5, 0]", 14, "a list of 3 numbers"),
        ("[-1.5, 0, 0]", "[-1,5, 0, 0]", 14, "a list of 3 numbers"),
        ("[-1.5, 0, 0]", "[nan, 0, 0]", 14, "a number must be"),
        ("[-1.5, 0, 0]", "[0, 0, 0]\nscale = 0", 15, "`scale` must be above 0"),
        ("[-1.5, 0, 0]", "[0, 0, 0]\nspeed = \"2\"", 15, "expected a number"),
        ("[-1.5, 0, 0]", "[0, 0, 0]\ncrowd.kind = \"wonder\"", 15, "did you mean `wander`?"),
        ("[-1.5, 0, 0]", "[0, 0, 0]\nattach = { to = \"Ann\", bone = \"head\" }", 15, "stands on the ground"),
        ("\"Ann\"", "\"Bo\"", 18, "differ from those of the other actors"),
        ("to = \"Bo\"", "to = \"Bob\"", 27, "no actor `Bob`; did you mean `Bo`?"),
        ("[0, 30, 0]", "[0, 0, 0, 0]", 23, "three angles"),
        ("#ffcc00", "yellow", 9, "#RRGGBB"),
        ("[0, 1, 0]", "[0, 1, 0]\nmotion = \"toor\"", 7, "still, tour, keys"),
        ("[0, 1, 0]", "[0, 1, 0]\nversion = 1", 7, "move it above"),
        (
            "[0, 1, 0]",
            "[0, 1, 0]\n[style]\nset = [\n\"rim.power=2\",\n\"rim.powr=1\"]",
            10,
            "did you mean `rim.power`?",
        ),
    ] {
        let message = folder.open(&WRITTEN.replacen(from, to, 1)).unwrap_err().to_string();
        assert!(message.contains(&format!("a.scene.toml:{line}: ")) && message.contains(words), "{to}: {message}");
    }
    assert!(folder.open("\n").unwrap_err().to_string().ends_with("a.scene.toml: it is empty"));
    assert!(folder.open(&"[[actors]]\n".repeat(257)).unwrap_err().to_string().contains("256 entries at most"));
}

#[test]
fn a_damaged_file_is_refused_or_saves_as_it_reads() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(20));
    let lines = Vec::from_iter(WRITTEN.lines().chain([
        "actors = [{}]",
        "camera.keys = []",
        "[actors.crowd]",
        "bones.a.scale = [1, 2, 1]",
    ]));
    for _ in 0..300 {
        let mut text = lines[..WRITTEN.lines().count()].to_vec();
        for _ in 0..random.usize(1..5) {
            text.insert(random.usize(..text.len()), lines[random.usize(..lines.len())]);
            text.remove(random.usize(..text.len()));
        }
        if let Ok(mut document) = folder.open(&text.join("\n")) {
            document.actors.reverse();
            document.actors[0].speed = 2.0;
            let text = folder.saved(&document, "a.scene.toml");
            assert_eq!(folder.open(&text).unwrap(), document, "{text}");
        }
    }
}

#[test]
fn what_has_gone_missing_is_saved_again() {
    let folder = Folder::new();
    let lacking = "clip = \"jig\"\nmotion = \"jig.vmd\"\npose = \"gone.pose\"\nmorphs = { grin = 1 }\n[actors.bones]\nwing = { scale = [2, 2, 2] }";
    let text = WRITTEN.replace("clip = [\"wave\"]\n\n[actors.bones]", lacking).replace("rightHand", "thirdHand");
    let text = text.replace("\"Ann\"", "\"Ann\"\nmodel = \"ann.glb\"\nclip = \"run\"\nbones.arm.rotation = [1, 2, 3]");
    let document = folder.open(&text).unwrap();
    assert!(Cast::load(&document.actors, CrowdKind::Grid).err().unwrap().to_string().contains("ann.glb"));

    let (mut cast, _) = Cast::load_what_there_is(&document.actors, CrowdKind::Grid);
    let said = Vec::from_iter(cast.warnings()).join("\n");
    for name in ["ann.glb", "jig.vmd", "\"jig\"", "gone.pose", "grin", "wing", "sword.glb", "thirdHand"] {
        assert!(said.contains(name), "{name}: {said}");
    }
    (0..3).for_each(|index| cast.renew(index, cast.members[index].reload().unwrap()));
    assert_eq!(folder.saved(&Document { actors: cast.actors(), ..document.clone() }, "a.scene.toml"), text);

    // The pose outlasts a version of the model that calls the bone otherwise.
    let (bo, head) = (cast.members[1].clone(), cast.members[1].bones().find("head").unwrap());
    let neck = bo.model.nodes[head].parent.unwrap();
    let lifted = Transform { translation: Vec3::Y, ..Transform::IDENTITY };
    cast.controls[1].pose.as_mut().unwrap().insert(neck, lifted);
    let (mut renamed, before) = (bo.clone(), cast.actors());
    renamed.shape = Default::default();
    let model = std::sync::Arc::make_mut(&mut renamed.model);
    (model.nodes[neck].name, model.humanoid) = ("throat".into(), None);
    cast.renew(1, renamed);
    assert!(!cast.controls[1].pose.as_ref().unwrap().contains_key(&neck) && cast.actors() == before);
    cast.renew(1, bo);
    assert_eq!(cast.controls[1].pose.as_ref().unwrap()[&neck], lifted);
}
