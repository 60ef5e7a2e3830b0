//! A human skeleton in any convention, its motions, and the files that hold them.
#![allow(dead_code, reason = "each test binary uses a part")]
#![allow(clippy::new_without_default, reason = "it is public only to the fuzz targets")]

use super::builder::{FLOAT, Gltf, Shape, UNSIGNED_SHORT};
use glam::{Affine3A, EulerRot, Mat4, Quat, Vec3, vec3};
use serde_json::json;
use std::{f32::consts::TAU, fmt::Write};

/// A joint's VRM name without its side, its parent, and its place in a T-pose, for the middle and the left.
const JOINTS: [(&str, &str, [f32; 3]); 22] = [
    ("hips", "", [0.0, 0.98, 0.0]),
    ("spine", "hips", [0.0, 1.08, 0.0]),
    ("chest", "spine", [0.0, 1.25, 0.0]),
    ("neck", "chest", [0.0, 1.5, 0.0]),
    ("head", "neck", [0.0, 1.6, 0.0]),
    ("Shoulder", "chest", [0.04, 1.43, 0.0]),
    ("UpperArm", "Shoulder", [0.18, 1.43, 0.0]),
    ("LowerArm", "UpperArm", [0.46, 1.43, 0.0]),
    ("Hand", "LowerArm", [0.72, 1.43, 0.0]),
    ("ThumbMetacarpal", "Hand", [0.74, 1.43, 0.02]),
    ("ThumbProximal", "ThumbMetacarpal", [0.77, 1.43, 0.05]),
    ("IndexProximal", "Hand", [0.81, 1.43, 0.02]),
    ("IndexIntermediate", "IndexProximal", [0.85, 1.43, 0.02]),
    ("MiddleProximal", "Hand", [0.81, 1.43, -0.02]),
    ("MiddleIntermediate", "MiddleProximal", [0.85, 1.43, -0.02]),
    ("UpperLeg", "hips", [0.09, 0.92, 0.0]),
    ("LowerLeg", "UpperLeg", [0.09, 0.5, 0.0]),
    ("Foot", "LowerLeg", [0.09, 0.08, 0.0]),
    ("Toes", "Foot", [0.09, 0.0, 0.14]),
    ("tail1", "hips", [0.0, 0.95, -0.1]),
    ("tail2", "tail1", [0.0, 0.8, -0.3]),
    ("tail3", "tail2", [0.0, 0.7, -0.5]),
];

/// Mixamo's names, in the form that [`Figure::named`] takes.
pub const MIXAMO: &str = "Hips,Spine,Spine1,Neck,Head,@Shoulder,@Arm,@ForeArm,@Hand,@HandThumb1,@HandThumb2,\
    @HandIndex1,@HandIndex2,@HandMiddle1,@HandMiddle2,@UpLeg,@Leg,@Foot,@ToeBase";

#[derive(Clone)]
pub struct Joint {
    /// Its VRM name.
    pub role: String,
    pub name: String,
    pub parent: Option<usize>,
    /// Its place and its own axes in the T-pose.
    pub at: Vec3,
    pub axes: Quat,
}

/// One moment: how far the hips are from their place, and how each joint turns on its parent, in the T-pose's axes.
#[derive(Clone, Default)]
pub struct Posture {
    pub shift: Vec3,
    pub turns: Vec<(String, Quat)>,
}

impl Posture {
    /// Turns a joint by degrees about X, Y and Z; one with no side in its name, on both sides alike.
    pub fn turn(mut self, role: &str, [x, y, z]: [f32; 3]) -> Self {
        let degrees =
            |sign: f32| Quat::from_euler(EulerRot::ZYX, sign * z.to_radians(), sign * y.to_radians(), x.to_radians());
        self.turns.extend([
            (role.into(), degrees(1.0)),
            (format!("left{role}"), degrees(1.0)),
            (format!("right{role}"), degrees(-1.0)),
        ]);
        self
    }

    pub fn arms_lowered(degrees: f32) -> Self {
        Self::default().turn("UpperArm", [0.0, 0.0, -degrees])
    }

    /// Starts standing with bent elbows and knees, and moves every limb. It loops after two seconds.
    pub fn dance(time: f32) -> Self {
        let (slow, fast) = ((TAU * time / 2.0).sin(), (TAU * time).sin());
        let bend = 16.0 + 10.0 * fast;
        let shift = vec3(0.0, 0.84 * (bend.to_radians().cos() - 1.0), 0.0);
        (Self { shift, ..Self::default() }.turn("hips", [0.0, 30.0 * slow, 0.0]))
            .turn("spine", [10.0 * slow, 0.0, 8.0 * fast])
            .turn("head", [0.0, -35.0 * slow, 0.0])
            .turn("UpperArm", [20.0 * fast, -30.0 * slow, -50.0 + 30.0 * fast])
            .turn("LowerArm", [0.0, -60.0 - 30.0 * slow, 0.0])
            .turn("Hand", [50.0 * slow, 0.0, 20.0 * fast])
            .turn("IndexProximal", [0.0, 0.0, -30.0 - 30.0 * fast])
            .turn("UpperLeg", [-bend, 0.0, 0.0])
            .turn("LowerLeg", [2.0 * bend, 0.0, 0.0])
            .turn("Foot", [-bend, 0.0, 0.0])
            .turn("tail1", [0.0, 40.0 * fast, 0.0])
    }
}

