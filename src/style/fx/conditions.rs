//! The preprocessor's `#if` and `#define`, as far as they decide which declarations count.

use std::collections::{BTreeSet, HashMap};

/// A longer condition counts as one that cannot be worked out.
const LONGEST_CONDITION: usize = 200;

/// Whether a condition holds; `None` if it cannot be worked out.
type Truth = Option<bool>;

/// What is left of a shader, with the same line numbers.
#[derive(Default)]
pub(super) struct Preprocessed<'a> {
    pub code: String,
    /// The line, name and value of each `#define`.
    pub macros: Vec<(usize, &'a str, &'a str)>,
    /// The lines under a condition that cannot be worked out.
    pub doubtful: BTreeSet<usize>,
}

/// An `#if` that has not ended.
struct Branch {
    /// Whether the code around it counts.
    outer: Truth,
    /// Whether no earlier branch was taken.
    is_open: Truth,
}

pub(super) fn preprocess(code: &str) -> Preprocessed<'_> {
    let mut result = Preprocessed::default();
    let mut macros = Macros::default();
    let mut branches: Vec<Branch> = Vec::new();
    let mut counts = Some(true);
    let mut continues = false;
    for (number, line) in (1..).zip(code.lines()) {
        let (directive, rest) =
            if continues { ("more", "") } else { line.trim().strip_prefix('#').map_or(("", ""), first_word) };
        continues = !directive.is_empty() && line.trim_end().ends_with('\\');
        if directive.starts_with("if") {
            branches.push(Branch { outer: counts, is_open: Some(true) });
        }
        match (directive, branches.last_mut()) {
            ("if" | "ifdef" | "ifndef" | "elif" | "else", Some(branch)) => {
                let holds = macros.holds(directive, rest);
                counts = both(branch.outer, both(branch.is_open, holds));
                branch.is_open = both(branch.is_open, holds.map(|holds| !holds));
            }
            ("endif", _) => counts = branches.pop().map_or(counts, |branch| branch.outer),
            _ if counts == Some(false) => {}
            ("define", _) => {
                let (name, value) = first_word(rest);
                macros.0.insert(name, counts.map(|_| value));
                result.macros.push((number, name, value));
            }
            ("undef", _) if macros.0.remove(rest).is_some() => result.macros.retain(|(_, name, _)| *name != rest),
            ("", _) => result.code.push_str(line),
            _ => {}
        }
        result.code.push('\n');
        result.doubtful.extend(counts.is_none().then_some(number));
    }
    result
}

fn both(a: Truth, b: Truth) -> Truth {
    if a == Some(false) || b == Some(false) { Some(false) } else { a.and(b) }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let (word, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
    (word, rest.trim())
}

/// Values by name; `None` for one that was defined under a doubtful condition.
#[derive(Default)]
struct Macros<'a>(HashMap<&'a str, Option<&'a str>>);

impl Macros<'_> {
    fn holds(&self, directive: &str, condition: &str) -> Truth {
        match directive {
            "else" => Some(true),
            "ifdef" => self.is_defined(condition),
            "ifndef" => self.is_defined(condition).map(|is| !is),
            _ if condition.len() > LONGEST_CONDITION => None,
            _ => self.value(condition).map(|value| value != 0),
        }
    }

    fn is_defined(&self, name: &str) -> Truth {
        self.0.get(name).map_or(Some(false), |value| value.map(|_| true))
    }

    /// Works out whole numbers, macros, `defined`, comparisons and logic.
    fn value(&self, text: &str) -> Option<i64> {
        type Operator = (&'static str, fn(i64, i64) -> bool);
        // The loosest come first.
        const OPERATORS: [Operator; 8] = [
            ("||", |a, b| a != 0 || b != 0),
            ("&&", |a, b| a != 0 && b != 0),
            ("==", |a, b| a == b),
            ("!=", |a, b| a != b),
            ("<=", |a, b| a <= b),
            (">=", |a, b| a >= b),
            ("<", |a, b| a < b),
            (">", |a, b| a > b),
        ];
        let text = text.trim();
        let is_outermost = |&at: &usize| text[..at].matches('(').count() == text[..at].matches(')').count();
        for (sign, apply) in OPERATORS {
            if let Some(at) = text.rmatch_indices(sign).map(|(at, _)| at).find(is_outermost) {
                return Some(apply(self.value(&text[..at])?, self.value(&text[at + sign.len()..])?).into());
            }
        }
        if let Some(negated) = text.strip_prefix('!') {
            return Some((self.value(negated)? == 0).into());
        }
        match first_word(text) {
            ("", _) => self.value(text.strip_prefix('(')?.strip_suffix(')')?),
            ("defined", name) => self.is_defined(name.trim_matches(['(', ')', ' '])).map(i64::from),
            (word, "") if word.starts_with(|c: char| c.is_ascii_digit()) => word.parse().ok(),
            ("true", "") => Some(1),
            // As in C, a name that is no macro is 0.
            (name, "") => {
                self.0.get(name).map_or(Some(0), |value| (*value)?.trim_matches(['(', ')', ' ']).parse().ok())
            }
            _ => None,
        }
    }
}
