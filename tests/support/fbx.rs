//! Writes FBX files, for tests and benchmarks.
#![allow(dead_code, reason = "each test binary uses a part")]

use super::figure::{Figure, Posture};
use glam::{EulerRot, Quat, Vec3};
use std::{
    fmt::{Display, Write},
    ops::RangeInclusive,
};

const TICKS_PER_SECOND: f64 = 46_186_158_000.0;

/// A scene in centimetres with +Y up, unless its `settings` say otherwise. Its root is object 0.
#[derive(Default)]
pub struct Fbx {
    pub settings: String,
    objects: String,
    links: String,
    count: usize,
    last_take: usize,
    /// The joints of a motion.
    pub models: Vec<usize>,
}

/// How an animator sets keys. Each curve has its own, at random.
#[derive(Clone)]
pub struct Keying<'a> {
    pub frames: RangeInclusive<i32>,
    /// In frames, from one key to the next.
    pub gaps: RangeInclusive<i32>,
    /// The choice of `KeyAttrFlags`.
    pub flags: &'a [u32],
    /// The choice of ways to go on past either end, each as a letter and a count.
    pub ends: &'a [(char, i32)],
}

pub const STEP: u32 = 0x2;
pub const LINE: u32 = 0x4;
/// Cubic, with Maya's automatic tangents.
pub const AUTO: u32 = 0x6108;
/// Cubic, with tangents that have a slope and a length of their own.
pub const WEIGHTED: u32 = 0x300_0c08;

pub type Properties<'a> = [(&'a str, &'a [f32])];

pub fn array<T: Display>(name: &str, items: impl IntoIterator<Item = T>) -> String {
    let items = Vec::from_iter(items.into_iter().map(|item| item.to_string()));
    format!("{name}: *{} {{\na: {}\n}}\n", items.len(), items.join(","))
}

pub fn property(name: &str, numbers: &[f32]) -> String {
    format!("P: \"{name}\", \"\", \"\", \"A\",{}\n", Vec::from_iter(numbers.iter().map(f32::to_string)).join(","))
}

pub fn properties(list: &Properties) -> String {
    format!("Properties70: {{\n{}}}\n", String::from_iter(list.iter().map(|(name, numbers)| property(name, numbers))))
}

/// Flags, the bits of four floats, and how many keys in a row have those.
type Run = (u32, [u32; 4], usize);

fn curve(keys: &[(f64, f32)], runs: &[Run]) -> String {
    let arrays = [
        array("KeyTime", keys.iter().map(|key| (key.0 * TICKS_PER_SECOND).round() as i64)),
        array("KeyValueFloat", keys.iter().map(|key| key.1)),
        array("KeyAttrFlags", runs.iter().map(|run| run.0)),
        array("KeyAttrDataFloat", runs.iter().flat_map(|run| run.1).map(u32::cast_signed)),
        array("KeyAttrRefCount", runs.iter().map(|run| run.2)),
    ];
    arrays.concat()
}

fn degrees(rotation: Quat) -> [f32; 3] {
    let (z, y, x) = rotation.to_euler(EulerRot::ZYX);
    [x, y, z].map(f32::to_degrees)
}

impl Fbx {
    pub fn at_30_frames_a_second() -> Self {
        Self { settings: property("TimeMode", &[6.0]), ..Self::default() }
    }

    /// Adds an object under `owner`, and returns its number.
    pub fn add(&mut self, [class, name, kind]: [&str; 3], body: &str, owner: usize) -> usize {
        self.count += 1;
        let prefix = if class == "AnimationStack" { "AnimStack" } else { class };
        writeln!(self.objects, "{class}: {}, \"{prefix}::{name}\", \"{kind}\" {{\n{body}}}", self.count).unwrap();
        self.link(self.count, owner, "");
        self.count
    }

    /// Connects an object to another, or to one of its properties.
    pub fn link(&mut self, from: usize, to: usize, property: &str) {
        let (kind, property) =
            if property.is_empty() { ("OO", String::new()) } else { ("OP", format!(",\"{property}\"")) };
        writeln!(self.links, "C: \"{kind}\",{from},{to}{property}").unwrap();
    }

    /// A node with a square from 0 to 100 in X and Y, as one polygon with UVs. Returns the node and the geometry.
    pub fn square(&mut self, name: &str, node: &Properties) -> (usize, usize) {
        let model = self.add(["Model", name, "Mesh"], &properties(node), 0);
        let uvs = array("UV", [0, 0, 1, 0, 1, 1, 0, 1]);
        let body = [
            array("Vertices", [0, 0, 0, 100, 0, 0, 100, 100, 0, 0, 100, 0]),
            array("PolygonVertexIndex", [0, 1, 2, -4]),
            format!(
                "LayerElementUV: 0 {{\nMappingInformationType: \"ByPolygonVertex\"\nReferenceInformationType: \"Direct\"\n{uvs}}}\n"
            ),
        ];
        (model, self.add(["Geometry", name, "Mesh"], &body.concat(), model))
    }

