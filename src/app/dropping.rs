//! Files that are dropped on the window together. They come one by one, in any order.

use crate::{
    document::Document,
    files,
    import::MODEL_EXTENSIONS,
    ui::{Purpose, Request},
};
use std::path::Path;

/// The order in which they open, so that each finds on stage what it is meant for.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Turn {
    Scene,
    Model,
    Rest,
}

fn turn(path: &Path) -> Turn {
    if Document::is_scene_file(path) {
        Turn::Scene
    } else if files::has_extension(path, &MODEL_EXTENSIONS)
        || files::in_folder(path, &MODEL_EXTENSIONS).next().is_some()
    {
        Turn::Model
    } else {
        Turn::Rest
    }
}

/// Adds a file to the `requests` of its drop. A model joins the scene or the model before it, or else the window's, if
/// that `is_scene`.
pub fn request(requests: &mut Vec<Request>, path: &Path, is_scene: bool) {
    let is_earlier = |request: &&Request| matches!(request, Request::Chosen(_, other) if turn(other) <= turn(path));
    requests.insert(requests.iter().take_while(is_earlier).count(), Request::Chosen(Purpose::Open, path.into()));
    for request in requests.iter_mut().skip(usize::from(!is_scene)) {
        if let Request::Chosen(purpose @ Purpose::Open, path) = request
            && turn(path) == Turn::Model
        {
            *purpose = Purpose::Add;
        }
    }
}

#[test]
fn a_scene_opens_first_then_its_models_and_then_the_rest() {
    for (dropped, is_scene, served) in [
        ("a.pose a.glb", false, "Open a.glb, Open a.pose"),
        ("a.glb a.vmd b.vrm", false, "Open a.glb, Add b.vrm, Open a.vmd"),
        ("look.toml a.glb", true, "Add a.glb, Open look.toml"),
        ("a.glb look.toml a.scene.toml", false, "Open a.scene.toml, Add a.glb, Open look.toml"),
    ] {
        let mut requests = Vec::new();
        dropped.split(' ').for_each(|name| request(&mut requests, name.as_ref(), is_scene));
        let word = |request: &Request| format!("{request:?}").replace("Chosen(", "").replace([',', '"', ')'], "");
        assert_eq!(Vec::from_iter(requests.iter().map(word)).join(", "), served);
    }
}
