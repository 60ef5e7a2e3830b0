use crate::{assert_refused, styled};
use inkhull::style::{Gradient, Kind, Setting, Style, Value};
use std::fs;

#[test]
fn a_new_file_holds_only_what_differs() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("look.toml");
    styled("xps", &["rim.power=0.7", "materials.face.normals.round=1"]).save(&path).unwrap();
    let expected = "version = 1\nbase = \"xps\"\n\n[rim]\npower = 0.7\n\n[materials.face]\nnormals.round = 1.0\n";
    assert_eq!(fs::read_to_string(path).unwrap(), expected);
}

#[test]
fn comments_spelling_and_line_ends_stay() {
    let folder = tempfile::tempdir().unwrap();
    let (path, copy) = (folder.path().join("look.toml"), folder.path().join("copy.toml"));
    let text = "# Mine\nversion = 1\nbase = 'xps'\n[outline]\n# fat\nthickness = 2 # yes\ncolor = '#102030'\n# end\n";
    let text = text.replace('\n', "\r\n");
    fs::write(&path, &text).unwrap();
    let mut style = Style::open(&path).unwrap();
    style.set("outline.thickness=1").unwrap();
    style.save_as(&path, &copy).unwrap();
    style.save(&path).unwrap();
    for saved in [path, copy] {
        assert_eq!(fs::read_to_string(saved).unwrap(), text.replace("= 2", "= 1.0"));
    }
}

#[test]
fn a_file_that_is_no_style_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Cargo.toml");
    fs::write(&path, "[package]\nname = 'x'").unwrap();
    assert_refused(Style::default().save(&path), &["Cargo.toml:2:"]);
    assert_eq!(fs::read_to_string(path).unwrap(), "[package]\nname = 'x'");
}

fn any_value(kind: Kind, random: &mut fastrand::Rng) -> Value {
    match kind {
        Kind::Flag => Value::Flag(random.bool()),
        Kind::Number { slider: [from, to], .. } => Value::Number(from + random.f32() * (to - from)),
        Kind::Count([from, to]) => Value::Count(random.u32(from..=to)),
        Kind::Color | Kind::Direction | Kind::Point => Value::Vector([(); 3].map(|()| random.f32()).into()),
        Kind::Choice(words) => Value::Text(random.choice(words).unwrap().to_string()),
        Kind::Ramp => Value::Text(random.choice(Gradient::NAMES).unwrap().into()),
        Kind::Map => Value::Text(String::new()),
    }
}

#[test]
fn any_run_of_edits_reads_back_from_a_file_and_from_the_command_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("look.toml");
    let mut random = fastrand::Rng::with_seed(9);
    let starts = [
        String::new(),
        Style::default().to_toml(),
        "rim = { power = 3 }\n'bands.midtone' = 1\nmaterials = { face = { rim.power = 1 } }".into(),
        "[materials.face.rim]\npower = 1\n[shadow]\ntint = 1\n[materials.'*'.outline]\ntint = 1".into(),
        "materials.face.rim.power = 1\nmaterials.'*'.rim.power = 2".into(),
    ];
    for start in starts.iter().cycle().take(20) {
        fs::write(&path, start).unwrap();
        let mut style = Style::open(&path).unwrap();
        for _ in 0..6 {
            for _ in 0..8 {
                let setting = random.choice(Setting::all()).unwrap();
                let pattern = random.choice(["face", "*", "Material.001 é"]).unwrap();
                match random.u8(..6) {
                    0 => style.remove_override(pattern, None),
                    turn => {
                        let pattern = (turn > 2 && setting.is_per_material()).then_some(pattern);
                        style.put(pattern, setting, any_value(setting.kind(), &mut random)).unwrap();
                    }
                }
            }
            style.save(&path).unwrap();
            assert_eq!(Style::open(&path).unwrap(), style, "{}", fs::read_to_string(&path).unwrap());
            let assignments = style.assignments_from(&styled(style.base(), &[]));
            assert_eq!(styled(style.base(), &assignments.iter().map(String::as_str).collect::<Vec<_>>()), style);
        }
    }
}
