//! Reads the constants of an XPS shader, or of a preset pasted from its guide.

mod comments;
mod conditions;
mod declarations;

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

pub(super) fn parse(text: &str, path: &Path) -> Result<Style, StyleError> {
    let mut style = Style::built_in("xps")?;
    let code = comments::without_comments(text);
    let shader = conditions::preprocess(&code);
    let at = |line: usize, cause: String| StyleError::AtLine { path: path.into(), line, cause };
    let mut values = shader.macros.clone();
    for declaration in declarations::declarations(&shader.code) {
        let (line, name) = (declaration.line, declaration.name);
        match key_of(name).map(|_| declaration.expression()) {
            Some(Some(expression)) => values.push((line, name, expression)),
            _ if !declaration.is_constant => {}
            Some(None) => return Err(at(line, format!("{name} needs `=`, a value and `;`"))),
            None => check_spelling(name).map_err(|cause| at(line, cause))?,
        }
    }
    let mut found = false;
    for (line, name, expression) in values {
        let Some(key) = key_of(name) else { continue };
        if shader.doubtful.contains(&line) {
            return Err(at(line, format!("{name} is under an `#if` that cannot be worked out")));
        }
        style
            .put(None, Setting::find(key)?, literal(expression))
            .map_err(|cause| at(line, format!("{name}: {cause}")))?;
        found = true;
    }
    if !found {
        let example = "static const float TOON_THRESHOLD_1 = 0.38;";
        return Err(StyleError::file(path, format!("it sets none of the XPS shader's constants, as in `{example}`")));
    }
    Ok(style)
}

fn key_of(name: &str) -> Option<&'static str> {
    CONSTANTS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, key)| key)
}

/// A shader has constants of its own, so only a near miss is a mistake.
fn check_spelling(name: &str) -> Result<(), String> {
    let names = CONSTANTS.map(|(known, _)| known);
    let is_near = |known: &&str| {
        known.len().abs_diff(name.len()) <= 2 && strsim::osa_distance(&known.to_lowercase(), &name.to_lowercase()) <= 2
    };
    if names.iter().any(is_near) {
        return Err(format!("there is no constant `{name}`{}", did_you_mean(name, names)));
    }
    Ok(())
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
