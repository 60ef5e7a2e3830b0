//! Compressed geometry, and every format of picture.

use super::{
    builder::*,
    writer::{dds_file, four_cc},
    *,
};
use bytemuck::cast_slice;
use draco_core::{DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, MeshEncoder, PointAttribute};
use image::ImageFormat;
use serde_json::{Value, json};

fn textured(picture: &[u8]) -> Gltf {
    let mut file = Gltf::of(&Shape::quad());
    let texture = file.texture(picture);
    file.material(json!({"pbrMetallicRoughness": {"baseColorTexture": texture}}));
    file
}

#[track_caller]
fn texels(file: &Gltf) -> Vec<[u8; 4]> {
    let model = file.load();
    assert_eq!(model.warnings, [""; 0]);
    model.images[0].rgba.as_chunks().0.to_vec()
}

#[test]
fn common_pictures_are_told_apart_by_content() {
    let rgba = [[255, 0, 0, 255], [0, 255, 0, 128], [0, 0, 255, 0], [7, 8, 9, 10]];
    for format in [ImageFormat::Png, ImageFormat::WebP, ImageFormat::Bmp, ImageFormat::Tga] {
        let mut file = textured(&picture(2, &rgba, format));
        file.json["images"][0]["mimeType"] = "image/jpeg".into();
        assert_eq!(texels(&file), rgba, "{format:?}");
    }
    assert_eq!(texels(&textured(&picture(1, &[[128, 128, 128, 255]], ImageFormat::Jpeg))), [[128, 128, 128, 255]]);
}

#[test]
fn dds_blocks_and_masks_are_decoded() {
    let decoded = |width, format, data: &[u8]| texels(&textured(&dds_file(width, 1, format, data)));
    // Red and blue ends; the first texel takes the first, and the next the second.
    let colors = [0x00, 0xf8, 0x1f, 0x00, 0b0100, 0, 0, 0];
    assert_eq!(decoded(2, four_cc(b"DXT1"), &colors), [[255, 0, 0, 255], [0, 0, 255, 255]]);
    assert_eq!(decoded(5, four_cc(b"DXT1"), &[colors, [0, 0, 0, 0, 3, 0, 0, 0]].concat())[4], [0; 4]);
    let with_alpha = |code, alpha: [u8; 8]| decoded(2, four_cc(code), &[alpha, colors].concat());
    assert_eq!(with_alpha(b"DXT3", [0x3f, 0, 0, 0, 0, 0, 0, 0]), [[255, 0, 0, 255], [0, 0, 255, 51]]);
    assert_eq!(with_alpha(b"DXT5", [200, 10, 0b1000, 0, 0, 0, 0, 0]), [[255, 0, 0, 200], [0, 0, 255, 10]]);
    assert_eq!(decoded(1, [0x41, 0, 32, 0xff_0000, 0xff00, 0xff, 0xff00_0000], &[1, 2, 3, 4]), [[3, 2, 1, 4]]);
    assert_eq!(decoded(1, [0x40, 0, 24, 0xff_0000, 0xff00, 0xff, 0], &[1, 2, 3]), [[3, 2, 1, 255]]);
    assert_eq!(decoded(1, [0x40, 0, 16, 0xf800, 0x7e0, 0x1f, 0], &[0xe0, 0x07]), [[0, 255, 0, 255]]);
    assert_eq!(decoded(1, [0x2_0000, 0, 8, 0xff, 0, 0, 0], &[77]), [[77, 77, 77, 255]]);
    assert_warned(&textured(&dds_file(64, 64, four_cc(b"DXT1"), &colors)).load(), "cut short");
}