    /// Adds a take, and returns its layer.
    pub fn take(&mut self, name: &str, span: [f64; 2]) -> usize {
        let [start, stop] = span.map(|seconds| (seconds * TICKS_PER_SECOND) as i64);
        let times = format!(
            "Properties70: {{\nP: \"LocalStart\", \"KTime\", \"Time\", \"\",{start}\nP: \"LocalStop\", \"KTime\", \"Time\", \"\",{stop}\n}}\n"
        );
        self.last_take = self.add(["AnimationStack", name, ""], &times, 0);
        self.add(["AnimationLayer", "base", ""], "", self.last_take)
    }

    /// Linear keys, as seconds and a value, for a property of three numbers or of one.
    pub fn animate<const N: usize>(&mut self, layer: usize, object: usize, property: &str, keys: &[(f64, [f32; N])]) {
        self.curves::<N>(layer, object, property, |axis| {
            curve(&Vec::from_iter(keys.iter().map(|key| (key.0, key.1[axis]))), &[(LINE, [0; 4], keys.len())])
        });
    }

    /// Keys at 30 frames a second, with values up to `size` from `middle`.
    pub fn key_by_hand<const N: usize>(
        &mut self,
        (layer, object, property): (usize, usize, &str),
        [middle, size]: [f32; 2],
        Keying { frames, gaps, flags, ends }: &Keying,
        random: &mut fastrand::Rng,
    ) {
        self.curves::<N>(layer, object, property, |_| {
            let next =
                |frame: &i32| (frame < frames.end()).then(|| *frames.end().min(&(frame + random.i32(gaps.clone()))));
            let frames = Vec::from_iter(std::iter::successors(Some(*frames.start()), next));
            // Whole eighths make some neighbours equal.
            let mut value =
                || middle + size * if random.bool() { random.f32() } else { f32::from(random.i8(-8..8)) / 8.0 };
            let keys = Vec::from_iter(frames.iter().map(|&frame| (f64::from(frame) / 30.0, value())));
            let mut runs: Vec<Run> = Vec::new();
            for _ in &keys {
                let flags = *random.choice(*flags).unwrap();
                // Slopes; or else tension, continuity and bias; or else the bias of automatic tangents.
                let reach = [(0x400, 4.0 * size), (0x200, 1.0), (0x2002, 0.0), (0x8, 600.0)];
                let reach = reach.iter().find(|kind| flags & kind.0 != 0).map_or(0.0, |kind| kind.1);
                let mut data = [0; 4].map(|_| (reach * (2.0 * random.f32() - 1.0) + 0.0).to_bits());
                if flags & 0x300_0000 != 0 {
                    data[2] = random.u32(1000..6000) << 16 | random.u32(1000..6000);
                }
                match runs.last_mut() {
                    Some(run) if (run.0, run.1) == (flags, data) => run.2 += 1,
                    _ => runs.push((flags, data, 1)),
                }
            }
            let end = |side| {
                let (letter, count) = random.choice(*ends)?;
                Some(format!("{side}-Extrapolation: {{\nType: {letter}\nRepetition: {count}\n}}\n"))
            };
            curve(&keys, &runs) + &String::from_iter(["Pre", "Post"].into_iter().filter_map(end))
        });
    }

    fn curves<const N: usize>(
        &mut self,
        layer: usize,
        object: usize,
        property: &str,
        mut body: impl FnMut(usize) -> String,
    ) {
        let node = self.add(["AnimationCurveNode", "", ""], "", layer);
        self.link(node, object, property);
        for axis in 0..N {
            let curve = self.add(["AnimationCurve", "", ""], &body(axis), 0);
            self.link(curve, node, &format!("d|{}", if N == 1 { property } else { ["X", "Y", "Z"][axis] }));
        }
    }

    /// Adds a layer with these properties to the last take.
    pub fn layer(&mut self, list: &Properties) -> usize {
        self.add(["AnimationLayer", "corrections", ""], &properties(list), self.last_take)
    }

    /// A motion without a skin, as Mixamo gives it: an empty take first, the T-pose only in the joints' fixed
    /// rotations, and a frame of the motion for their own values.
    pub fn mixamo(figure: &Figure, seconds: f32, motion: impl Fn(f32) -> Posture) -> Self {
        Self::capture(figure, seconds, motion, false)
    }

