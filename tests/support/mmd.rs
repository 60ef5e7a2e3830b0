//! Writes PMX, PMD and VMD files. All numbers are as the files hold them: in MMD's units, and left-handed.
#![allow(dead_code, reason = "each test binary uses a part")]

use bytemuck::{NoUninit, bytes_of};
use encoding_rs::SHIFT_JIS;
use glam::{Quat, Vec3, vec3};
use std::f32::consts::{PI, TAU};

/// Where one of a file's points is once it is loaded.
pub fn metres(point: impl Into<Vec3>) -> Vec3 {
    point.into() * vec3(0.08, 0.08, -0.08)
}

#[derive(Clone, Default)]
pub struct Vertex {
    pub at: Vec3,
    pub normal: Vec3,
    pub uv: [f32; 2],
    pub bones: [usize; 2],
    /// That of the second bone.
    pub share: f32,
    /// C, R0 and R1.
    pub sdef: Option<[Vec3; 3]>,
}

#[derive(Clone)]
pub struct Material {
    pub name: &'static str,
    pub diffuse: [f32; 4],
    /// With its power.
    pub specular: [f32; 4],
    pub ambient: [f32; 3],
    /// Its colour, and its size.
    pub edge: [f32; 5],
    pub texture: i32,
    pub sphere: (i32, u8),
    /// One of the file's textures, or else a shared ramp.
    pub toon: Result<i32, u8>,
    pub triangles: Vec<[u32; 3]>,
}

impl Default for Material {
    fn default() -> Self {
        let (diffuse, specular, ambient) = ([0.5, 0.5, 0.5, 1.0], [0.0; 4], [0.3; 3]);
        let (edge, triangles) = ([0.0; 5], Vec::new());
        Self { name: "肌", diffuse, specular, ambient, edge, texture: -1, sphere: (-1, 0), toon: Ok(-1), triangles }
    }
}

#[derive(Clone, Default)]
pub struct Bone {
    pub name: String,
    pub at: Vec3,
    pub parent: Option<usize>,
    pub layer: i32,
    /// Its flags, source and ratio.
    pub append: Option<(u16, usize, f32)>,
    pub axis: Option<Vec3>,
    /// Its end, and its links, of which the first is a knee if there are two.
    pub ik: Option<(usize, Vec<usize>)>,
}

#[derive(Clone)]
pub enum Morph {
    Group(Vec<(usize, f32)>),
    Vertices(Vec<(usize, Vec3)>),
    Bone(usize, Vec3, Quat),
    Uv(Vec<(usize, [f32; 2])>),
    /// Its material, whether it adds, and some of its 28 numbers from a place on.
    Material(i32, bool, usize, Vec<f32>),
}

#[derive(Clone, Default)]
pub struct Body {
    pub bone: usize,
    /// 0 for a sphere, 1 for a box and 2 for a capsule.
    pub shape: u8,
    pub size: Vec3,
    pub at: Vec3,
    pub yaw: f32,
    /// The body that it hangs from, and the least and greatest angles. Without one it goes with its bone.
    pub joint: Option<(usize, [Vec3; 2])>,
}

#[derive(Clone, Default)]
pub struct Mmd {
    pub vertices: Vec<Vertex>,
    pub textures: Vec<&'static str>,
    pub materials: Vec<Material>,
    pub bones: Vec<Bone>,
    pub morphs: Vec<(&'static str, Morph)>,
    pub bodies: Vec<Body>,
}

#[derive(Default)]
struct Out {
    bytes: Vec<u8>,
    is_utf8: bool,
    width: usize,
}

impl Out {
    fn put(&mut self, value: impl NoUninit) -> &mut Self {
        self.bytes.extend(bytes_of(&value));
        self
    }

    fn index(&mut self, index: impl TryInto<i32>) -> &mut Self {
        self.bytes.extend(&index.try_into().unwrap_or(-1).to_le_bytes()[..self.width]);
        self
    }

