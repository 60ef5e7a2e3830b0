//! Writes ASCII FBX files, for tests and benchmarks.
#![allow(dead_code, reason = "each test binary uses a part")]

use super::figure::{Figure, Posture};
use glam::{EulerRot, Quat, Vec3};
use std::fmt::{Display, Write};

const TICKS_PER_SECOND: f64 = 46_186_158_000.0;

/// A scene in centimetres with +Y up, unless its `settings` say otherwise. Its root is object 0.
#[derive(Default)]
pub struct Fbx {
    pub settings: String,
    objects: String,
    links: String,
    count: usize,
}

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

fn degrees(rotation: Quat) -> [f32; 3] {
    let (z, y, x) = rotation.to_euler(EulerRot::ZYX);
    [x, y, z].map(f32::to_degrees)
}

impl Fbx {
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
        let stack = self.add(["AnimationStack", name, ""], &times, 0);
        self.add(["AnimationLayer", "base", ""], "", stack)
    }

    /// Linear keys, as seconds and a value, for a property of three numbers or of one.
    pub fn animate<const N: usize>(&mut self, layer: usize, object: usize, property: &str, keys: &[(f64, [f32; N])]) {
        let node = self.add(["AnimationCurveNode", "", ""], "", layer);
        self.link(node, object, property);
        for axis in 0..N {
            let body = [
                array("KeyTime", keys.iter().map(|key| (key.0 * TICKS_PER_SECOND) as i64)),
                array("KeyValueFloat", keys.iter().map(|key| key.1[axis])),
                array("KeyAttrFlags", [4]),
                array("KeyAttrDataFloat", [0; 4]),
                array("KeyAttrRefCount", [keys.len()]),
            ];
            let curve = self.add(["AnimationCurve", "", ""], &body.concat(), 0);
            self.link(curve, node, &format!("d|{}", if N == 1 { property } else { ["X", "Y", "Z"][axis] }));
        }
    }

    /// A motion without a skin, as Mixamo gives it: an empty take first, the T-pose only in the joints' fixed
    /// rotations, and a frame of the motion for their own values.
    pub fn mixamo(figure: &Figure, seconds: f32, motion: impl Fn(f32) -> Posture) -> Self {
        let mut file = Self::default();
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
            if index == 0 {
                file.animate(layer, model, "Lcl Translation", &keys(&|(at, _)| at.to_array()));
            }
            models.push(model);
        }
        file
    }

    pub fn text(&self) -> String {
        let Self { settings, objects, links, .. } = self;
        let header = "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}";
        format!(
            "{header}\nGlobalSettings: {{\nProperties70: {{\n{settings}}}\n}}\nObjects: {{\n{objects}}}\nConnections: {{\n{links}}}\n"
        )
    }
}
