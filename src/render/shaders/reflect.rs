//! Finds the resources that a compiled shader uses. The reflection crates overlook a texture that is only handed
//! to a function.

use super::spirv::{self, BINDING, DECORATE};
use ash::vk::DescriptorType;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;

// From the SPIR-V specification: opcodes, decorations and storage classes.
const NAME: u32 = 5;
const MEMBER_NAME: u32 = 6;
const TYPE_BOOL: u32 = 20;
const TYPE_VECTOR: u32 = 23;
const TYPE_IMAGE: u32 = 25;
const TYPE_SAMPLED_IMAGE: u32 = 27;
const TYPE_STRUCT: u32 = 30;
const TYPE_POINTER: u32 = 32;
const CONSTANT: u32 = 43;
const FUNCTION_CALL: u32 = 57;
const VARIABLE: u32 = 59;
const TEXEL_POINTER: u32 = 60;
const LOAD: u32 = 61;
const ACCESS_CHAIN: u32 = 65;
const ARRAY_LENGTH: u32 = 68;
const MEMBER_DECORATE: u32 = 72;
const ROW_MAJOR: u32 = 4;
const ARRAY_STRIDE: u32 = 6;
const MATRIX_STRIDE: u32 = 7;
const DESCRIPTOR_SET: u32 = 34;
const OFFSET: u32 = 35;
const UNIFORM: u32 = 2;
const PUSH_CONSTANT: u32 = 9;
const STORAGE_BUFFER: u32 = 12;

/// One resource of a shader.
#[derive(Clone, PartialEq)]
pub struct Slot {
    /// A texture's own name, or that of a buffer's first member.
    pub name: String,
    pub number: u32,
    pub kind: DescriptorType,
}

/// A buffer, a texture or the push constants.
#[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only changed shaders are compared"))]
pub struct Resource {
    /// None for the push constants.
    pub slot: Option<Slot>,
    /// The name of its block, or of the texture.
    pub declared_as: String,
    /// A hash of its kind and its set, and of its members' names, types and places.
    pub layout: u64,
}

/// Those that `code` uses.
pub fn resources(code: &[u32]) -> Vec<Resource> {
    let (mut names, mut first_members) = (FxHashMap::default(), FxHashMap::default());
    let (mut numbers, mut pointees) = (FxHashMap::default(), FxHashMap::default());
    let (mut images, mut used, mut variables) = (FxHashSet::default(), FxHashSet::default(), Vec::new());
    for (opcode, words) in spirv::instructions(code) {
        match (opcode, &words[1..]) {
            (NAME, [id, name @ ..]) => _ = names.insert(*id, name),
            (MEMBER_NAME, [id, 0, name @ ..]) => _ = first_members.insert(*id, name),
            (DECORATE, &[id, BINDING, number]) => _ = numbers.insert(id, number),
            (TYPE_IMAGE, [id, ..]) => _ = images.insert(*id),
            (TYPE_POINTER, &[id, _, pointee]) => _ = pointees.insert(id, pointee),
            (VARIABLE, &[pointer, id, class, ..]) if numbers.contains_key(&id) || class == PUSH_CONSTANT => {
                variables.push((id, pointees[&pointer], class))
            }
            (LOAD | ACCESS_CHAIN | ARRAY_LENGTH | TEXEL_POINTER, [_, _, id, ..]) => _ = used.insert(*id),
            (FUNCTION_CALL, [_, _, _, arguments @ ..]) => used.extend(arguments),
            _ => {}
        }
    }
    let text = |words: Option<&&[u32]>| {
        let bytes = bytemuck::cast_slice(words.copied().unwrap_or_default());
        String::from_utf8_lossy(bytes).trim_end_matches('\0').to_owned()
    };
    let layouts = layouts(code);
    let resource = |&(id, of_type, class): &(u32, u32, u32)| {
        let kind = match class {
            UNIFORM => DescriptorType::UNIFORM_BUFFER,
            STORAGE_BUFFER => DescriptorType::STORAGE_BUFFER,
            _ if images.contains(&of_type) => DescriptorType::STORAGE_IMAGE,
            _ => DescriptorType::COMBINED_IMAGE_SAMPLER,
        };
        let name = text(first_members.get(&of_type).or(names.get(&id)));
        Resource {
            slot: numbers.get(&id).map(|&number| Slot { name, number, kind }),
            declared_as: text(names.get(&of_type).or(names.get(&id))),
            layout: FxBuildHasher.hash_one((class, layouts.get(&id), layouts.get(&of_type))),
        }
    };
    variables.iter().filter(|variable| used.contains(&variable.0)).map(resource).collect()
}

/// By id, a hash of what decides a type's layout or a variable's set, whatever the ids in this module.
fn layouts(code: &[u32]) -> FxHashMap<u32, u64> {
    let mut hashes = FxHashMap::<u32, u64>::default();
    for (opcode, words) in spirv::instructions(code) {
        // What it describes, the ids that this is made of, and its plain numbers.
        let (id, parts, literals): (_, &[u32], &[u32]) = match (opcode, &words[1..]) {
            (MEMBER_NAME, [id, rest @ ..]) => (id, &[], rest),
            (DECORATE, [id, rest @ ..]) if matches!(rest, [ARRAY_STRIDE | DESCRIPTOR_SET, _]) => (id, &[], rest),
            (MEMBER_DECORATE, [id, rest @ ..]) if matches!(rest[1], ROW_MAJOR | MATRIX_STRIDE | OFFSET) => {
                (id, &[], rest)
            }
            (TYPE_BOOL..TYPE_VECTOR, [id, rest @ ..]) | (CONSTANT, [_, id, rest @ ..]) => (id, &[], rest),
            (TYPE_VECTOR..=TYPE_IMAGE, [id, rest @ ..]) => (id, &rest[..1], &rest[1..]),
            (TYPE_SAMPLED_IMAGE..=TYPE_STRUCT, [id, parts @ ..]) => (id, parts, &[]),
            _ => continue,
        };
        let parts: Vec<_> = parts.iter().map(|part| hashes.get(part)).collect();
        hashes.insert(*id, FxBuildHasher.hash_one((hashes.get(id), opcode, parts, literals)));
    }
    hashes
}
