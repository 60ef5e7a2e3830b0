//! The source text and line numbers in SPIR-V.

use super::spirv::{HEADER_WORDS, instructions};

// Opcodes from the SPIR-V specification.
const SOURCE_CONTINUED: u32 = 2;
const SOURCE: u32 = 3;
const LINE: u32 = 8;
const FUNCTION: u32 = 54;
const FUNCTION_END: u32 = 56;
const LOOP_MERGE: u32 = 246;
const SELECTION_MERGE: u32 = 247;
const LABEL: u32 = 248;
const NO_LINE: u32 = 317;
const MODULE_PROCESSED: u32 = 330;

pub fn stripped(code: &[u32]) -> Vec<u32> {
    let is_debug = |opcode| matches!(opcode, SOURCE_CONTINUED | SOURCE | LINE | NO_LINE | MODULE_PROCESSED);
    let kept = instructions(code).filter(|&(opcode, _)| !is_debug(opcode)).flat_map(|(_, words)| words);
    code[..HEADER_WORDS].iter().chain(kept).copied().collect()
}

/// Older layers count instructions as if each in a block had a line number of its own, and none outside had one.
/// Unless that is so, they blame the wrong line.
pub fn on_every_instruction(code: &[u32]) -> Vec<u32> {
    let mut numbered = code[..HEADER_WORDS].to_vec();
    let (mut line, mut in_body, mut previous): (&[u32], _, _) = (&[], false, FUNCTION);
    for (opcode, words) in instructions(code) {
        match opcode {
            LINE | NO_LINE => {
                line = words;
                continue;
            }
            LABEL | FUNCTION_END => in_body = opcode == LABEL,
            // Nothing may stand between a merge and its branch, so neither gets a line.
            LOOP_MERGE | SELECTION_MERGE => numbered.push(1 << 16 | NO_LINE),
            _ if in_body && !matches!(previous, LOOP_MERGE | SELECTION_MERGE) => numbered.extend(line),
            _ => {}
        }
        numbered.extend(words);
        previous = opcode;
    }
    numbered
}
