//! Reads the `static const` lines of an XPS shader, or of a preset pasted from its guide.

use super::{Setting, Style, StyleError, Value, did_you_mean};
use std::path::Path;

/// The shader's names, and the settings that they stand for.
const CONSTANTS: [(&str, &str); 14] = [
    ("ShadowColorDark", "shadow.dark"),
    ("ShadowColorLight", "shadow.light"),
    ("TOON_THRESHOLD_1", "bands.threshold1"),
    ("TOON_THRESHOLD_2", "bands.threshold2"),
    ("TOON_HARDNESS", "bands.hardness"),
    ("SPEC_POWER", "specular.power"),
    ("SPEC_INTENSITY", "specular.intensity"),
    ("RimPower", "rim.power"),
    ("OUTLINE_BASE", "outline.base"),
    ("LineColor", "outline.color"),
    ("UserParameter1", "outline.thickness"),
    ("UserParameter2", "shadow.brightness"),
    ("UserParameter3", "shadow.tint"),
    ("UserParameter4", "bands.softness"),
];

const KEYWORDS: &str = "static const ";

pub(super) fn parse(text: &str, path: &Path) -> Result<Style, StyleError> {
    let mut style = Style::built_in("xps")?;
    let code = without_comments(text);
    let mut found = false;
    for (start, _) in code.match_indices(KEYWORDS) {
        found |= apply(&mut style, &code[start + KEYWORDS.len()..]).map_err(|cause| StyleError::AtLine {
            path: path.into(),
            line: code[..start].matches('\n').count() + 1,
            cause: cause.to_string(),
        })?;
    }
    if !found {
        let example = "static const float TOON_THRESHOLD_1 = 0.38;";
        return Err(StyleError::file(path, format!("it sets none of the XPS shader's constants, as in `{example}`")));
    }
    Ok(style)
}

/// The code, with single spaces and the same line numbers.
///
/// The guide runs its declarations together on one line with `//` remarks between them, so a remark that
/// follows a declaration ends at the next one. That one stays a comment if the slashes stand right before it,
/// or if the line has set its constant already, as in `// was: static const ...`.
fn without_comments(text: &str) -> String {
    let mut code = String::new();
    let mut in_block = false;
    for line in text.lines() {
        let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
        let (mut rest, line_start) = (line.as_str(), code.len());
        while let Some(next) = rest.chars().next() {
            if in_block {
                (in_block, rest) = rest.split_once("*/").map_or((true, ""), |(_, after)| (false, after));
            } else if let Some(after) = rest.strip_prefix("/*") {
                (in_block, rest) = (true, after);
            } else if let Some(remark) = rest.strip_prefix("//") {
                rest = after_remark(remark, &code[line_start..]);
            } else {
                code.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
        code.push('\n');
    }
    code
}

fn after_remark<'a>(remark: &'a str, line_so_far: &str) -> &'a str {
    let declared: Vec<&str> = line_so_far.split(KEYWORDS).skip(1).map(constant_name).collect();
    let resumes = |&start: &usize| {
        let before = remark[..start].trim_end();
        let disabled = before.is_empty() || before.ends_with('/');
        !declared.is_empty() && !disabled && !declared.contains(&constant_name(&remark[start + KEYWORDS.len()..]))
    };
    remark.match_indices(KEYWORDS).map(|(start, _)| start).find(resumes).map_or("", |start| &remark[start..])
}

/// The name in `float NAME = ...`.
fn constant_name(declaration: &str) -> &str {
    let mut words = declaration.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    words.nth(1).unwrap_or_default()
}

/// Applies the declaration that `code` starts with, and says whether it was one of [`CONSTANTS`].
fn apply(style: &mut Style, code: &str) -> Result<bool, StyleError> {
    let name = constant_name(code);
    let Some((_, key)) = CONSTANTS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) else {
        // A shader has constants of its own, so only a near miss is a mistake.
        let names = CONSTANTS.map(|(known, _)| known);
        let is_near = |known: &&str| {
            known.len().abs_diff(name.len()) <= 2
                && strsim::osa_distance(&known.to_lowercase(), &name.to_lowercase()) <= 2
        };
        if names.iter().any(is_near) {
            return Err(StyleError::Invalid(format!("there is no constant `{name}`{}", did_you_mean(name, names))));
        }
        return Ok(false);
    };
    let statement = code.split_once(';').map(|(statement, _)| statement).filter(|text| !text.contains(KEYWORDS));
    let (_, expression) = (statement.and_then(|statement| statement.split_once('=')))
        .ok_or_else(|| StyleError::Invalid(format!("{name} needs `=`, a value and `;`")))?;
    let put = style.put(None, Setting::find(key)?, literal(expression.trim()));
    put.map(|()| true).map_err(|cause| StyleError::Invalid(format!("{name}: {cause}")))
}

/// Reads `0.5f`, `float3(1, 0, 0)`, `float4(0, 0, 0, 1)` or `{1, 0, 0}`. Anything else stays text.
fn literal(expression: &str) -> Value {
    let list = expression
        .split_once(['(', '{'])
        .filter(|(constructor, _)| matches!(constructor.trim(), "" | "float3" | "float4" | "half3" | "half4"));
    let list = list.and_then(|(_, rest)| rest.strip_suffix([')', '}'])).unwrap_or(expression);
    let numbers: Option<Vec<f32>> =
        list.split(',').map(|number| number.trim().trim_end_matches(['f', 'F', 'h']).parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[number]) => Value::Number(number),
        Some(&[r, g, b] | &[r, g, b, _]) => Value::Vector([r, g, b].into()),
        _ => Value::Text(expression.into()),
    }
}
