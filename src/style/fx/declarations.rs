//! Finding the numbers and vectors that HLSL code declares.

use super::comments::KEYWORDS;

const SCALARS: [&str; 9] = ["float", "half", "double", "int", "uint", "dword", "min16float", "min16int", "min16uint"];
/// How many bytes after a name are searched for its value.
const LONGEST_DECLARATION: usize = 4096;

pub(super) struct Declaration<'a> {
    pub line: usize,
    pub name: &'a str,
    /// Whether it is `static const`. Others may have no value, and get one from XPS.
    pub is_constant: bool,
    after_name: &'a str,
}

/// A scalar, or a vector or matrix of them, such as `half3` or `float1x1`.
fn is_type(word: &str) -> bool {
    SCALARS.contains(&word.trim_end_matches(['1', '2', '3', '4', 'x']))
}

/// The constants and the global variables, whatever their qualifiers.
pub(super) fn declarations(code: &str) -> Vec<Declaration<'_>> {
    let mut found = Vec::new();
    let (mut line, mut depth, mut end) = (1, 0_usize, 0);
    let (mut is_static, mut is_const, mut expects_name) = (false, false, false);
    // The depth of the statement whose names are being listed, as in `float a = 1, b = 2;`.
    let mut listing = None;
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    while let Some(first) = code[end..].chars().next() {
        let rest = &code[end..];
        let token = &rest[..rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()).max(first.len_utf8())];
        end += token.len();
        line += usize::from(first == '\n');
        if first.is_whitespace() {
            continue;
        }
        let is_constant = is_static && is_const;
        if std::mem::take(&mut expects_name) && first.is_alphabetic() && !is_type(token) {
            found.push(Declaration { line, name: token, is_constant, after_name: &code[end..] });
        }
        match token {
            "static" => is_static = true,
            "const" => is_const = true,
            "{" | "(" => depth += 1,
            "}" | ")" => depth = depth.saturating_sub(1),
            ";" => (is_static, is_const, listing) = (false, false, None),
            "," => expects_name = listing == Some(depth),
            _ if is_type(token) && (depth == 0 || is_constant) => (expects_name, listing) = (true, Some(depth)),
            _ => {}
        }
    }
    found
}

impl<'a> Declaration<'a> {
    /// What follows `=`, past a semantic such as `: COLOR` and annotations in `<>`.
    pub fn expression(&self) -> Option<&'a str> {
        let text = &self.after_name[..self.after_name.floor_char_boundary(LONGEST_DECLARATION)];
        let mut rest = &text[text.find(['<', '=', ';', ',', '{'])?..];
        if rest.starts_with('<') {
            rest = rest.split_once('>')?.1.trim_start();
        }
        let (values, after) = rest.strip_prefix('=')?.split_once(';')?;
        // A comma between digits is a slip, which the message about the value will show.
        let starts_next = |&at: &usize| {
            let is_open = values[..at].matches(['(', '{']).count() > values[..at].matches([')', '}']).count();
            values[at + 1..].trim_start().starts_with(char::is_alphabetic) && !is_open
        };
        let end = values.match_indices(',').map(|(at, _)| at).find(starts_next).unwrap_or(values.len());
        (!text[..text.len() - after.len()].contains(KEYWORDS)).then(|| values[..end].trim())
    }
}