#[test]
fn dds_is_decoded_from_grey_and_typeless_formats_and_careless_headers() {
    let decoded = |file: &[u8]| texels(&textured(file))[0];
    let old = |format, data: &[u8]| decoded(&dds_file(1, 1, format, data));
    assert_eq!(old([0x2_0000, 0, 16, 0xffff, 0, 0, 0], &[0, 0x80]), [128, 128, 128, 255]);
    assert_eq!(old([0x2_0001, 0, 16, 0xff, 0, 0, 0xff00], &[7, 9]), [7, 7, 7, 9]);
    assert_eq!(old([0x2_0001, 0, 8, 0xf, 0, 0, 0xf0], &[0x21]), [17, 17, 17, 34]);
    assert_eq!(old([0x2_0000, 0, 8, 0xff_0000, 0, 0, 0], &[7]), [7, 7, 7, 255]);
    assert_eq!(old([0x40, 0, 8, 0xff, 0, 0, 0], &[7]), [7, 7, 7, 255]);
    assert_eq!(old([2, 0, 8, 0, 0, 0, 0xff], &[7]), [255, 255, 255, 7]);
    assert_eq!(old(four_cc(b"ATI1"), &[7, 0, 0, 0, 0, 0, 0, 0]), [7, 7, 7, 255]);
    assert_eq!(old([4, 36, 0, 0, 0, 0, 0], &[1, 1, 2, 2, 3, 3, 4, 4]), [1, 2, 3, 4]);

    let red = [0x00, 0xf8, 0, 0, 0, 0, 0, 0];
    let dxgi = |format: u32, data: &[u8]| old(four_cc(b"DX10"), &[cast_slice(&[format, 3, 0, 1, 0]), data].concat());
    assert_eq!(dxgi(70, &red), [255, 0, 0, 255]);
    assert_eq!(dxgi(76, &[[9, 0, 0, 0, 0, 0, 0, 0], red].concat()), [255, 0, 0, 9]);
    assert_eq!([27, 88].map(|format| dxgi(format, &[1, 2, 3, 4])), [[1, 2, 3, 4], [3, 2, 1, 255]]);
    // The header's size, the format's size, and its flags.
    for byte in [4, 76, 80] {
        let mut file = dds_file(1, 1, four_cc(b"DXT1"), &red);
        file[byte] = 0;
        assert_eq!(decoded(&file), [255, 0, 0, 255]);
    }
}

/// A KTX2 file of 8 x 4 texels: two UASTC blocks, each of one colour.
fn ktx2(colors: [[u8; 4]; 2]) -> Vec<u8> {
    const SOLID_MODE: u128 = 0x17;
    let blocks = colors.map(|color| (SOLID_MODE | u128::from(u32::from_le_bytes(color)) << 5).to_le_bytes());
    let header: [u32; 23] = [0, 1, 8, 4, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 0, 0, 160, 0, 32, 0, 32, 0];
    // The data format descriptor: UASTC in sRGB, 4 x 4 texels in 16 bytes, with alpha. Then padding.
    let format: [u32; 14] = [44, 0, 0x28_0002, 0x02_01a6, 0x0303, 16, 0, 0x037f_0000, 0, 0, u32::MAX, 0, 0, 0];
    [b"\xabKTX 20\xbb\r\n\x1a\n", cast_slice(&header), cast_slice(&format), blocks.as_flattened()].concat()
}

#[test]
fn basis_textures_are_transcoded() {
    let colors = [[200, 100, 50, 255], [1, 2, 3, 77]];
    let mut file = textured(&ktx2(colors));
    file.json["textures"][0] = json!({"extensions": {"KHR_texture_basisu": {"source": 0}}});
    file.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    assert_eq!(texels(&file), [[colors[0]; 4], [colors[1]; 4]].concat().repeat(4));
}

/// Both files are these two colours side by side, 8 x 4 with mipmaps, from the Basis Universal encoder.
#[test]
fn supercompressed_basis_textures_are_transcoded() {
    let expected = [[[200_u8, 100, 50, 255]; 4], [[20, 40, 220, 77]; 4]].concat().repeat(4).concat();
    for picture in [&include_bytes!("pictures/etc1s.ktx2")[..], include_bytes!("pictures/uastc-zstd.ktx2")] {
        let found = texels(&textured(picture)).concat();
        assert_eq!(found.len(), expected.len());
        assert!(found.iter().zip(&expected).all(|(a, &b)| a.abs_diff(b) <= 8), "{found:?}");
    }
}

#[test]
fn a_ktx2_header_is_held_against_its_file() {
    for (field, word) in [(32, "flat"), (64, "cut short"), (80, "cut short"), (88, "cut short"), (96, "its size")] {
        let mut picture = ktx2([[0; 4]; 2]);
        picture[field..field + 8].fill(0xff);
        assert_warned(&textured(&picture).load(), word);
    }
}