    fn text(&mut self, text: &str) -> &mut Self {
        let bytes: Vec<u8> =
            if self.is_utf8 { text.into() } else { text.encode_utf16().flat_map(u16::to_le_bytes).collect() };
        self.put(bytes.len() as u32).bytes.extend(bytes);
        self
    }

    /// Cut short, or with garbage after its null.
    fn name(&mut self, name: &str, length: usize) -> &mut Self {
        self.bytes.extend(SHIFT_JIS.encode(name).0.iter().copied().chain([0]).chain([0xfd; 256]).take(length));
        self
    }

    fn list<T>(&mut self, items: &[T], mut write: impl for<'a> FnMut(&'a mut Self, &T) -> &'a mut Self) -> &mut Self {
        items.iter().fold(self.put(items.len() as u32), |out, item| write(out, item))
    }

    fn body(&mut self, body: &Body, at: Vec3) -> &mut Self {
        let mode = u8::from(body.joint.is_some());
        self.put(mode).put(!0_u16).put(body.shape).put([body.size, at, Vec3::Y * body.yaw]);
        self.put([1.0_f32, 0.9, 0.9, 0.0, 0.0]).put(mode)
    }

    fn joint(&mut self, at: Vec3, yaw: f32, [min, max]: [Vec3; 2]) -> &mut Self {
        self.put([at, Vec3::Y * yaw, Vec3::ZERO, Vec3::ZERO, min, max, Vec3::ZERO, Vec3::ZERO])
    }
}

impl Mmd {
    pub fn index(&self, name: &str) -> usize {
        self.bones.iter().position(|bone| bone.name == name).unwrap()
    }

    pub fn bone(&mut self, name: &str, parent: &str, at: impl Into<Vec3>) -> &mut Bone {
        let parent = self.bones.iter().position(|bone| bone.name == parent);
        self.bones.push(Bone { name: name.into(), at: at.into(), parent, ..Bone::default() });
        self.bones.last_mut().unwrap()
    }

    /// Adds a square that faces the front to the last material. Its first vertex is `corner`, at the bottom left.
    pub fn square(&mut self, corner: Vertex, side: f32) {
        let first = self.vertices.len() as u32;
        for (x, y) in [(0.0, 0.0), (0.0, 1.0), (1.0, 1.0), (1.0, 0.0)] {
            let at = corner.at + vec3(x, y, 0.0) * side;
            self.vertices.push(Vertex { at, normal: Vec3::NEG_Z, uv: [x, 1.0 - y], ..corner.clone() });
        }
        self.materials.resize_with(self.materials.len().max(1), Material::default);
        self.materials.last_mut().unwrap().triangles.extend([[0, 1, 2], [0, 2, 3]].map(|c| c.map(|c| first + c)));
    }

    /// A small square on a bone.
    pub fn mark(&mut self, bone: &str, at: Vec3) {
        self.square(Vertex { at, bones: [self.index(bone); 2], ..Vertex::default() }, 0.05);
    }

    /// One bone, and a square of 20 units about the origin.
    pub fn card(material: Material) -> Self {
        let mut file = Self { materials: vec![material], ..Self::default() };
        file.bone("センター", "", Vec3::ZERO);
        file.square(Vertex { at: vec3(-10.0, -10.0, 0.0), ..Vertex::default() }, 20.0);
        file
    }

