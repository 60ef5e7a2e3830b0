//! Holds a changed copy of the shaders against those that the host was built with.

use super::{
    compile::Sources,
    declarations,
    reflect::{self, Resource},
};
use std::collections::BTreeMap;

/// SPIR-V by file name.
type Modules = BTreeMap<String, Vec<u32>>;

/// Finds the first thing that the host would not supply as `changed` expects it, and says where it is declared.
pub fn check(sources: &Sources, changed: &Modules, built_in: &Modules) -> Result<(), String> {
    let abi = include_str!(concat!(env!("OUT_DIR"), "/abi.rs"));
    if let Some(item) = declarations::in_rust(sources)?.iter().find(|item| !abi.contains(&item.code)) {
        return Err(format!("{}: the host shares this declaration, so changing it takes a rebuild", item.place));
    }
    for (file, built) in built_in {
        let supplied = reflect::resources(built);
        for used in reflect::resources(changed.get(file).ok_or_else(|| format!("the shaders lack {file}"))?) {
            let name = name_of(&used);
            let cause = match supplied.iter().find(|supplied| name_of(supplied) == name) {
                Some(supplied) if supplied.layout == used.layout => continue,
                Some(_) => format!("the host gives {file} {name} with another type or layout"),
                None => format!("{file} uses {name}, which the built-in one does not"),
            };
            return Err(format!("{}: {cause}, so this change takes a rebuild", place_of(sources, file, &used)));
        }
    }
    Ok(())
}

fn name_of(resource: &Resource) -> String {
    resource.slot.as_ref().map_or("push constants".into(), |slot| format!("`{}`", slot.name))
}

/// The file and line of its declaration. SPIR-V has lines only for code.
fn place_of(sources: &Sources, shader: &str, resource: &Resource) -> String {
    let declares = |line: &str| {
        let words = line.split("//").next().unwrap_or(line).split(|c: char| !c.is_alphanumeric() && c != '_');
        words.skip_while(|word| !["buffer", "uniform"].contains(word)).any(|word| word == resource.declared_as)
    };
    let mut files =
        sources.get_key_value(shader).into_iter().chain(sources.iter().filter(|(file, _)| file.ends_with(".glsl")));
    let found = files.find_map(|(file, text)| Some(format!("{file}:{}", text.lines().position(declares)? + 1)));
    found.unwrap_or_else(|| shader.into())
}
