//! Walks the SPIR-V that shaderc has made. The build script uses this file too.

pub const HEADER_WORDS: usize = 5;
/// An opcode, and one of its decorations.
pub const DECORATE: u32 = 71;
pub const BINDING: u32 = 33;

/// Each instruction's opcode, and all its words.
pub fn instructions(code: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = &code[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        Some((first & 0xFFFF, rest.split_off(..(first >> 16) as usize)?))
    })
}
