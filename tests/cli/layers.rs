//! Modules import one way only.

use std::path::{Path, PathBuf};

/// A module may use those in earlier rows. `app` and `cli` may also use each other.
const ROWS: [&[&str]; 7] = [
    &["files"],
    &["model", "report", "style"],
    &["gpu"],
    &["import", "scene"],
    &["render"],
    &["bench", "present", "ui"],
    &["app", "cli"],
];
/// Only these speak Vulkan.
const WITH_VULKAN: [&str; 3] = ["gpu", "present", "render"];

fn sources(path: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(path).map_or_else(
        |_| vec![path.with_extension("rs")],
        |entries| entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
    )
}

/// The first name in each path that starts with `crate::`.
fn imports(code: &str) -> Vec<String> {
    let mut found = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let (mut depth, mut at_start) = (0, true);
        for token in rest.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
            let word = token.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_');
            if at_start && !word.is_empty() {
                found.push(word.into());
                at_start = false;
            }
            depth += i32::from(token.ends_with('{') && (depth > 0 || at_start)) - i32::from(token.ends_with('}'));
            at_start |= depth == 1 && token.ends_with(',');
            if depth <= 0 {
                break;
            }
        }
    }
    found
}

#[test]
fn modules_import_only_from_the_rows_above() {
    assert_eq!(imports("use crate::{a::{x, y}, b}; crate::c::d();"), ["a", "b", "c"]);
    for (row, module) in
        ROWS.iter().enumerate().flat_map(|(row, modules)| modules.iter().map(move |module| (row, *module)))
    {
        let allowed = ROWS[..if row + 1 == ROWS.len() { ROWS.len() } else { row }].concat();
        for file in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module)) {
            let text = std::fs::read_to_string(&file).unwrap();
            let code: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            for import in imports(&code.join("\n")) {
                assert!(import == module || allowed.contains(&import.as_str()), "{} uses {import}", file.display());
            }
            let uses_ash = text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == "ash");
            assert!(!uses_ash || WITH_VULKAN.contains(&module), "{} uses Vulkan", file.display());
        }
    }
}