    /// The standard bones, with IK. Its legs are skinned to copies, and its first morphs are `あ` and `まばたき`.
    pub fn dancer() -> Self {
        let mut file = Self::default();
        let trunk = [("センター", "", 8.0), ("腰", "センター", 11.0), ("上半身", "腰", 12.0), ("下半身", "腰", 12.0)];
        for (name, parent, y) in trunk.into_iter().chain([("首", "上半身", 16.0), ("頭", "首", 17.0)]) {
            file.bone(name, parent, [0.0, y, 0.0]);
        }
        file.mark("頭", vec3(0.0, 18.0, -1.0));
        for (side, x) in [("左", 1.0), ("右", -1.0)] {
            let own = |name: &str| format!("{side}{name}");
            let arm = [
                ("腕", [1.2, 15.5, 0.0]),
                ("腕捩", [2.4, 14.6, 0.0]),
                ("ひじ", [3.6, 13.7, 0.0]),
                ("手首", [5.6, 12.2, 0.0]),
            ];
            let leg = [("足", [1.0, 10.5, 0.0]), ("ひざ", [1.0, 6.0, -0.2]), ("足首", [1.0, 1.2, 0.0])];
            let mut chain = |parent: &str, links: &[(&str, [f32; 3])], suffix: &str| {
                links.iter().fold(parent.to_owned(), |parent, (name, at)| {
                    file.bone(&(own(name) + suffix), &parent, Vec3::from(*at) * vec3(x, 1.0, 1.0)).name.clone()
                })
            };
            chain("上半身", &arm, "");
            let hip = chain("下半身", &[("腰キャンセル", leg[0].1)], "");
            let [ankle, copy] = ["", "D"].map(|suffix| chain(&hip, &leg, suffix));
            chain(&ankle, &[("つま先", [1.0, 0.0, -1.8])], "");
            chain(&copy, &[("足先EX", [1.0, 0.0, -1.0])], "");
            chain("", &[("足ＩＫ", leg[2].1), ("つま先ＩＫ", [1.0, 0.0, -1.8])], "");
            let names = ["腕捩", "腰キャンセル", "足", "ひざ", "足首", "つま先", "足ＩＫ", "つま先ＩＫ"];
            let [twist, hip, thigh, knee, ankle, toe, leg_ik, toe_ik] = names.map(|name| file.index(&own(name)));
            file.bones[twist].axis = Some(vec3(0.8 * x, -0.6, 0.0));
            file.bones[hip].append = Some((0x100, 1, -1.0));
            file.bones[leg_ik].ik = Some((ankle, vec![knee, thigh]));
            file.bones[toe_ik].ik = Some((toe, vec![ankle]));
            for original in [thigh, knee, ankle] {
                (file.bones[original + 3].layer, file.bones[original + 3].append) = (1, Some((0x100, original, 1.0)));
            }
            for name in ["腕", "ひじ", "手首", "足D", "ひざD", "足先EX"].map(own) {
                file.mark(&name, file.bones[file.index(&name)].at);
            }
            file.mark(&own("足首D"), vec3(x, 0.0, 0.3));
        }
        file.morphs =
            vec![("あ", Morph::Vertices(vec![(0, Vec3::NEG_Y)])), ("まばたき", Morph::Vertices(vec![(1, Vec3::X)]))];
        file
    }

    /// Adds bodies to the legs, and a skirt of eight chains of three boxes, with limits as tight as authors set.
    pub fn with_skirt(mut self) -> Self {
        for (bone, x, y) in [("下半身", 0.0, 11.5), ("左足", 1.0, 8.25), ("右足", -1.0, 8.25)] {
            let size = if x == 0.0 { vec3(0.5, 0.0, 0.0) } else { vec3(0.8, 4.5, 0.0) };
            self.bodies.push(Body { bone: self.index(bone), shape: 2, size, at: vec3(x, y, 0.0), ..Body::default() });
        }
        self.materials.push(Material { name: "スカート", ..Material::default() });
        for (chain, link) in (0..8).flat_map(|chain| (0..3).map(move |link| (chain, link))) {
            let yaw = TAU * chain as f32 / 8.0;
            let at = |down: f32| Quat::from_rotation_y(yaw) * vec3(0.0, 11.3 - 1.4 * down, -2.0 - 0.3 * down);
            let parent = if link == 0 { "下半身".into() } else { format!("スカート{chain}_{}", link - 1) };
            let name = self.bone(&format!("スカート{chain}_{link}"), &parent, at(link as f32)).name.clone();
            self.mark(&name, at(link as f32 + 1.0));
            let above = if link == 0 { 0 } else { self.bodies.len() - 1 };
            let joint = Some((above, [vec3(-0.5, -0.1, -0.5), vec3(0.3, 0.1, 0.5)]));
            let (bone, size) = (self.index(&name), vec3(0.9, 0.7, 0.1));
            self.bodies.push(Body { bone, shape: 1, size, at: at(link as f32 + 0.5), yaw, joint });
        }
        self
    }

