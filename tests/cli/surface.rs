//! Public structs can gain fields, as docs/library.md says.

use std::path::Path;

const MODULES: [&str; 8] = ["bench", "gpu", "import", "model", "render", "report", "scene", "style"];
/// Plain values that never grow, and `Frame`, which has a constructor in place of a default.
const EXEMPT: [&str; 6] = ["Bounds", "Camera", "Frame", "Headless", "InvalidModel", "Limit"];

fn sources(folder: &Path) -> String {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| if path.is_dir() { sources(&path) } else { std::fs::read_to_string(path).unwrap() }).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

#[test]
fn every_public_struct_has_a_default_or_cannot_be_written_out() {
    let (mut seen, mut closed) = (0, Vec::new());
    for module in MODULES {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module);
        let (root, all) = (std::fs::read_to_string(folder.join("mod.rs")).unwrap(), sources(&folder));
        let used = root.split("\npub use ").skip(1).flat_map(|rest| words(rest.split(';').next().unwrap()));
        let declared = root.split("\npub struct ").skip(1).filter_map(|rest| words(rest).next());
        let public: Vec<_> = used.chain(declared).collect();
        for (start, keywords) in all.match_indices("\npub struct ") {
            let item = all[start + keywords.len()..].split("\n\n").next().unwrap();
            let name = words(item).next().unwrap();
            if !public.contains(&name) || EXEMPT.contains(&name) {
                continue;
            }
            let mut attributes = all[..start].lines().rev().take_while(|line| line.starts_with("#["));
            let is_private = |line: &str| !["pub ", "//", "#["].iter().any(|start| line.trim().starts_with(start));
            let is_open = attributes.any(|line| line.contains("Default") || line.contains("non_exhaustive"))
                || all.contains(&format!("impl Default for {name} "))
                || item.starts_with(&format!("{name}(")) && !item.contains("(pub ")
                || item.lines().skip(1).take_while(|line| line.starts_with(' ')).any(is_private);
            seen += 1;
            closed.extend((!is_open).then(|| format!("{module}::{name}")));
        }
    }
    assert!(seen > 70 && closed.is_empty(), "of {seen}, these are closed: {closed:?}");
}