    /// The same, or one that `is_dense`, with keys that change on every channel of every joint.
    pub fn capture(figure: &Figure, seconds: f32, motion: impl Fn(f32) -> Posture, is_dense: bool) -> Self {
        let mut file = Self::at_30_frames_a_second();
        file.take("Take 001", [0.0, 3.0]);
        let layer = file.take("mixamo.com", [0.0, seconds.into()]);
        let (frames, mut models) = (figure.frames(seconds, motion), Vec::new());
        for (index, (offset, fixed)) in figure.local(&Posture::default()).into_iter().enumerate() {
            let keys = |value: &dyn Fn((Vec3, Quat)) -> [f32; 3]| {
                Vec::from_iter((0..).zip(&frames).map(|(at, frame)| (f64::from(at) / 30.0, value(frame[index]))))
            };
            let turns = keys(&|(_, rotation)| degrees(fixed.inverse() * rotation));
            let own = [
                ("RotationActive", &[1.0][..]),
                ("PreRotation", &degrees(fixed)),
                ("Lcl Translation", &offset.to_array()),
                ("Lcl Rotation", &turns[turns.len() / 4].1),
            ];
            let joint = &figure.joints[index];
            let model = file.add(
                ["Model", &joint.name, "LimbNode"],
                &properties(&own),
                joint.parent.map_or(0, |parent| models[parent]),
            );
            file.add(["NodeAttribute", "", "LimbNode"], "TypeFlags: \"Skeleton\"\n", model);
            file.animate(layer, model, "Lcl Rotation", &turns);
            let noisy = |keys: Vec<(f64, [f32; 3])>| {
                let noise = |time: f64| f32::from(is_dense) * 1e-5 * (1e3 * time).sin() as f32;
                Vec::from_iter(keys.into_iter().map(|(time, value)| (time, value.map(|own| own + noise(time)))))
            };
            if index == 0 || is_dense {
                file.animate(layer, model, "Lcl Translation", &noisy(keys(&|(at, _)| at.to_array())));
            }
            if is_dense {
                file.animate(layer, model, "Lcl Scaling", &noisy(keys(&|_| [1.0; 3])));
            }
            models.push(model);
        }
        Self { models, ..file }
    }

    pub fn text(&self) -> String {
        let Self { settings, objects, links, .. } = self;
        let header = "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}";
        format!(
            "{header}\nGlobalSettings: {{\nProperties70: {{\n{settings}}}\n}}\nObjects: {{\n{objects}}}\nConnections: {{\n{links}}}\n"
        )
    }
}

/// The same file in the binary format, with its arrays compressed.
pub fn binary(text: &str) -> Vec<u8> {
    let mut out = [&b"Kaydara FBX Binary  \0\x1a\0"[..], &7400_u32.to_le_bytes()].concat();
    records(&mut text.lines().skip(1), &mut out);
    out
}

fn records(lines: &mut dyn Iterator<Item = &str>, out: &mut Vec<u8>) {
    let word = |number: usize| (number as u32).to_le_bytes();
    while let Some((name, rest)) = lines.next().and_then(|line| line.split_once(':')) {
        let (rest, mut opens) = (rest.trim_end_matches('{').trim(), rest.ends_with('{'));
        let value = |text: &str| match (text.strip_prefix('"'), text.parse::<i64>()) {
            (Some(text), _) => {
                let text = text.trim_end_matches('"');
                let text = text.split_once("::").map_or(text.into(), |(class, name)| format!("{name}\0\x01{class}"));
                [&b"S"[..], &word(text.len()), text.as_bytes()].concat()
            }
            (_, Ok(whole)) => [&b"L"[..], &whole.to_le_bytes()].concat(),
            _ if text.len() == 1 => [b"C", text.as_bytes()].concat(),
            _ => [&b"D"[..], &text.parse::<f64>().unwrap().to_le_bytes()].concat(),
        };
        let values: Vec<Vec<u8>> = if rest.starts_with('*') {
            let numbers = Vec::from_iter(lines.next().unwrap()[3..].split(',').map(|n| n.parse::<f64>().unwrap()));
            let (kind, bytes): (u8, Vec<u8>) = match name {
                "KeyTime" => (b'l', numbers.iter().flat_map(|&n| (n as i64).to_le_bytes()).collect()),
                "KeyValueFloat" => (b'f', numbers.iter().flat_map(|&n| (n as f32).to_le_bytes()).collect()),
                "KeyAttrFlags" | "KeyAttrDataFloat" | "KeyAttrRefCount" => {
                    let kind = if name == "KeyAttrDataFloat" { b'f' } else { b'i' };
                    (kind, numbers.iter().flat_map(|&n| (n as i32).to_le_bytes()).collect())
                }
                _ => (b'd', numbers.iter().flat_map(|n| n.to_le_bytes()).collect()),
            };
            let packed = fdeflate::compress_to_vec(&bytes);
            opens = lines.next().is_none();
            vec![[&[kind][..], &word(numbers.len()), &word(1), &word(packed.len()), &packed].concat()]
        } else {
            rest.split(',').map(str::trim).filter(|text| !text.is_empty()).map(value).collect()
        };
        let (start, bytes) = (out.len(), values.concat());
        out.extend([word(0), word(values.len()), word(bytes.len())].as_flattened());
        out.extend([&[name.len() as u8], name.as_bytes(), &bytes].concat());
        if opens {
            records(lines, out);
        }
        let end = word(out.len());
        out[start..start + 4].copy_from_slice(&end);
    }
    out.extend([0; 13]);
}
