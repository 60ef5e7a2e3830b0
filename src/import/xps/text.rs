//! `.mesh.ascii`: one item a line.

use super::source::{Layout, Source, StoredVertex};
use crate::import::error::{Fault, Result, ensure};
use glam::Vec3;
use std::str::{FromStr, SplitWhitespace};

/// A number as any locale or C library prints it.
pub(super) fn number(word: &str) -> Option<f32> {
    word.parse().ok().or_else(|| word.replacen(',', ".", 1).parse().ok()).or_else(|| {
        // `1.#QNAN`, `-1.#IND` and `-nan(ind)`.
        (word.contains("1.#") || word.contains("nan(")).then_some(f32::NAN)
    })
}

/// The words of a line of numbers, without its comment.
pub(super) fn words(line: &str) -> SplitWhitespace<'_> {
    let is_comment = |&(at, byte): &(usize, u8)| byte == b'#' && !line[..at].ends_with("1.");
    line[..line.bytes().enumerate().find(is_comment).map_or(line.len(), |(at, _)| at)].split_whitespace()
}

/// A line of one whole number. More would mean that the reading has lost its place.
fn whole<T: FromStr>(line: &str) -> Option<T> {
    let mut words = words(line);
    words.next()?.parse().ok().filter(|_| words.next().and_then(number).is_none())
}

pub(super) fn unexpected(what: &str, line: &str) -> Fault {
    Fault(format!("expected {what}, but found {:?}", line.chars().take(60).collect::<String>()))
}

/// The lines that are not blank, trimmed, with any system's line ends.
#[derive(Clone)]
pub(super) struct Lines<'a> {
    rest: &'a str,
    /// The last line's number, from 1.
    number: usize,
    /// What is left of a line that holds more than one triangle.
    indices: SplitWhitespace<'a>,
    /// Whether a blank line before a whole number is an empty name, or that number is the name.
    has_blank_names: bool,
}

impl<'a> Iterator for Lines<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        while !self.rest.is_empty() {
            let end = self.rest.bytes().position(|byte| byte == b'\n' || byte == b'\r');
            let (line, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
            self.rest = rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or_default();
            self.number += 1;
            let line = line.trim();
            if !line.is_empty() {
                return Some(line);
            }
        }
        None
    }
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, number: 0, indices: words(""), has_blank_names: false }
    }

    pub fn with_blank_names(self) -> Self {
        Self { has_blank_names: true, ..self }
    }

    fn is_at_blank_name(&self) -> bool {
        let mut ahead = self.clone();
        let line = ahead.next().unwrap_or_default();
        ahead.number > self.number + 1 && whole::<i64>(line).is_some()
    }

    fn line(&mut self, what: &str, keep: impl Fn(&&str) -> bool) -> Result<&'a str> {
        self.indices = words("");
        self.find(keep).ok_or_else(|| Fault(format!("expected {what}, but the file ends")))
    }

    fn line_of_numbers(&mut self, what: &str) -> Result<&'a str> {
        self.line(what, |line| !line.starts_with('#'))
    }

    /// The first `N` numbers of a line, of which `required` must be there. `fill` stands in for the others.
    fn numbers<const N: usize>(&mut self, what: &str, required: usize, fill: f32) -> Result<[f32; N]> {
        let line = self.line_of_numbers(what)?;
        let mut words = words(line);
        let mut numbers = [fill; N];
        for (index, out) in numbers.iter_mut().enumerate() {
            match words.next().map(number) {
                Some(Some(number)) => *out = number,
                None if index >= required => break,
                _ => return Err(unexpected(what, line)),
            }
        }
        Ok(numbers)
    }

    fn whole<T: FromStr>(&mut self, what: &str) -> Result<T> {
        let line = self.line_of_numbers(what)?;
        whole(line).ok_or_else(|| unexpected(what, line))
    }
}

impl Source for Lines<'_> {
    fn place(&self) -> String {
        format!("line {}", self.number.max(1))
    }

    fn count(&mut self, what: &str) -> Result<usize> {
        self.whole::<u32>(&format!("a number for {what}")).map(|count| count as usize)
    }

    fn room(&self, bytes: usize) -> usize {
        // A number of four bytes takes at least a digit and a space.
        self.rest.len().checked_div(bytes / 3).unwrap_or(usize::MAX)
    }

    fn name(&mut self, what: &str) -> Result<String> {
        if self.has_blank_names && self.is_at_blank_name() {
            return Ok(String::new());
        }
        self.line(what, |_| true).map(String::from)
    }

    fn parent(&mut self) -> Result<i32> {
        self.whole("the index of a bone's parent")
    }

    fn position(&mut self) -> Result<Vec3> {
        let position = Vec3::from(self.numbers("a position of three numbers", 3, 0.0)?);
        ensure!(position.is_finite(), "expected a position, but found {position}");
        Ok(position)
    }

    fn vertex(&mut self, layout: Layout) -> Result<StoredVertex> {
        let mut vertex = StoredVertex {
            position: self.numbers("a position of three numbers", 3, 0.0)?.into(),
            normal: self.numbers("a normal of three numbers", 3, 0.0)?.into(),
            color: self.numbers("a colour of numbers from 0 to 255", 1, 255.0)?.map(|level| level as u8),
            ..StoredVertex::default()
        };
        for layer in 0..layout.uv_layers {
            let uv = self.numbers("two texture coordinates", 2, 0.0)?;
            for set in (0..2).filter(|&set| layout.kept_layers[set] == layer) {
                vertex.uv[set] = uv.into();
            }
        }
        if layout.has_bones {
            const BONES: &str = "the indices of a vertex's bones";
            const WEIGHTS: &str = "the weights of a vertex's bones";
            let bones = self.line_of_numbers(BONES)?;
            if !words(bones).all(|word| word.parse::<i32>().is_ok()) {
                return Err(unexpected(BONES, bones));
            }
            let line = self.line_of_numbers(WEIGHTS)?;
            for (bone, weight) in words(bones).flat_map(str::parse::<i32>).zip(words(line)) {
                vertex.influences.add(bone as u32, number(weight).ok_or_else(|| unexpected(WEIGHTS, line))?);
            }
        }
        Ok(vertex)
    }

    fn triangle(&mut self) -> Result<[u32; 3]> {
        const WHAT: &str = "the index of a triangle's vertex";
        let mut index = || loop {
            match self.indices.next() {
                Some(word) => return word.parse().map_err(|_| unexpected(WHAT, word)),
                None => self.indices = words(self.line_of_numbers(WHAT)?),
            }
        };
        Ok([index()?, index()?, index()?])
    }
}