#[derive(Clone)]
pub struct Figure {
    pub joints: Vec<Joint>,
    pub rest: Posture,
    /// From metres, with +Y up and facing +Z, to the file's space.
    pub turn: Quat,
    pub unit: f32,
}

impl Figure {
    /// In a T-pose, with Mixamo's names and the model's axes.
    pub fn new() -> Self {
        let mut joints: Vec<Joint> = Vec::new();
        for (role, parent, at) in JOINTS {
            let is_paired = |role: &str| role.starts_with(char::is_uppercase);
            for (side, sign) in if is_paired(role) { &[("left", 1.0), ("right", -1.0)][..] } else { &[("", 1.0)] } {
                let parent = format!("{}{parent}", if is_paired(parent) { side } else { "" });
                let (role, parent) = (format!("{side}{role}"), joints.iter().position(|joint| joint.role == parent));
                joints.push(Joint {
                    name: role.clone(),
                    role,
                    parent,
                    at: Vec3::from(at) * vec3(*sign, 1.0, 1.0),
                    axes: Quat::IDENTITY,
                });
            }
        }
        Self { joints, rest: Posture::default(), turn: Quat::IDENTITY, unit: 1.0 }.named("#", ["Left", "Right"], MIXAMO)
    }

    /// `names` go by [`JOINTS`]. In `pattern`, `#` stands for one of them, `@` for one of `sides`, and `%` for a number.
    pub fn named(mut self, pattern: &str, sides: [&str; 2], names: &str) -> Self {
        for ((role, ..), name) in JOINTS.into_iter().zip(names.split(',')) {
            for (side, mark) in [("", ""), ("left", sides[0]), ("right", sides[1])] {
                let Some(index) = self.joints.iter().position(|joint| joint.role == format!("{side}{role}")) else {
                    continue;
                };
                self.joints[index].name =
                    pattern.replace('#', name).replace('@', mark).replace('%', &index.to_string());
            }
        }
        self
    }

    pub fn index(&self, role: &str) -> usize {
        self.joints.iter().position(|joint| joint.role == role).unwrap()
    }

    /// Rests so, with no rotation on any node, as XPS models and BVH files do.
    pub fn resting(mut self, rest: Posture) -> Self {
        self.joints.iter_mut().for_each(|joint| joint.axes = Quat::IDENTITY);
        let turns = Self { turn: Quat::IDENTITY, ..self.clone() }.world(&rest);
        self.joints.iter_mut().zip(turns).for_each(|(joint, (_, turn))| joint.axes = (self.turn * turn).inverse());
        Self { rest, ..self }
    }

    pub fn with_random_axes(mut self, random: &mut fastrand::Rng) -> Self {
        let mut angle = || TAU * random.f32();
        self.joints
            .iter_mut()
            .for_each(|joint| joint.axes = Quat::from_euler(EulerRot::XYZ, angle(), angle(), angle()));
        self
    }

    /// Each bone's X runs along it, so that with no rotations the skeleton is in no pose at all.
    pub fn with_x_along_bones(mut self) -> Self {
        for index in 1..self.joints.len() {
            let child = self.joints.iter().find(|joint| joint.parent == Some(index) && !joint.role.contains("Thumb"));
            let along = child.map_or(Vec3::Y, |child| (child.at - self.joints[index].at).normalize());
            self.joints[index].axes = Quat::from_rotation_arc(Vec3::X, along);
        }
        self
    }

    /// With short legs, wide hips and long feet.
    pub fn stocky(mut self) -> Self {
        for joint in &mut self.joints {
            let is_leg = ["Leg", "Foot", "Toes"].iter().any(|word| joint.role.contains(word));
            joint.at.y =
                if is_leg { joint.at.y.min(0.08) + 0.4 * (joint.at.y - 0.08).max(0.0) } else { joint.at.y - 0.504 };
            joint.at.x *= if is_leg { 1.4 } else { 1.0 };
        }
        self
    }

    /// Each joint's place and rotation in the file's space.
    pub fn world(&self, posture: &Posture) -> Vec<(Vec3, Quat)> {
        let mut posed: Vec<(Vec3, Quat)> = Vec::new();
        for joint in &self.joints {
            let own =
                posture.turns.iter().filter(|(role, _)| *role == joint.role).map(|&(_, turn)| turn).product::<Quat>();
            posed.push(joint.parent.map_or((joint.at + posture.shift, own), |parent| {
                let (at, turn) = posed[parent];
                (at + turn * (joint.at - self.joints[parent].at), turn * own)
            }));
        }
        posed
            .into_iter()
            .zip(&self.joints)
            .map(|((at, turn), joint)| (self.turn * at * self.unit, self.turn * turn * joint.axes))
            .collect()
    }

