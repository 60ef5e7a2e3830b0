//! Writes the pieces and the rig as binary glTF.

use super::{
    face::MORPHS,
    figure::{Look, Piece},
    skeleton::BONES,
};
use crate::model::{Bounds, Clip, Model, Node, Target};
use bytemuck::Pod;
use glam::{Mat4, Vec3};
use gltf::json::{
    accessor::{FLOAT, UNSIGNED_BYTE, UNSIGNED_INT},
    texture::{CLAMP_TO_EDGE, MIRRORED_REPEAT},
};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use rayon::prelude::*;
use serde_json::{Value, json};

pub fn write(pieces: &[Piece], rig: &Model) -> Vec<u8> {
    let mut file = File::default();
    let pictures: Vec<Option<Vec<u8>>> = pieces.par_iter().map(png).collect();
    let materials: Vec<Value> = pieces.iter().zip(pictures).map(|(piece, png)| file.material(piece, png)).collect();

    // glTF gives every primitive of a mesh the same morphs, so the features are a mesh of their own.
    let (mut body, mut features) = (Vec::new(), Vec::new());
    for (material, piece) in pieces.iter().enumerate() {
        if piece.mesh.morphs.is_empty() { &mut body } else { &mut features }.push(file.primitive(piece, material));
    }
    let bone = |(node, children): (&Node, Vec<usize>)| {
        let mut bone = json!({"name": node.name, "translation": node.rest.translation});
        if !children.is_empty() {
            bone["children"] = children.into();
        }
        bone
    };
    let mut nodes: Vec<Value> = rig.nodes.iter().zip(rig.children()).map(bone).collect();
    let (body_node, features_node) = (nodes.len(), nodes.len() + 1);
    nodes.extend([json!({"name": "body", "mesh": 0, "skin": 0}), json!({"name": "features", "mesh": 1, "skin": 0})]);

    let binds: Vec<Mat4> = BONES.iter().map(|bone| Mat4::from_translation(-bone.from)).collect();
    let binds = file.accessor(&binds, FLOAT, "MAT4");
    let animations: Vec<Value> = rig.clips.iter().map(|clip| file.animation(clip, features_node)).collect();
    let textures: Vec<Value> = (0..file.images.len()).map(|image| json!({"source": image, "sampler": 0})).collect();
    let document = json!({
        "asset": {"version": "2.0", "generator": "inkhull"},
        "scene": 0,
        "scenes": [{"nodes": [0, body_node, features_node]}],
        "nodes": nodes,
        "skins": [{"joints": Vec::from_iter(0..BONES.len()), "inverseBindMatrices": binds}],
        "meshes": [{"primitives": body}, {"primitives": features, "extras": {"targetNames": MORPHS}}],
        "materials": materials,
        "textures": textures,
        "samplers": [{"wrapS": MIRRORED_REPEAT, "wrapT": CLAMP_TO_EDGE}],
        "images": file.images,
        "animations": animations,
        "accessors": file.accessors,
        "bufferViews": file.views,
        "buffers": [{"byteLength": file.bytes.len()}],
    });
    // The writer works the length out itself.
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let glb = gltf::Glb { header, json: document.to_string().into_bytes().into(), bin: Some(file.bytes.into()) };
    glb.to_vec().expect("writing to memory cannot fail")
}

fn png(piece: &Piece) -> Option<Vec<u8>> {
    let image: image::DynamicImage = match piece.look {
        Look::Plain(_) => return None,
        Look::Painted(canvas) => canvas.image().into(),
        Look::Masked(picture) => picture().into(),
    };
    let mut bytes = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Up);
    image.write_with_encoder(encoder).expect("writing to memory cannot fail");
    Some(bytes)
}

/// The binary chunk, and the lists that point into it.
#[derive(Default)]
struct File {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    images: Vec<Value>,
}