    /// Adds SDEF vertices between this many pairs of the bones that it has so far, near ones first.
    pub fn with_sdef(mut self, pairs: usize) -> Self {
        let count = self.bones.len();
        for bones in (1..count).flat_map(|gap| (gap..count).map(move |bone| [bone - gap, bone])).take(pairs) {
            let [first, center] = bones.map(|bone| self.bones[bone].at);
            for share in [0.25, 0.5, 0.75] {
                let (at, sdef) = (center + vec3(share, 0.0, -0.5), Some([center, first, 2.0 * center - first]));
                self.square(Vertex { at, bones, share, sdef, ..Vertex::default() }, 0.05);
            }
        }
        self
    }

    fn corners(&self) -> Vec<u32> {
        self.materials.iter().flat_map(|material| material.triangles.as_flattened()).copied().collect()
    }

    fn joints(&self) -> Vec<(usize, usize, [Vec3; 2])> {
        let joints = self.bodies.iter().enumerate().filter_map(|(index, body)| Some((index, body.joint?)));
        joints.map(|(index, (above, angles))| (above, index, angles)).collect()
    }

    pub fn pmx(&self) -> Vec<u8> {
        self.pmx_as(false, 2, 0)
    }

    /// With indices of `width` bytes.
    pub fn pmx_as(&self, is_utf8: bool, width: u8, extra_uvs: u8) -> Vec<u8> {
        let mut out = Out { is_utf8, width: width.into(), ..Out::default() };
        out.put(*b"PMX ").put(if is_utf8 { 2.1_f32 } else { 2.0 }).put([8, is_utf8.into(), extra_uvs]).put([width; 6]);
        out.text("模型").text("").text("").text("comment");
        out.list(&self.vertices, |out, vertex| {
            (0..extra_uvs).fold(out.put([vertex.at, vertex.normal]).put(vertex.uv), |out, _| out.put([0.5_f32; 4]));
            let ([first, second], weight) = (vertex.bones, 1.0 - vertex.share);
            match vertex.sdef {
                Some(points) => out.put(3_u8).index(first).index(second).put(weight).put(points),
                None if weight == 1.0 => out.put(0_u8).index(first),
                None => {
                    out.put(2_u8).index(first).index(-1).index(second).index(-1).put([weight, 0.0, vertex.share, 0.0])
                }
            }
            .put(1.0_f32)
        });
        out.list(&self.corners(), |out, &corner| out.index(corner)).list(&self.textures, |out, path| out.text(path));
        out.list(&self.materials, |out, m| {
            out.text(m.name).text("").put(m.diffuse).put(m.specular).put(m.ambient).put(16_u8).put(m.edge);
            out.index(m.texture).index(m.sphere.0).put(m.sphere.1);
            match m.toon {
                Ok(texture) => out.put(0_u8).index(texture),
                Err(shared) => out.put([1, shared]),
            };
            out.text("").put(3 * m.triangles.len() as u32)
        });
        out.list(&self.bones, |out, bone| {
            let flags = bone.append.map_or(0, |append| append.0) | bone.axis.map_or(0, |_| 0x400);
            out.text(&bone.name).text("").put(bone.at).index(bone.parent.unwrap_or(usize::MAX)).put(bone.layer);
            out.put(flags | bone.ik.as_ref().map_or(0, |_| 0x20)).put(Vec3::Y);
            bone.append.iter().fold(&mut *out, |out, &(_, source, ratio)| out.index(source).put(ratio));
            bone.axis.iter().fold(&mut *out, |out, &axis| out.put(axis));
            bone.ik.iter().fold(out, |out, (end, links)| {
                out.index(*end).put(40).put(2.0_f32).list(links, |out, &link| {
                    match links.len() == 2 && link == links[0] {
                        true => out.index(link).put(1_u8).put([Vec3::X * -PI, Vec3::X * -0.008]),
                        false => out.index(link).put(0_u8),
                    }
                })
            })
        });
        out.list(&self.morphs, |out, (name, morph)| match (out.text(name).text("").put(4_u8), morph) {
            (out, Morph::Group(all)) => out.put(0_u8).list(all, |out, &(morph, weight)| out.index(morph).put(weight)),
            (out, Morph::Vertices(all)) => out.put(1_u8).list(all, |out, &(vertex, by)| out.index(vertex).put(by)),
            (out, &Morph::Bone(bone, shift, turn)) => out.put(2_u8).put(1).index(bone).put(shift).put(turn),
            (out, Morph::Uv(all)) => {
                out.put(3_u8).list(all, |out, &(vertex, by)| out.index(vertex).put([by, [0.0; 2]]))
            }
            (out, &Morph::Material(material, adds, first, ref changed)) => {
                let mut numbers = [f32::from(!adds); 28];
                numbers[first..][..changed.len()].copy_from_slice(changed);
                out.put(8_u8).put(1).index(material).put(u8::from(adds)).put(numbers)
            }
        });
        out.put(1).text("Root").text("").put(1_u8).put(1).put(0_u8).index(0);
        out.list(&self.bodies, |out, body| out.text("").text("").index(body.bone).body(body, body.at));
        out.list(&self.joints(), |out, &(above, own, angles)| {
            let body = &self.bodies[own];
            out.text("").text("").put(0_u8).index(above).index(own).joint(self.bones[body.bone].at, body.yaw, angles)
        });
        out.bytes
    }

