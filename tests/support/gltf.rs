//! Builds glTF files, sound or broken, for tests and benchmarks.
#![allow(dead_code, reason = "each test binary uses a part")]

use bytemuck::{Pod, cast_slice};
use glam::{Vec3, vec3};
use inkhull::{import, model::Model};
use serde_json::{Value, json};
use std::f32::consts::{PI, TAU};

pub const BYTE: u32 = 5120;
pub const UNSIGNED_BYTE: u32 = 5121;
pub const SHORT: u32 = 5122;
pub const UNSIGNED_SHORT: u32 = 5123;
pub const UNSIGNED_INT: u32 = 5125;
pub const FLOAT: u32 = 5126;

/// Triangles, counter-clockwise seen from outside.
#[derive(Clone, Default)]
pub struct Shape {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
}

impl Shape {
    /// A sheet of quads, given the position and normal for two numbers from 0 to 1.
    pub fn grid(across: u32, down: u32, at: impl Fn(f32, f32) -> (Vec3, Vec3)) -> Self {
        let points = (0..=down).flat_map(|y| (0..=across).map(move |x| (x, y)));
        let points = points.map(|(x, y)| at(x as f32 / across as f32, y as f32 / down as f32));
        let (positions, normals) = points.map(|(position, normal)| (position.to_array(), normal.to_array())).unzip();
        let corners = (0..down).flat_map(|y| (0..across).map(move |x| y * (across + 1) + x));
        let triangles = corners.flat_map(|i| [[i, i + 1, i + across + 2], [i, i + across + 2, i + across + 1]]);
        Self { positions, normals, triangles: triangles.collect() }
    }

    /// From 0 to 1 in x and y, facing +Z.
    pub fn quad() -> Self {
        Self::grid(1, 1, |x, y| (vec3(x, y, 0.0), Vec3::Z))
    }

    /// The six sides of the cube from -1 to 1.
    pub fn cube_sides() -> Vec<Self> {
        let side = |index: usize| {
            let normal = Vec3::AXES[index / 2] * [1.0, -1.0][index % 2];
            let across = Vec3::AXES[(index / 2 + 1) % 3];
            Self::grid(1, 1, |x, y| {
                (normal + across * (2.0 * x - 1.0) + normal.cross(across) * (2.0 * y - 1.0), normal)
            })
        };
        (0..6).map(side).collect()
    }

    /// 24 vertices, with hard edges.
    pub fn cube() -> Self {
        Self::cube_sides().into_iter().fold(Self::default(), Self::and)
    }

    /// Of radius 1, with a seam and poles that meet only to within rounding.
    pub fn sphere(segments: u32) -> Self {
        Self::grid(segments, segments / 2, |x, y| {
            let ((sin, cos), (radius, height)) = ((TAU * x).sin_cos(), (PI * y).sin_cos());
            [vec3(radius * sin, -height, radius * cos); 2].into()
        })
    }

    pub fn and(mut self, other: Self) -> Self {
        let first = self.positions.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|corner| corner + first)));
        self.positions.extend(other.positions);
        self.normals.extend(other.normals);
        self
    }

    pub fn moved(mut self, by: Vec3) -> Self {
        self.positions.iter_mut().for_each(|position| *position = (Vec3::from(*position) + by).into());
        self
    }
}

pub fn png(width: u32, rgba: &[[u8; 4]]) -> Vec<u8> {
    picture(width, rgba, image::ImageFormat::Png)
}

