//! Finding a model's files.

use super::{builder::*, *};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

#[test]
fn a_buffer_is_found_however_its_path_was_written() {
    let file = Gltf::of(&Shape::cube());
    for (stored, uri) in [
        ("my data.bin", "my%20data.bin"),
        ("my data.bin", "my data.bin"),
        ("at 10%.bin", "at 10%.bin"),
        ("a%20b.bin", "a%20b.bin"),
        ("Daten/Größe.BIN", r".\daten\grÖße.bin"),
        ("../shared/cube.bin", "../Shared/cube.bin"),
        ("cube.bin", r"C:\Users\Someone\Cube.bin"),
        ("cube.bin", "file:///home/someone/cube.bin"),
    ] {
        let folder = Folder::new();
        let path = folder.put("model/cube.gltf", format!("\u{feff}{}", file.text(uri).replace('\n', "\r\n")));
        let buffer = folder.put(&format!("model/{stored}"), &file.binary);
        let model = import::load(&path).unwrap();
        assert_eq!((model.name.as_str(), model.triangles.len()), ("cube", 12));
        let sources: Vec<_> = model.sources.iter().map(|source| source.canonicalize().unwrap()).collect();
        assert_eq!(sources, [path, buffer].map(|path| path.canonicalize().unwrap()), "{uri}");
    }
}

#[test]
fn data_uris_need_no_folder() {
    let file = Gltf::of(&Shape::quad());
    let encoded = BASE64_STANDARD.encode([&file.binary[..], &[0]].concat());
    for payload in [encoded.clone(), encoded.replace('=', ""), encoded.replace('=', "%3D")] {
        let text = file.text(&format!("data:application/octet-stream;base64,{payload}"));
        assert_eq!(import::from_gltf_bytes("quad", text.as_bytes()).unwrap().vertices, file.load().vertices);
    }
}

#[test]
fn only_regular_files_by_relative_paths_are_read() {
    let file = Gltf::of(&Shape::quad());
    let folder = Folder::new();
    let elsewhere = folder.put("elsewhere/quad.bin", &file.binary);
    folder.put("model/inner/file", "");
    for uri in [elsewhere.to_str().unwrap(), "inner", "https://example.invalid/quad.bin"] {
        let path = folder.put("model/quad.gltf", file.text(uri));
        assert_refused(import::load(&path), &["quad.gltf", "buffer 0", "beside the model"]);
    }
    // A model from memory has no folder, not even the current one.
    assert_refused(import::from_gltf_bytes("quad", file.text("Cargo.toml").as_bytes()), &["no such file"]);
}

#[test]
fn a_folder_opens_its_one_model() {
    let mut file = Gltf::of(&Shape::quad());
    let texture = file.texture(b"");
    file.json["images"][0] = json!({"uri": "Textures\\SKIN.png"});
    file.material(json!({"pbrMetallicRoughness": {"baseColorTexture": texture}}));
    let folder = Folder::new();
    folder.put("Hero/textures/skin.png", png(1, &[[1; 4]]));
    let hero = folder.0.path().join("Hero");
    assert_refused(import::load(&hero), &["Hero", "holds no"]);
    folder.put("Hero/Scene.GLB", file.glb());
    folder.put("Hero/._Scene.GLB", "");
    let model = import::load(&hero).unwrap();
    assert_eq!((model.name.as_str(), model.images.len(), model.sources.len()), ("Hero", 1, 2));
    folder.put("Hero/villain.glb", file.glb());
    assert_refused(import::load(&hero), &["several", "villain.glb"]);
    assert_refused(import::load(&hero.join("absent.glb")), &["absent.glb"]);
}

#[test]
fn a_model_is_found_below_its_folder() {
    let (folder, glb) = (Folder::new(), Gltf::of(&Shape::quad()).glb());
    let found = || import::load(folder.0.path()).map(|model| model.sources[0].clone());
    folder.put("__MACOSX/Hero/._hero.glb", "");
    folder.put(".trash/old.glb", "");
    for nearer in ["Hero/Hero/hero.glb", "Hero/hero.glb"] {
        let path = folder.put(nearer, &glb);
        assert_eq!(found().unwrap(), path);
    }
    folder.put("Nude/hero.glb", &glb);
    assert_refused(found(), &["several", "Hero/hero.glb", "Nude/hero.glb"]);
}

#[test]
fn an_archive_must_be_unpacked_first() {
    let tar = [&[0; 257][..], b"ustar  \0"].concat();
    for bytes in [&b"PK\x03\x04"[..], b"Rar!\x1a\x07\x01", b"7z\xbc\xaf\x27\x1c", b"\x1f\x8b\x08", &tar] {
        assert_refused(load("hero.download", bytes), &["hero.download", "unpack it first"]);
    }
    let folder = Folder::new();
    let poses = folder.put("Hero.ZIP", b"PK\x03\x04");
    assert_refused(import::load(folder.0.path()), &["Hero.ZIP", "unpack it first"]);
    assert_refused(import::load_pose(&poses, &import::mascot_rig()), &["unpack it first"]);
}