    /// It has no SDEF, and only morphs of vertices.
    pub fn pmd(&self) -> Vec<u8> {
        let mut out = Out { width: 2, ..Out::default() };
        out.put(*b"Pmd").put(1.0_f32).name("模型", 20).name("", 256).list(&self.vertices, |out, vertex| {
            out.put([vertex.at, vertex.normal]).put(vertex.uv).put(vertex.bones.map(|bone| bone as u16));
            out.put([(100.0 - 100.0 * vertex.share).round() as u8, 0])
        });
        out.list(&self.corners(), |out, &corner| out.index(corner)).list(&self.materials, |out, m| {
            let paths =
                [m.texture, m.sphere.0].into_iter().filter_map(|index| self.textures.get(index as usize).copied());
            out.put(m.diffuse).put([0.0_f32; 4]).put(m.ambient).put([m.toon.err().unwrap_or(255), 1]);
            out.put(3 * m.triangles.len() as u32).name(&Vec::from_iter(paths).join("*"), 20)
        });
        self.bones.iter().fold(out.index(self.bones.len()), |out, bone| {
            let (kind, source, percent) =
                bone.append.map_or((0_u8, 0, 0), |(_, source, r)| (9, source, (100.0 * r) as i16));
            out.name(&bone.name, 20)
                .index(bone.parent.unwrap_or(usize::MAX))
                .index(source)
                .put(kind)
                .put(percent)
                .put(bone.at)
        });
        let iks =
            Vec::from_iter(self.bones.iter().enumerate().filter_map(|(goal, bone)| Some((goal, bone.ik.as_ref()?))));
        iks.iter().fold(out.index(iks.len()), |out, (goal, (end, links))| {
            out.index(*goal).index(*end).put(links.len() as u8).index(40).put(0.5_f32);
            links.iter().fold(out, |out, &link| out.index(link))
        });
        // The base lists the vertices backward.
        let count = self.vertices.len() as u32;
        out.index(self.morphs.len() + 1).name("base", 20).put(count).put(0_u8);
        (0..count).rev().fold(&mut out, |out, vertex| out.put(vertex).put(self.vertices[vertex as usize].at));
        for (name, morph) in &self.morphs {
            let Morph::Vertices(all) = morph else { panic!("PMD has no such morph") };
            out.name(name, 20).put(all.len() as u32).put(1_u8);
            all.iter().fold(&mut out, |out, &(vertex, by)| out.put(count - 1 - vertex as u32).put(by));
        }
        if !self.bodies.is_empty() {
            (1..=10).fold(out.put([0_u8; 7]), |out, toon| out.name(&format!("toon{toon:02}.bmp"), 100));
            out.list(&self.bodies, |out, body| {
                out.name("", 20).index(body.bone).body(body, body.at - self.bones[body.bone].at)
            });
            out.list(&self.joints(), |out, &(above, own, angles)| {
                let body = &self.bodies[own];
                out.name("", 20).put([above as u32, own as u32]).joint(self.bones[body.bone].at, body.yaw, angles)
            });
        }
        out.bytes
    }
}

