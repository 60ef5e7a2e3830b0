//! Modules import one way only, and so do the files inside them.

use std::{
    collections::{BTreeMap, BTreeSet},
    iter::Peekable,
    path::{Path, PathBuf},
};

/// A module may use those in earlier rows.
const ROWS: [&[&str]; 10] = [
    &["background", "files", "open", "system"],
    &["model", "report", "signals"],
    &["gpu", "mascot", "style"],
    &["import", "scene"],
    &["render"],
    &["document"],
    &["film"],
    &["bench", "present", "ui"],
    &["app"],
    &["cli"],
];
/// Only these speak Vulkan.
const WITH_VULKAN: [&str; 3] = ["gpu", "present", "render"];
/// In these, no file imports another that leads back to it.
const WITHOUT_CIRCLES: [&str; 10] =
    ["import", "mascot", "render", "present", "document", "film", "bench", "ui", "app", "cli"];

/// The names in a path such as `a::b::c`.
type Names = Vec<String>;
/// The words and signs in each module's file, without comments and unit tests, by the module's path in the crate.
struct Sources(BTreeMap<Names, Vec<String>>);

fn tokens(text: &str) -> Vec<String> {
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    let code: Vec<_> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
    let spaced = |c: char| if c.is_alphanumeric() || c == '_' { c.to_string() } else { format!(" {c} ") };
    // A visibility is no import.
    let code: String =
        code.join("\n").replace("pub(in crate", "pub(in_crate").replace("::", "∷").chars().map(spaced).collect();
    code.split_whitespace().map(String::from).collect()
}

/// Reads one path, or all that its braces stand for.
fn read_path<'a>(tokens: &mut Peekable<impl Iterator<Item = &'a String>>, mut names: Names, found: &mut Vec<Names>) {
    names.extend(tokens.next().cloned());
    if tokens.next_if(|token| *token == "∷").is_none() {
        found.push(names);
    } else if tokens.next_if(|token| *token == "{").is_none() {
        read_path(tokens, names, found);
    } else {
        while tokens.next_if(|token| *token == "}").is_none() {
            if tokens.next_if(|token| *token == ",").is_none() {
                read_path(tokens, names.clone(), found);
            }
        }
    }
}

fn paths(tokens: &[String]) -> Vec<Names> {
    let (mut tokens, mut found) = (tokens.iter().peekable(), Vec::new());
    while tokens.peek().is_some() {
        read_path(&mut tokens, Names::new(), &mut found);
    }
    found.into_iter().filter(|names| names.len() > 1).collect()
}

impl Sources {
    fn of(files: impl IntoIterator<Item = (PathBuf, String)>) -> Self {
        let module = |file: PathBuf| {
            let names = file.with_extension("").iter().map(|name| name.to_str().unwrap().into()).collect::<Names>();
            names.into_iter().filter(|name| name != "mod").collect()
        };
        Self(files.into_iter().map(|(file, text)| (module(file), tokens(&text))).collect())
    }

    fn of_the_crate() -> Self {
        fn files(path: PathBuf) -> Vec<PathBuf> {
            let Ok(entries) = path.read_dir() else { return vec![path] };
            entries.flat_map(|entry| files(entry.unwrap().path())).collect()
        }
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let read = |file: PathBuf| (file.strip_prefix(&root).unwrap().into(), std::fs::read_to_string(file).unwrap());
        Self::of(files(root.clone()).into_iter().filter(|file| file.extension() == Some("rs".as_ref())).map(read))
    }

    /// The module that defines what `path` names, as it is written in `module`. Re-exports are followed.
    fn home(&self, mut module: Names, path: &[String]) -> Names {
        for (index, name) in path.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(name)].concat();
            match name.as_str() {
                "crate" => module.clear(),
                "super" => _ = module.pop(),
                "self" => {}
                _ if self.0.keys().any(|known| known.starts_with(&child)) => module = child,
                // Another crate, or a name whose import is counted where it stands.
                _ if index == 0 => break,
                _ => {
                    let statements = self.0.get(&module).into_iter().flat_map(|all| all.split(|token| token == ";"));
                    let mut used = statements.filter(|tokens| tokens.contains(&"use".into())).flat_map(paths);
                    let origin = used.find(|path| path.last() == Some(name));
                    return origin.map_or(module.clone(), |path| self.home(module, &path));
                }
            }
        }
        module
    }

    fn imports(&self, module: &Names) -> BTreeSet<Names> {
        let homes = paths(&self.0[module]).into_iter().map(|path| self.home(module.clone(), &path));
        homes.filter(|home| home != module).collect()
    }

    /// The files of a top module that are in a circle, or between two.
    fn tangled(&self, top: &str) -> Vec<String> {
        let mut left: BTreeMap<_, _> =
            self.0.keys().filter(|module| module[0] == top).map(|module| (module, self.imports(module))).collect();
        while let Some(&free) = left.keys().find(|module| {
            left[*module].iter().all(|used| !left.contains_key(used))
                || left.values().all(|its| !its.contains(**module))
        }) {
            left.remove(free);
        }
        left.keys().map(|module| module.join("::")).collect()
    }
}

#[test]
fn modules_import_only_from_the_rows_above() {
    let sources = Sources::of_the_crate();
    for (module, tokens) in sources.0.iter().filter(|(module, _)| !["lib", "main"].contains(&&*module[0])) {
        let top = module[0].as_str();
        let row = ROWS.iter().position(|row| row.contains(&top)).unwrap_or_else(|| panic!("{top} is in no row"));
        for path in paths(tokens).iter().filter(|path| path[0] == "crate") {
            assert!(path[1] == top || ROWS[..row].concat().contains(&&*path[1]), "{module:?} uses {}", path[1]);
        }
        assert!(!tokens.contains(&"ash".into()) || WITH_VULKAN.contains(&top), "{module:?} uses Vulkan");
    }
}

#[test]
fn files_import_each_other_in_no_circle() {
    let sources = Sources::of_the_crate();
    let tangled: Vec<_> = WITHOUT_CIRCLES.iter().flat_map(|top| sources.tangled(top)).collect();
    assert!(tangled.is_empty(), "{tangled:?}");
}

#[test]
fn a_circle_is_found_through_a_parent_and_through_its_re_exports() {
    let tangled = |b: &str| {
        let files = [("m/mod.rs", "mod a; mod b; use a::A; pub use b::{B, C}; struct M;"), ("m/a.rs", "use super::B;")];
        Sources::of(files.into_iter().chain([("m/b.rs", b)]).map(|(file, text)| (file.into(), text.into())))
            .tangled("m")
    };
    assert!(tangled("use std::{fmt, io::{self, Read}}; pub(super) struct B;").is_empty());
    assert_eq!(tangled("use crate::{x::Y, m::{self, A}};"), ["m", "m::a", "m::b"]);
    assert_eq!(tangled("fn f() { super::A::new() }"), ["m::a", "m::b"]);
    assert_eq!(tangled("use super::M;"), ["m", "m::a", "m::b"]);
}
