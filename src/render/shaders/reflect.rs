//! Finds the resources that a compiled shader uses. The reflection crates overlook a texture that is only handed
//! to a function.

use ash::vk::DescriptorType;
use rustc_hash::{FxHashMap, FxHashSet};

// From the SPIR-V specification: opcodes, a decoration and storage classes.
const NAME: u32 = 5;
const MEMBER_NAME: u32 = 6;
const TYPE_IMAGE: u32 = 25;
const TYPE_POINTER: u32 = 32;
const FUNCTION_CALL: u32 = 57;
const VARIABLE: u32 = 59;
const TEXEL_POINTER: u32 = 60;
const LOAD: u32 = 61;
const ACCESS_CHAIN: u32 = 65;
const ARRAY_LENGTH: u32 = 68;
const DECORATE: u32 = 71;
const BINDING: u32 = 33;
const UNIFORM: u32 = 2;
const STORAGE_BUFFER: u32 = 12;

/// One resource of a shader.
#[derive(Clone, PartialEq)]
pub struct Slot {
    /// A texture's own name, or that of a buffer's first member.
    pub name: String,
    pub number: u32,
    pub kind: DescriptorType,
}

/// `code` is what shaderc has made.
pub fn slots(code: &[u32]) -> Vec<Slot> {
    let text = |words: &[u32]| String::from_utf8_lossy(bytemuck::cast_slice(words)).trim_end_matches('\0').to_owned();
    let (mut names, mut numbers, mut pointees) = (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
    let (mut images, mut used, mut variables) = (FxHashSet::default(), FxHashSet::default(), Vec::new());
    let mut rest = &code[5..];
    while let Some(instruction) = rest.first().and_then(|&first| rest.split_off(..(first >> 16) as usize)) {
        match (instruction[0] & 0xFFFF, &instruction[1..]) {
            // A block's first member is named after the block, and so takes its place.
            (NAME, [id, name @ ..]) | (MEMBER_NAME, [id, 0, name @ ..]) => _ = names.insert(*id, name),
            (DECORATE, &[id, BINDING, number]) => _ = numbers.insert(id, number),
            (TYPE_IMAGE, [id, ..]) => _ = images.insert(*id),
            (TYPE_POINTER, &[id, _, pointee]) => _ = pointees.insert(id, pointee),
            (VARIABLE, &[pointer, id, class, ..]) if numbers.contains_key(&id) => {
                variables.push((id, pointees[&pointer], class))
            }
            (LOAD | ACCESS_CHAIN | ARRAY_LENGTH | TEXEL_POINTER, [_, _, id, ..]) => _ = used.insert(*id),
            (FUNCTION_CALL, [_, _, _, arguments @ ..]) => used.extend(arguments),
            _ => {}
        }
    }
    let slot = |&(id, kind, class): &(u32, u32, u32)| {
        let (named, kind) = match class {
            UNIFORM => (kind, DescriptorType::UNIFORM_BUFFER),
            STORAGE_BUFFER => (kind, DescriptorType::STORAGE_BUFFER),
            _ if images.contains(&kind) => (id, DescriptorType::STORAGE_IMAGE),
            _ => (id, DescriptorType::COMBINED_IMAGE_SAMPLER),
        };
        Slot { name: names.get(&named).map(|name| text(name)).unwrap_or_default(), number: numbers[&id], kind }
    };
    variables.iter().filter(|variable| used.contains(&variable.0)).map(slot).collect()
}