#[test]
fn pictures_past_a_limit_are_refused_before_they_are_decoded() {
    let huge = |side| dds_file(side, side, four_cc(b"DXT1"), &[]);
    assert_refused(textured(&huge(16_385)).try_load(), &["texture", "16384"]);
    let mut file = textured(&huge(16_384));
    file.json["materials"][0]["emissiveTexture"] = file.texture(&huge(16_384));
    assert_refused(file.try_load(), &["decoded images"]);
}

#[test]
fn meshopt_views_are_decoded_and_filtered() {
    let sphere = Shape::sphere(8);
    let mut file = Gltf::of(&sphere);
    let expected = file.load();
    let normals: Vec<_> = sphere.normals.iter().map(|&[x, y, z]| [x, y, z, 0.0]).collect();
    let (count, indices) = (normals.len(), sphere.triangles.as_flattened());
    let streams = [
        (meshopt::encode_vertex_buffer(&sphere.positions), "ATTRIBUTES", "NONE", count, 12),
        (
            meshopt::encode_vertex_buffer(&meshopt::encode_filter_oct::<i16>(&normals, 14)),
            "ATTRIBUTES",
            "OCTAHEDRAL",
            count,
            8,
        ),
        (meshopt::encode_index_buffer(indices, count), "TRIANGLES", "NONE", indices.len(), 4),
    ];
    for (view, (bytes, mode, filter, count, stride)) in streams.into_iter().enumerate() {
        let stored = file.view(&bytes.unwrap());
        let mut packed = file.json["bufferViews"][stored].clone();
        for (key, value) in
            [("mode", json!(mode)), ("filter", json!(filter)), ("count", json!(count)), ("byteStride", json!(stride))]
        {
            packed[key] = value;
        }
        let extensions = json!({"EXT_meshopt_compression": packed});
        file.json["bufferViews"][view] =
            json!({"buffer": 1, "byteLength": count * stride, "byteStride": stride, "extensions": extensions});
    }
    file.json["accessors"][1]["componentType"] = SHORT.into();
    file.json["buffers"] = json!([{"byteLength": file.binary.len()}, {"byteLength": 9999}]);
    let model = file.load();
    assert_eq!(model.triangles.len(), expected.triangles.len());
    assert!((volume(&model) - volume(&expected)).abs() < 1e-4);
    model.vertices.iter().for_each(|vertex| assert_near(vertex.normal, vertex.position));
    file.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"]["byteLength"] = 40.into();
    assert_refused(file.try_load(), &["buffer view 0", "meshopt"]);
}

#[test]
fn draco_primitives_are_decoded() {
    let cube = Shape::cube();
    let mut mesh = draco_core::Mesh::new();
    let colors = [[255_u8, 51, 0]; 24];
    for (kind, number, bytes) in [
        (GeometryAttributeType::Position, DataType::Float32, cast_slice(&cube.positions)),
        (GeometryAttributeType::Color, DataType::Uint8, colors.as_flattened()),
    ] {
        let mut attribute = PointAttribute::new();
        attribute.init(kind, 3, number, false, 24);
        attribute.buffer_mut().write(0, bytes);
        mesh.add_attribute(attribute);
    }
    mesh.set_num_faces(12);
    mesh.set_faces_from_flat_indices(cube.triangles.as_flattened());
    let (mut encoder, mut packed) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut packed).unwrap();

    let mut file = Gltf::of(&Shape { normals: Vec::new(), ..cube });
    file.attribute("COLOR_0", UNSIGNED_BYTE, &colors);
    (0..3).for_each(|accessor| file.json["accessors"][accessor]["bufferView"] = Value::Null);
    let view = file.view(packed.data());
    let draco = json!({"bufferView": view, "attributes": {"POSITION": 0, "COLOR_0": 1}});
    file.primitive()["extensions"] = json!({"KHR_draco_mesh_compression": draco});
    let model = file.load();
    assert!((volume(&model) - 8.0).abs() < 1e-3);
    assert_near(model.vertices[0].color.truncate(), [1.0, 0.2, 0.0]);
    file.json["bufferViews"][view]["byteLength"] = 20.into();
    assert_refused(file.try_load(), &["mesh 0, primitive 0", "Draco"]);
}
