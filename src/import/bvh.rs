//! Biovision's BVH: a hierarchy of joints, and then a line of numbers for each frame.

use super::{
    error::{At, Fault, Result, ensure},
    parallel::try_map,
    retarget::{Convention, Source},
};
use crate::{
    files,
    model::{Clip, Model, Node, Target, Track, limits},
};
use glam::{Quat, Vec3};
use rayon::prelude::*;

const CHANNELS: limits::Limit = limits::Limit { max: 9, what: "channels of one joint" };
const NUMBERS: limits::Limit = limits::Limit { max: 1 << 26, what: "numbers in its frames" };
const LINES: limits::Limit = limits::Limit { max: 1 << 22, what: "lines of frames" };

#[derive(Clone, Copy, PartialEq)]
enum Property {
    Position,
    Rotation,
    Scale,
}

/// One of a frame's numbers.
struct Channel {
    node: usize,
    column: usize,
    property: Property,
    axis: usize,
}

pub(super) fn is_bvh(bytes: &[u8]) -> bool {
    let start = files::text(&bytes[..bytes.len().min(64)]);
    start.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("HIERARCHY"))
}

pub(super) fn read(bytes: &[u8]) -> Result<Source> {
    let text = files::text(bytes);
    let mut words = Words { text: &text, rest: &text };
    let mut rig = Model::default();
    let header = hierarchy(&mut words, &mut rig.nodes).and_then(|channels| Ok((channels, timing(&mut words)?)));
    let (channels, (promised, interval)) = header.map_err(|fault| Fault(format!("line {}: {fault}", words.line())))?;
    let frames = frames(words.rest, channels.len(), promised)?;
    if frames.len() < promised {
        rig.warnings.push(format!("it ends after {} of its {promised} frames", frames.len()));
    }
    ensure!(interval > 0.0 || frames.len() == 1, "its frame time is not above 0");
    let times: Vec<f32> = (0..frames.len()).map(|frame| (frame as f64 * interval) as f32).collect();
    let joints: Vec<&[Channel]> = channels.chunk_by(|a, b| a.node == b.node).collect();
    limits::KEYS.check(joints.len().saturating_mul(times.len()))?;
    let tracks: Vec<Track> =
        joints.par_iter().flat_map_iter(|joint| tracks(joint, &rig.nodes, &times, &frames)).collect();
    // Where keys place a joint, its offset may be anything.
    for track in &tracks {
        if let Target::Translation(node) = track.target
            && rig.nodes[node].parent.is_some()
        {
            rig.nodes[node].rest.translation = track.sample(0.0).truncate();
        }
    }
    rig.clips = vec![Clip { name: String::new(), duration: times[times.len() - 1], tracks }];
    Ok(Source { rig, convention: Convention::Capture, ..Source::default() })
}

fn hierarchy(words: &mut Words, nodes: &mut Vec<Node>) -> Result<Vec<Channel>> {
    words.expect("HIERARCHY")?;
    let (mut channels, mut open) = (Vec::new(), None);
    loop {
        let word = words.next("MOTION")?;
        match (&*word.to_ascii_uppercase(), open) {
            (keyword @ ("ROOT" | "JOINT" | "END"), parent) => {
                let name = words.name();
                let name = parent
                    .filter(|_| keyword == "END")
                    .map_or(name.into(), |parent: usize| format!("{:.200}_end", nodes[parent].name));
                words.expect("{")?;
                open = Some(nodes.len());
                nodes.push(Node { name, parent, ..Node::default() });
                limits::NODES.check(nodes.len())?;
            }
            ("OFFSET", Some(node)) => {
                nodes[node].rest.translation =
                    Vec3::new(words.number()? as f32, words.number()? as f32, words.number()? as f32)
            }
            ("CHANNELS", Some(node)) => {
                let count = words.number()? as usize;
                CHANNELS.check(count)?;
                for _ in 0..count {
                    let (property, axis) = channel(words.next("a channel")?)?;
                    channels.push(Channel { node, column: channels.len(), property, axis });
                }
            }
            ("}", Some(node)) => open = nodes[node].parent,
            ("MOTION", None) => break,
            ("MOTION", Some(node)) => {
                return Err(Fault(format!("the joint {:?} lacks its closing brace", nodes[node].name)));
            }
            _ => return Err(Fault(format!("the word \"{word:.40}\" does not belong here"))),
        }
    }
    ensure!(!channels.is_empty(), "no joint has channels");
    Ok(channels)
}

fn channel(name: &str) -> Result<(Property, usize)> {
    let lower = name.to_ascii_lowercase();
    let axis = ['x', 'y', 'z'].iter().position(|&axis| lower.starts_with(axis));
    let properties = [("position", Property::Position), ("rotation", Property::Rotation), ("scale", Property::Scale)];
    let property = properties.into_iter().find(|(word, _)| lower.get(1..) == Some(word)).map(|(_, property)| property);
    property.zip(axis).ok_or_else(|| Fault(format!("the channel \"{name:.40}\" is unknown")))
}