    /// The same in each joint's parent.
    pub fn local(&self, posture: &Posture) -> Vec<(Vec3, Quat)> {
        let world = self.world(posture);
        let in_parent = |(joint, &(at, rotation)): (&Joint, &(Vec3, Quat))| {
            let (origin, axes) = joint.parent.map_or((Vec3::ZERO, Quat::IDENTITY), |parent| world[parent]);
            (axes.inverse() * (at - origin), axes.inverse() * rotation)
        };
        self.joints.iter().zip(&world).map(in_parent).collect()
    }

    fn children(&self, parent: usize) -> Vec<usize> {
        (0..self.joints.len()).filter(|&index| self.joints[index].parent == Some(parent)).collect()
    }

    fn skeleton(&self) -> Gltf {
        let mut file = Gltf::default();
        for (index, (translation, rotation)) in self.local(&self.rest).into_iter().enumerate() {
            let (name, children) = (&self.joints[index].name, self.children(index));
            file.add(
                "nodes",
                json!({"name": name, "translation": translation, "rotation": rotation, "children": children}),
            );
        }
        file
    }

    /// A character with a small level square at each joint, bound in a T-pose. Those of the feet are on the floor.
    pub fn character(&self) -> Gltf {
        let mut file = self.skeleton();
        let square = |joint: &Joint| {
            let at = if joint.role.contains("Foot") { joint.at.with_y(0.0) } else { joint.at };
            Shape::grid(1, 1, |x, z| {
                (self.turn * (at + vec3(0.04 * x - 0.02, 0.0, 0.02 - 0.04 * z)) * self.unit, self.turn * Vec3::Y)
            })
        };
        file.place(
            &self.joints.iter().map(square).fold(Shape::default(), Shape::and),
            json!({"name": "skin", "skin": 0}),
        );
        let count = self.joints.len();
        file.attribute(
            "JOINTS_0",
            UNSIGNED_SHORT,
            &Vec::from_iter((0..4 * count).map(|vertex| [vertex as u16 / 4; 4])),
        );
        file.attribute("WEIGHTS_0", FLOAT, &vec![[1.0_f32, 0.0, 0.0, 0.0]; 4 * count]);
        let inverse =
            |(at, rotation)| Mat4::from(Affine3A::from_rotation_translation(rotation, at).inverse()).to_cols_array();
        let matrices = file.floats(&Vec::from_iter(self.world(&Posture::default()).into_iter().map(inverse)));
        file.add("skins", json!({"joints": Vec::from_iter(0..count), "inverseBindMatrices": matrices}));
        file
    }

    /// The local places and rotations at 30 frames a second.
    pub fn frames(&self, seconds: f32, motion: impl Fn(f32) -> Posture) -> Vec<Vec<(Vec3, Quat)>> {
        (0..=(30.0 * seconds) as usize).map(|frame| self.local(&motion(frame as f32 / 30.0))).collect()
    }

    /// A glTF file that holds only motion.
    pub fn gltf_motion(&self, seconds: f32, motion: impl Fn(f32) -> Posture) -> Gltf {
        let (mut file, frames) = (self.skeleton(), self.frames(seconds, motion));
        let times = Vec::from_iter((0..frames.len()).map(|frame| frame as f32 / 30.0));
        file.animate(0, "translation", &times, &Vec::from_iter(frames.iter().map(|frame| frame[0].0.to_array())));
        for joint in 0..self.joints.len() {
            file.animate(
                joint,
                "rotation",
                &times,
                &Vec::from_iter(frames.iter().map(|frame| frame[joint].1.to_array())),
            );
        }
        file
    }

    pub fn bvh(&self, seconds: f32, motion: impl Fn(f32) -> Posture) -> String {
        let (mut text, mut order) = ("HIERARCHY\n".to_owned(), Vec::new());
        self.bvh_joint(0, &self.local(&self.rest), &mut text, &mut order);
        let frames = self.frames(seconds, motion);
        writeln!(text, "MOTION\nFrames: {}\nFrame Time: {}", frames.len(), 1.0 / 30.0).unwrap();
        for frame in frames {
            let angles = order
                .iter()
                .flat_map(|&joint| <[f32; 3]>::from(frame[joint].1.to_euler(EulerRot::ZXY)).map(f32::to_degrees));
            frame[0].0.to_array().into_iter().chain(angles).for_each(|number| write!(text, "{number:.4} ").unwrap());
            text.push('\n');
        }
        text
    }

    fn bvh_joint(&self, index: usize, rest: &[(Vec3, Quat)], text: &mut String, order: &mut Vec<usize>) {
        let (kind, channels) = if index == 0 { ("ROOT", "6 Xposition Yposition Zposition") } else { ("JOINT", "3") };
        let (name, Vec3 { x, y, z }) = (&self.joints[index].name, if index == 0 { Vec3::ZERO } else { rest[index].0 });
        writeln!(text, "{kind} {name}\n{{\nOFFSET {x} {y} {z}\nCHANNELS {channels} Zrotation Xrotation Yrotation")
            .unwrap();
        order.push(index);
        self.children(index).into_iter().for_each(|child| self.bvh_joint(child, rest, text, order));
        text.push_str("}\n");
    }
}