impl File {
    fn view(&mut self, bytes: &[u8]) -> usize {
        self.views.push(json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len()}));
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    fn accessor<T: Pod>(&mut self, items: &[T], component: u32, shape: &str) -> usize {
        let view = self.view(bytemuck::cast_slice(items));
        self.accessors
            .push(json!({"bufferView": view, "componentType": component, "count": items.len(), "type": shape}));
        self.accessors.len() - 1
    }

    /// Gives an accessor the range that glTF asks of positions and times.
    fn ranged(&mut self, accessor: usize, min: &[f32], max: &[f32]) -> usize {
        (self.accessors[accessor]["min"], self.accessors[accessor]["max"]) = (min.into(), max.into());
        accessor
    }

    fn positions(&mut self, points: &[Vec3]) -> usize {
        let (accessor, bounds) = (self.accessor(points, FLOAT, "VEC3"), Bounds::from_iter(points.iter().copied()));
        self.ranged(accessor, bounds.min.as_ref(), bounds.max.as_ref())
    }

    fn material(&mut self, piece: &Piece, png: Option<Vec<u8>>) -> Value {
        let mut surface = json!({"metallicFactor": 0});
        if let Look::Plain(color) = piece.look {
            surface["baseColorFactor"] = json!(color.powf(2.2).extend(1.0));
        }
        if let Some(png) = png {
            surface["baseColorTexture"] = json!({"index": self.images.len()});
            let view = self.view(&png);
            self.images.push(json!({"name": piece.name, "bufferView": view, "mimeType": "image/png"}));
        }
        let mut material = json!({"name": piece.name, "pbrMetallicRoughness": surface});
        if let Look::Masked(_) = piece.look {
            (material["alphaMode"], material["doubleSided"]) = ("MASK".into(), true.into());
        }
        material
    }

    fn primitive(&mut self, Piece { mesh, binding, .. }: &Piece, material: usize) -> Value {
        let (joints, weights): (Vec<_>, Vec<_>) = mesh.positions.iter().map(|&point| binding.weights(point)).unzip();
        let mut primitive = json!({
            "material": material,
            "indices": self.accessor(mesh.triangles.as_flattened(), UNSIGNED_INT, "SCALAR"),
            "attributes": {
                "POSITION": self.positions(&mesh.positions),
                "NORMAL": self.accessor(&mesh.normals, FLOAT, "VEC3"),
                "JOINTS_0": self.accessor(&joints, UNSIGNED_BYTE, "VEC4"),
                "WEIGHTS_0": self.accessor(&weights, FLOAT, "VEC4"),
            },
        });
        if !mesh.uvs.is_empty() {
            primitive["attributes"]["TEXCOORD_0"] = self.accessor(&mesh.uvs, FLOAT, "VEC2").into();
        }
        if !mesh.morphs.is_empty() {
            primitive["targets"] =
                mesh.morphs.iter().map(|deltas| json!({"POSITION": self.positions(deltas)})).collect();
        }
        primitive
    }

    /// All of a clip's tracks have the same times, and its morphs' tracks come last.
    fn animation(&mut self, clip: &Clip, features_node: usize) -> Value {
        let times = self.accessor(&clip.tracks[0].times, FLOAT, "SCALAR");
        self.ranged(times, &[0.0], &[clip.duration]);
        let (bones, morphs) = clip.tracks.split_at(clip.tracks.len() - MORPHS.len());
        let mut outputs = Vec::new();
        for track in bones {
            let values = &track.values;
            outputs.push(match track.target {
                Target::Rotation(node) => (node, "rotation", self.accessor(values.as_chunks::<4>().0, FLOAT, "VEC4")),
                _ => (0, "translation", self.accessor(values.as_chunks::<3>().0, FLOAT, "VEC3")),
            });
        }
        let keys = 0..morphs[0].values.len();
        let weights: Vec<f32> = keys.flat_map(|key| morphs.iter().map(move |track| track.values[key])).collect();
        outputs.push((features_node, "weights", self.accessor(&weights, FLOAT, "SCALAR")));

        let channel = |(sampler, (node, path, output))| {
            (
                json!({"sampler": sampler, "target": {"node": node, "path": path}}),
                json!({"input": times, "output": output}),
            )
        };
        let (channels, samplers): (Vec<Value>, Vec<Value>) = outputs.into_iter().enumerate().map(channel).unzip();
        json!({"name": clip.name, "channels": channels, "samplers": samplers})
    }
}