/// A curve's x1, y1, x2 and y2.
pub const STRAIGHT: [u8; 4] = [20, 20, 107, 107];

/// A name, a frame, an offset, a rotation, and the curves of X, Y, Z and the rotation.
type BoneKey = (String, u32, Vec3, Quat, [[u8; 4]; 4]);

#[derive(Clone, Default)]
pub struct Vmd {
    pub bones: Vec<BoneKey>,
    pub morphs: Vec<(&'static str, u32, f32)>,
    /// Frames, distances, targets, angles and angles of view.
    pub camera: Vec<(u32, f32, Vec3, Vec3, u32)>,
    pub orthographic: bool,
    pub switches: Vec<(&'static str, u32, bool)>,
    /// The frames of those switches that hide the model.
    pub hidden: Vec<u32>,
}

impl Vmd {
    pub fn key(mut self, name: &str, frame: u32, shift: impl Into<Vec3>, turn: Quat) -> Self {
        self.bones.push((name.into(), frame, shift.into(), turn, [STRAIGHT; 4]));
        self
    }

    pub fn shift(self, name: &str, frame: u32, shift: impl Into<Vec3>) -> Self {
        self.key(name, frame, shift, Quat::IDENTITY)
    }

    pub fn turn(self, name: &str, frame: u32, turn: Quat) -> Self {
        self.key(name, frame, Vec3::ZERO, turn)
    }

    /// It ends after the last list that has any keys.
    pub fn bytes(&self) -> Vec<u8> {
        let mut out = Out::default();
        out.name("Vocaloid Motion Data 0002", 30).name("模型", 20).list(
            &self.bones,
            |out, (name, frame, shift, turn, curves)| {
                let mut rows = curves.map(|curve| curve.map(|number| [number, 99, 15, 0]));
                rows[0][0][2..].fill(0);
                out.name(name, 15).put(*frame).put(*shift).put(*turn).put(rows)
            },
        );
        if self.morphs.len() + self.camera.len() + self.switches.len() > 0 {
            out.list(&self.morphs, |out, &(name, frame, weight)| out.name(name, 15).put(frame).put(weight));
        }
        if self.camera.len() + self.switches.len() > 0 {
            out.list(&self.camera, |out, &(frame, distance, target, angles, fov)| {
                out.put(frame)
                    .put(distance)
                    .put([target, angles])
                    .put([[20_u8, 107, 20, 107]; 6])
                    .put(fov)
                    .put(u8::from(self.orthographic))
            });
        }
        if !self.switches.is_empty() {
            out.put([0; 2]).list(&self.switches, |out, &(name, frame, is_on)| {
                out.put(frame).put(u8::from(!self.hidden.contains(&frame))).put(1).name(name, 20).put(u8::from(is_on))
            });
        }
        out.bytes
    }
}