/// The number of frames, and the seconds between them.
fn timing(words: &mut Words) -> Result<(usize, f64)> {
    words.expect("Frames")?;
    let count = words.number()? as usize;
    words.expect("Frame")?;
    words.expect("Time")?;
    Ok((count, words.number()?))
}

/// The frames that are there count, whatever the header says. A file that was cut short loses its last one.
fn frames(text: &str, width: usize, promised: usize) -> Result<Vec<Vec<f32>>> {
    let lines = text.split(['\n', '\r']).map(|line| line.trim_matches(is_space)).filter(|line| !line.is_empty());
    let lines: Vec<&str> = lines.take(LINES.max + 1).collect();
    LINES.check(lines.len())?;
    let counts: Vec<usize> = lines.par_iter().map(|line| line.split_ascii_whitespace().count()).collect();
    NUMBERS.check_sum(counts.iter().copied())?;
    // Some programs break each frame into several lines. A line for each frame is too short, not broken.
    let wraps = counts.first().is_some_and(|&first| first < width) && lines.len() > promised;
    let (mut frames, mut first, mut count) = (Vec::new(), 0, 0);
    for (line, numbers) in counts.into_iter().enumerate() {
        count += numbers;
        let is_cut = !frames.is_empty() && line + 1 == lines.len();
        if count == width {
            frames.push(&lines[first..=line]);
            (first, count) = (line + 1, 0);
        }
        ensure!(
            count == 0 || count < width && (wraps || is_cut),
            "frame {} has {count} numbers, but there are {width} channels",
            frames.len() + 1
        );
    }
    ensure!(!frames.is_empty(), "it has no frames");
    try_map(&frames, |index, lines| {
        let mut numbers = Vec::with_capacity(width);
        for word in lines.iter().flat_map(|line| line.split_ascii_whitespace()) {
            numbers.push(number(word).at(format_args!("frame {}", index + 1))? as f32);
        }
        Ok(numbers)
    })
}

fn tracks(joint: &[Channel], nodes: &[Node], times: &[f32], frames: &[Vec<f32>]) -> Vec<Track> {
    let node = joint[0].node;
    let of = |property| joint.iter().filter(move |channel| channel.property == property);
    let vector = |property, target: Target, mut value: Vec3| {
        // Some programs write zeros, give or take their rounding, for every joint that only turns.
        let zero = 1e-3 * value.length();
        let is_used = of(property).any(|channel| frames.iter().any(|frame| frame[channel.column].abs() > zero));
        let values = frames.iter().map(move |frame| {
            of(property).for_each(|channel| value[channel.axis] = frame[channel.column]);
            value.extend(0.0)
        });
        is_used.then(|| Track::linear(target, times, values))
    };
    let rotation = |frame: &Vec<f32>| {
        let turn =
            |channel: &Channel| Quat::from_axis_angle(Vec3::AXES[channel.axis], frame[channel.column].to_radians());
        of(Property::Rotation).map(turn).product::<Quat>().into()
    };
    let turns = of(Property::Rotation)
        .next()
        .map(|_| Track::linear(Target::Rotation(node), times, frames.iter().map(rotation)));
    let moves = vector(Property::Position, Target::Translation(node), nodes[node].rest.translation);
    let all = [moves, turns, vector(Property::Scale, Target::Scale(node), Vec3::ONE)].into_iter().flatten();
    all.map(Track::held_if_still).collect()
}

fn number(word: &str) -> Result<f64> {
    let parsed = word.parse().or_else(|_| word.replace(',', ".").parse::<f64>());
    parsed
        .ok()
        .filter(|&number| (number as f32).is_finite())
        .ok_or_else(|| Fault(format!("\"{word:.40}\" is not a finite number")))
}

/// Old files end in a null or a DOS end-of-file mark.
fn is_space(letter: char) -> bool {
    letter.is_whitespace() || letter.is_control()
}

/// The header, word by word. Colons count as spaces, and braces as words.
struct Words<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Words<'a> {
    fn next(&mut self, wanted: &str) -> Result<&'a str> {
        let parts = |letter: char| is_space(letter) || letter == ':';
        let rest = self.rest.trim_start_matches(parts);
        ensure!(!rest.is_empty(), "the file ends where {wanted} should be");
        let length = rest.find(|letter| parts(letter) || letter == '{' || letter == '}').unwrap_or(rest.len()).max(1);
        self.rest = &rest[length..];
        Ok(&rest[..length])
    }

    fn expect(&mut self, wanted: &str) -> Result<()> {
        let word = self.next(wanted)?;
        ensure!(word.eq_ignore_ascii_case(wanted), "\"{word:.40}\" stands where {wanted} should be");
        Ok(())
    }

    fn number(&mut self) -> Result<f64> {
        number(self.next("a number")?)
    }

    /// The rest of the line, since a name may hold spaces and colons.
    fn name(&mut self) -> &'a str {
        let name;
        (name, self.rest) = self.rest.split_at(self.rest.find(['\n', '\r', '{']).unwrap_or(self.rest.len()));
        name.trim()
    }

    fn line(&self) -> usize {
        1 + self.text[..self.text.len() - self.rest.len()].matches('\n').count()
    }
}
