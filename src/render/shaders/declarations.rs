//! Writes in Rust what the GLSL declares for the host, so that it is declared only once. The build script
//! uses this file too.
//!
//! | GLSL | Rust |
//! |---|---|
//! | `HOST struct Name {...};`, and each block of push constants | A struct, padded by the std430 rules |
//! | `HOST const uint A = 1u, B = 2u;` | Constants |
//! | The same, with a type that is `#define`d as `uint` | An enum |
//! | All specialization constants | The fields of `Variant` |

use std::collections::BTreeMap;

/// One declaration, in Rust.
pub struct Item {
    /// The file and line that it is from.
    pub place: String,
    pub code: String,
}

/// A GLSL type: its name in Rust, its size and its alignment.
type Type = (String, usize, usize);

fn built_in(name: &str) -> Option<Type> {
    let (rust, size, alignment) = match name {
        "bool" => ("bool", 4, 4),
        "float" => ("f32", 4, 4),
        "int" => ("i32", 4, 4),
        "uint" => ("u32", 4, 4),
        "uint64_t" => ("u64", 8, 8),
        "vec2" => ("glam::Vec2", 8, 8),
        "ivec2" => ("glam::IVec2", 8, 8),
        "uvec2" => ("glam::UVec2", 8, 8),
        "vec3" => ("glam::Vec3", 12, 16),
        "uvec3" => ("glam::UVec3", 12, 16),
        "vec4" => ("glam::Vec4", 16, 16),
        "uvec4" => ("glam::UVec4", 16, 16),
        "mat3x4" => ("[glam::Vec4; 3]", 48, 16),
        _ => return None,
    };
    Some((rust.into(), size, alignment))
}

/// Each struct's words between its braces: a type and a name for each field.
struct Structs<'a>(BTreeMap<&'a str, &'a [String]>);

impl Structs<'_> {
    /// Its Rust fields, its size and its alignment.
    fn lay_out(&self, name: &str, depth: usize) -> Result<Type, String> {
        let words = self.0.get(name).filter(|_| depth < 8).ok_or_else(|| format!("the host has no type {name}"))?;
        let (mut fields, mut end, mut alignment) = (String::new(), 0_usize, 4);
        let pad = |end: usize, to: usize| match end.next_multiple_of(to) - end {
            0 => String::new(),
            bytes => format!("pub _pad{end}: [u32; {}], ", bytes / 4),
        };
        for [kind, field] in words.as_chunks().0 {
            let nested = || self.lay_out(kind, depth + 1).map(|(_, size, alignment)| (kind.clone(), size, alignment));
            let (mut rust, mut size, own) = built_in(kind).map_or_else(nested, Ok)?;
            let (field, length) = field.split_once('[').unwrap_or((field, ""));
            if let Ok(length) = length.trim_end_matches(']').parse::<u16>() {
                (rust, size) = (format!("[{rust}; {length}]"), size * usize::from(length));
            }
            fields += &format!("{}pub {field}: {rust}, ", pad(end, own));
            (end, alignment) = (end.next_multiple_of(own) + size, alignment.max(own));
        }
        Ok((fields + &pad(end, alignment), end.next_multiple_of(alignment), alignment))
    }
}

/// The words of each declaration for the host, with its place.
fn find(sources: &BTreeMap<String, String>) -> Vec<(String, Vec<String>)> {
    let mut found = Vec::new();
    for (file, text) in sources {
        let lines: Vec<&str> = text.lines().map(|line| line.split("//").next().unwrap_or(line)).collect();
        for (index, line) in lines.iter().enumerate() {
            let starts = ["HOST ", "layout(push_constant) ", "layout(constant_id"];
            if let Some(rest) = starts.iter().find_map(|start| line.strip_prefix(start)) {
                let whole = [&[rest], &lines[index + 1..]].concat().join(" ");
                let end = if line.contains('{') { '}' } else { ';' };
                let words = whole.split(end).next().unwrap_or_default().split([' ', '\t', ';', ',', '=', '{', ')']);
                found.push((
                    format!("{file}:{}", index + 1),
                    words.filter(|word| !word.is_empty()).map(Into::into).collect(),
                ));
            }
        }
    }
    found
}

fn camel_case(name: &str) -> String {
    name.split_inclusive('_')
        .flat_map(|word| word.chars().take(1).chain(word.chars().skip(1).map(|c| c.to_ascii_lowercase())))
        .filter(|&c| c != '_')
        .collect()
}

fn constants(kind: &str, words: &[String]) -> String {
    let pairs = words.as_chunks().0.iter().map(|[name, value]| (name, value.trim_end_matches('u')));
    match built_in(kind) {
        Some((rust, ..)) => pairs.map(|(name, value)| format!("pub const {name}: {rust} = {value};\n")).collect(),
        None => format!(
            "#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)] pub enum {kind} {{ #[default] {} }}\n",
            pairs.map(|(name, value)| format!("{} = {value}, ", camel_case(name))).collect::<String>()
        ),
    }
}

/// Every declaration for the host in `sources`, which are texts by file name.
pub fn in_rust(sources: &BTreeMap<String, String>) -> Result<Vec<Item>, String> {
    let found = find(sources);
    let structs = Structs(
        (found.iter())
            .filter_map(|(_, words)| match &words[..] {
                [keyword, name, fields @ ..] if keyword == "struct" || keyword == "uniform" => {
                    Some((name.as_str(), fields))
                }
                _ => None,
            })
            .collect(),
    );
    let (mut items, mut fields, mut values, mut last_place) = (Vec::new(), String::new(), String::new(), "");
    for (place, words) in &found {
        let code = match &words[..] {
            [keyword, kind, pairs @ ..] if keyword == "const" => constants(kind, pairs),
            [id, keyword, kind, name, _] if keyword == "const" => {
                let (field, rust) = (name.to_lowercase(), built_in(kind).map_or(kind.clone(), |kind| kind.0));
                fields += &format!("pub {field}: {rust}, ");
                values += &format!("({id}, self.{field}{}), ", if rust == "u32" { "" } else { " as u32" });
                last_place = place;
                continue;
            }
            [_, name, ..] => format!(
                "#[repr(C)] #[derive(Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)] pub struct {name} {{ {} }} \
                 impl std::hash::Hash for {name} {{ fn hash<H: std::hash::Hasher>(&self, state: &mut H) {{ state.write(bytemuck::bytes_of(self)) }} }}\n",
                structs.lay_out(name, 0).map_err(|cause| format!("{place}: {cause}"))?.0
            ),
            _ => return Err(format!("{place}: this declares nothing")),
        };
        items.push(Item { place: place.clone(), code });
    }
    let code = format!(
        "#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)] pub struct Variant {{ {fields} }} \
         impl Variant {{ pub fn constants(&self) -> Vec<(u32, u32)> {{ vec![{values}] }} }}\n"
    );
    items.push(Item { place: last_place.into(), code });
    Ok(items)
}
