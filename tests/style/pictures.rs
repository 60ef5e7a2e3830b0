use crate::{assert_refused, styled};
use image::{Rgba, RgbaImage};
use inkhull::style::{Gradient, Picture, Style};
use std::{fs, path::Path};

/// A picture whose red is its column and whose green is its row.
fn write_grid(path: &Path, width: u32, height: u32) {
    RgbaImage::from_fn(width, height, |x, y| Rgba([x as u8, y as u8, 0, 255])).save(path).unwrap();
}

fn ramp<'a>(style: &'a Style, material: &str) -> &'a Picture {
    style.picture(&style.for_material(material, Default::default()).ramp.image).unwrap()
}

#[test]
fn pictures_are_found_from_the_style_file_wherever_it_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::create_dir(at("art")).unwrap();
    fs::create_dir(at("other")).unwrap();
    write_grid(&at("art/wide.png"), 3, 2);
    write_grid(&at("art/tall.tga"), 1, 2);
    write_grid(&at("map.png"), 2, 2);
    let text =
        "ramp.image = 'art\\wide.png'\ncontour.curvature_map = 'map.png'\nmaterials.face.ramp.image = 'art/tall.tga'";
    fs::write(at("look.toml"), text).unwrap();
    Style::open(&at("look.toml")).unwrap().save(&at("other/copy.toml")).unwrap();
    assert!(fs::read_to_string(at("other/copy.toml")).unwrap().contains("\"../art/wide.png\""));

    for name in ["look.toml", "other/copy.toml"] {
        let style = Style::open(&at(name)).unwrap();
        assert_eq!(ramp(&style, "body").rgba, [0, 0, 0, 255, 1, 0, 0, 255, 2, 0, 0, 255]);
        assert_eq!(*ramp(&style, "face"), Picture { width: 2, height: 1, rgba: vec![0, 0, 0, 255, 0, 1, 0, 255] });
        assert_eq!(style.picture(&style.settings().contour.curvature_map).unwrap().height, 2);
    }

    let mut style = Style::open(&at("look.toml")).unwrap();
    write_grid(&at("art/wide.png"), 5000, 1);
    style.reload_pictures().unwrap();
    assert_eq!(ramp(&style, "body").width, 4096);
    fs::write(at("map.png"), "not a picture").unwrap();
    assert_refused(Style::open(&at("look.toml")), &["look.toml:2:", "map.png"]);
}

#[test]
fn built_in_ramps_brighten_and_survive_the_editor() {
    for name in Gradient::NAMES {
        let style = styled("gamestudio", &[&format!("ramp.image={name}")]);
        let colors: Vec<_> = ramp(&style, "").first_row().collect();
        assert!(colors.is_sorted_by_key(|color| color.element_sum()) && colors[0] != colors[255], "{name}");
        let redrawn = Gradient::from_picture(ramp(&style, "")).picture();
        assert!(redrawn.first_row().zip(colors).all(|(a, b)| a.abs_diff_eq(b, 0.03)), "{name}");
    }
}
