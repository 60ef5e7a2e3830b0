use crate::{assert_refused, load, styled};
use inkhull::style::Style;

const FILE: &str =
    "version = 1\nbase = \"xps\"\n\n[rim]\npower = 4.0\n\n[materials.\"*hair*\"]\noutline.thickness = 0.0\n";

#[test]
fn spelling_and_encoding_change_nothing() {
    let expected = styled("xps", &["rim.power=4", "materials.*hair*.outline.thickness=0"]);
    let utf16: Vec<u8> = format!("\u{feff}{FILE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let inline = "base = 'XPS'\nrim.power = 4\nmaterials = { '*hair*' = { outline = { thickness = 0 } } }";
    let texts =
        [FILE.into(), format!("\u{feff}{FILE}"), FILE.replace('\n', "\r\n"), FILE.replace(".0", ""), inline.into()];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(load("look.toml", bytes).unwrap(), expected);
    }
}

#[test]
fn printed_styles_read_back() {
    let overridden = styled("anime", &["materials.Material.001.ramp.image=warm"]);
    for style in Style::NAMES.map(|name| Style::load(name).unwrap()).into_iter().chain([overridden]) {
        assert_eq!(load("look.toml", style.to_toml()).unwrap(), style);
    }
}

#[test]
fn errors_give_the_line_and_the_remedy() {
    for (from, to, words) in [
        ("power", "powr", ["look.toml:5:", "`rim.power`"]),
        ("[rim]", "[rimm]", [":5:", "`rim.power`"]),
        ("4.0", "400", [":5:", "from 0.1 to 100"]),
        ("4.0", "[1, 2]", [":5:", "[1, 2]"]),
        ("4.0", "4,0", [":5:", "expected"]),
        ("thickness", "thick", [":8:", "`outline.thickness`"]),
        ("\"xps\"", "\"xsp\"", [":2:", "`xps`"]),
        ("base", "bsae", [":2:", "`base`"]),
        ("version = 1", "version = 2", [":1:", "version 1"]),
        ("power = 4.0", "outline.thickness = 1", [":5:", "is under [rim]"]),
        ("\"*hair*\"", "Material.001", [":8:", "quotes"]),
    ] {
        assert_refused(load("look.toml", FILE.replace(from, to)), &words);
    }
}

#[test]
fn damaged_files_load_or_name_themselves() {
    let mut random = fastrand::Rng::with_seed(4);
    let fx = "/* a */ static const float3 LineColor = float3(0, 0, 0); // é static const float RimPower = 2;";
    for (name, text) in [("look.toml", FILE), ("look.fx", fx)].repeat(300) {
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..random.usize(1..4) {
            let (from, to) = (random.usize(..bytes.len()), random.usize(..bytes.len()));
            bytes[to] = bytes[from];
        }
        if let Err(error) = load(name, bytes) {
            assert!(error.to_string().contains(name), "{error}");
        }
    }
}

#[test]
fn a_file_of_the_first_release_opens_whole() {
    fn values(table: &dyn toml_edit::TableLike, path: &str) -> Vec<String> {
        let of_entry = |(key, item): (&str, &toml_edit::Item)| match item.as_table_like() {
            Some(table) => values(table, &format!("{path}{key}.")),
            None => vec![format!("{path}{key} = {}", item.to_string().trim())],
        };
        table.iter().flat_map(of_entry).collect()
    }
    let values_in = |text: &str| values(text.parse::<toml_edit::DocumentMut>().unwrap().as_table(), "");
    let text = include_str!("format-1.toml");
    let (stored, opened) = (values_in(text), values_in(&load("look.toml", text).unwrap().to_toml()));
    assert!(stored.len() > 50);
    assert_eq!(Vec::from_iter(stored.iter().filter(|value| !opened.contains(value))), Vec::<&String>::new());
}