pub fn picture(width: u32, rgba: &[[u8; 4]], format: image::ImageFormat) -> Vec<u8> {
    let image = image::RgbaImage::from_raw(width, rgba.len() as u32 / width, rgba.concat()).unwrap();
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::DynamicImage::from(image).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Default for Gltf {
    fn default() -> Self {
        Self { json: json!({"asset": {"version": "2.0"}}), binary: Vec::new() }
    }
}

impl Gltf {
    /// One node with one mesh of one primitive.
    pub fn of(shape: &Shape) -> Self {
        let mut file = Self::default();
        file.place(shape, json!({}));
        file
    }

    /// Appends to a top-level list, and returns the index.
    pub fn add(&mut self, section: &str, item: Value) -> usize {
        append(&mut self.json[section], item)
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.binary.len();
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.add("bufferViews", json!({"buffer": 0, "byteOffset": offset, "byteLength": bytes.len()}))
    }

    pub fn accessor<T: Pod, const N: usize>(&mut self, component: u32, rows: &[[T; N]]) -> usize {
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(N - 1).unwrap_or(&"MAT4");
        let view = self.view(cast_slice(rows.as_flattened()));
        self.add(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": shape, "count": rows.len()}),
        )
    }

    pub fn floats<const N: usize>(&mut self, rows: &[[f32; N]]) -> usize {
        self.accessor(FLOAT, rows)
    }

    pub fn indices(&mut self, indices: &[u32]) -> usize {
        self.accessor(UNSIGNED_INT, indices.as_chunks::<1>().0)
    }

    /// An accessor of `count` vectors, all zero but `values` at `indices`.
    pub fn sparse(&mut self, count: usize, indices: &[u32], values: &[[f32; 3]]) -> usize {
        let sparse = json!({
            "count": indices.len(),
            "indices": {"bufferView": self.view(cast_slice(indices)), "componentType": UNSIGNED_INT},
            "values": {"bufferView": self.view(cast_slice(values))},
        });
        self.add("accessors", json!({"componentType": FLOAT, "type": "VEC3", "count": count, "sparse": sparse}))
    }

    /// Adds a mesh, and `node` with that mesh. Returns the node's index.
    pub fn place(&mut self, shape: &Shape, mut node: Value) -> usize {
        let mut primitive = json!({"attributes": {"POSITION": self.floats(&shape.positions)}});
        if !shape.normals.is_empty() {
            primitive["attributes"]["NORMAL"] = self.floats(&shape.normals).into();
        }
        if !shape.triangles.is_empty() {
            primitive["indices"] = self.indices(shape.triangles.as_flattened()).into();
        }
        node["mesh"] = self.add("meshes", json!({"primitives": [primitive]})).into();
        self.add("nodes", node)
    }

    /// The newest mesh's first primitive.
    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"].as_array_mut().unwrap().last_mut().unwrap()["primitives"][0]
    }

    /// Gives the newest mesh an attribute.
    pub fn attribute<T: Pod, const N: usize>(&mut self, name: &str, component: u32, rows: &[[T; N]]) -> usize {
        let accessor = self.accessor(component, rows);
        self.primitive()["attributes"][name] = accessor.into();
        accessor
    }

    /// Gives the newest mesh a material.
    pub fn material(&mut self, material: Value) {
        self.primitive()["material"] = self.add("materials", material).into();
    }

    /// Adds a texture of an encoded picture, and returns a `textureInfo` for it.
    pub fn texture(&mut self, picture: &[u8]) -> Value {
        let view = self.view(picture);
        let image = self.add("images", json!({"bufferView": view}));
        json!({"index": self.add("textures", json!({"source": image}))})
    }

    /// Adds a linear channel to the first animation.
    pub fn animate<const N: usize>(&mut self, node: usize, path: &str, times: &[f32], values: &[[f32; N]]) {
        let sampler = json!({"input": self.floats(times.as_chunks::<1>().0), "output": self.floats(values)});
        if self.json["animations"].is_null() {
            self.add("animations", json!({}));
        }
        let animation = &mut self.json["animations"][0];
        let sampler = append(&mut animation["samplers"], sampler);
        append(&mut animation["channels"], json!({"sampler": sampler, "target": {"node": node, "path": path}}));
    }

    /// The same by `KHR_animation_pointer`.
    pub fn animate_pointer<const N: usize>(&mut self, pointer: &str, times: &[f32], values: &[[f32; N]]) {
        self.animate(0, "", times, values);
        let channel = self.json["animations"][0]["channels"].as_array_mut().unwrap().last_mut().unwrap();
        channel["target"] = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
    }

    /// The file as text, with its buffer at `uri`.
    pub fn text(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.binary.len(), "uri": uri}]);
        format!("{json:#}")
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        if json["buffers"].is_null() {
            json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        }
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let size = |bytes: usize| (bytes as u32).to_le_bytes();
        let header = [*b"glTF", size(2), size(28 + text.len() + self.binary.len()), size(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &size(self.binary.len()), b"BIN\0", &self.binary].concat()
    }

    pub fn try_load(&self) -> Result<Model, import::Error> {
        import::from_gltf_bytes("fixture.glb", &self.glb())
    }

    #[track_caller]
    pub fn load(&self) -> Model {
        self.try_load().unwrap()
    }
}

fn append(list: &mut Value, item: Value) -> usize {
    if list.is_null() {
        *list = json!([]);
    }
    let list = list.as_array_mut().unwrap();
    list.push(item);
    list.len() - 1
}
