use inkhull::style::{Setting, Style};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/styles.md");
const START: &str = "<!-- settings -->\n";
const END: &str = "<!-- end of settings -->";

#[test]
fn the_table_of_settings_is_true() {
    let xps = Style::load("xps").unwrap();
    let mut table = String::from("| Key | In `xps` | Takes | Meaning |\n|---|---|---|---|\n");
    for group in Setting::groups() {
        table += &format!("| **{}** | | | {} |\n", group[0].group(), group[0].group_help());
        for setting in group {
            let (key, value) = (setting.key(), setting.get(xps.settings()));
            table += &format!("| `{key}` | `{value}` | {} | {} |\n", setting.kind(), setting.help());
        }
    }
    let page = std::fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n");
    let (before, rest) = page.split_once(START).unwrap();
    let (written, after) = rest.split_once(END).unwrap();
    if std::env::var_os("INKHULL_UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, format!("{before}{START}{table}{END}{after}")).unwrap();
    } else {
        assert!(written == table, "run `INKHULL_UPDATE_DOCS=1 cargo test --release --test style manual`");
    }
}

#[test]
fn the_example_loads() {
    let page = std::fs::read_to_string(PAGE).unwrap();
    let example = page.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(
        crate::load("example.toml", example)
            .unwrap()
            .for_material("Head", inkhull::model::Role::Face)
            .outline
            .thickness,
        0.5
    );
}
