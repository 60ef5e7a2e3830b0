//! Taking the comments out of a shader.

pub(super) const KEYWORDS: &str = "static const ";

/// The code, with single spaces, empty strings and the same line numbers.
///
/// The guide runs its declarations together on one line with `//` remarks between them, so a remark that
/// follows a declaration ends at the next one. That one stays a comment if the slashes stand right before it,
/// or if the line has set its constant already, as in `// was: static const ...`.
pub(super) fn without_comments(text: &str) -> String {
    let mut code = String::new();
    let mut in_block = false;
    for line in text.lines() {
        let line = line.split_whitespace().collect::<Vec<_>>().join(" ").replace("const static ", KEYWORDS);
        let (mut rest, line_start) = (line.as_str(), code.len());
        while let Some(next) = rest.chars().next() {
            if in_block {
                (in_block, rest) = rest.split_once("*/").map_or((true, ""), |(_, after)| (false, after));
            } else if let Some(after) = rest.strip_prefix("/*") {
                (in_block, rest) = (true, after);
            } else if let Some(remark) = rest.strip_prefix("//") {
                rest = after_remark(remark, &code[line_start..]);
            } else if let Some((_, after)) = rest.strip_prefix('"').and_then(|string| string.split_once('"')) {
                code.push_str("\"\"");
                rest = after;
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
