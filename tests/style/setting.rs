use crate::{assert_refused, styled};
use glam::{Vec3, vec3};
use inkhull::style::{OutlineUnits, Setting, Style};

#[test]
fn source_styles_keep_their_numbers_and_add_nothing() {
    let bands = |name| {
        let s = Style::load(name).unwrap().settings().clone();
        [s.bands.softness, s.bands.threshold1, s.bands.threshold2, s.bands.hardness, s.specular.power]
    };
    assert_eq!(bands("xps"), [0.0, 0.38, 0.62, 0.02, 28.0]);
    assert_eq!(bands("genshin"), [0.0, 0.35, 0.60, 0.01, 60.0]);
    assert_eq!(bands("Anime"), [0.4, 0.40, 0.65, 0.05, 20.0]);
    for name in Style::NAMES.into_iter().filter(|&name| name != "default") {
        let s = Style::load(name).unwrap().settings().clone();
        let switches = [s.shading.own_looks, s.bands.smooth_edges, s.light1.follow_camera, s.cast_shadows.enabled];
        assert_eq!(switches, [false; 4], "{name}");
        assert_eq!([s.face.clean, s.skin.own_shadow, s.specular.stepped, s.rim.crisp, s.rim.one_sided], [false; 5]);
        assert_eq!([s.outline.tint, s.normals.round, s.normals.maps, s.lines.strength, s.bloom.strength], [0.0; 5]);
        assert_eq!([s.hair.highlight, s.fringe.shadow, s.face.brows_through_hair, s.face.eye_light], [0.0; 4]);
        assert_eq!([s.outline.max_percent, s.outline.depth_offset], [0.5, 0.04]);
    }
}

#[test]
fn every_built_in_value_is_allowed() {
    for name in Style::NAMES {
        let mut style = Style::load(name).unwrap();
        for setting in Setting::all() {
            style.put(None, setting, setting.get(style.settings())).unwrap();
        }
        assert_eq!(style, Style::load(name).unwrap());
    }
}

#[test]
fn values_are_read_as_people_type_them() {
    for text in ["[1,0,0]", "[1.0, 0, 0]", "1,0,0", "(1, 0, 0)", "#FF0000", "'#ff0000'"] {
        assert_eq!(styled("xps", &[&format!("outline.color={text}")]).settings().outline.color, Vec3::X);
    }
    for text in ["pixels", "\"pixels\"", " Pixels"] {
        let style = styled("xps", &[&format!("outline.units ={text}")]);
        assert_eq!(style.settings().outline.units, OutlineUnits::Pixels);
    }
    let style = styled("xps", &["rim.power=.5", "ground.enabled=on", "light2.direction=[0,-2,1e1]"]);
    let s = style.settings();
    assert_eq!((s.rim.power, s.ground.enabled, s.light2.direction), (0.5, true, vec3(0.0, -2.0, 10.0)));
}

#[test]
fn mistakes_are_named_and_change_nothing() {
    let mut style = Style::default();
    for (assignment, hint) in [
        ("outline.thicknes=1", "`outline.thickness`"),
        ("thickness=1", "`outline.thickness`"),
        ("outline.colour=#000000", "`outline.color`"),
        ("outline.thickness", "needs a value"),
        ("shadow.tint=1.5", "from 0 to 1"),
        ("shadow.tint=nan", "from 0 to 1"),
        ("shadow.tint=0,5", "from 0 to 1"),
        ("shadow.dark=[255,0,0]", "#RRGGBB"),
        ("shadow.dark=[nan,0,0]", "#RRGGBB"),
        ("light1.direction=[0,0,0]", "not all zero"),
        ("light1.direction=[1e-30,0,0]", "not all zero"),
        ("outline.units=px", "model, pixels"),
        ("cast_shadows.resolution=300.5", "256 to 8192"),
        ("ramp.image=wram", "`warm`"),
        ("ramp.image=absent.png", "absent.png"),
        ("materials.hair=1", "needs a material and a setting"),
        ("materials.hair.ground.enabled=true", "whole scene"),
    ] {
        assert_refused(style.set(assignment), &[hint]);
    }
    assert_eq!(style, Style::default());
    assert_refused(Style::load("genshn"), &["`genshin`"]);
    assert_refused(Style::load("absent.toml"), &["absent.toml"]);
}

#[test]
fn overrides_match_names_and_apply_in_order() {
    let style = styled(
        "xps",
        &["materials.*hair*.rim.power=4", "materials.Hair.001.rim.power=5", "materials.\"a=b\".material.hidden=true"],
    );
    let power = |name| style.for_material(name, Default::default()).rim.power;
    assert_eq!([power("face"), power("Back_HAIR"), power("Hair.001")], [2.5, 4.0, 5.0]);
    assert!(style.for_material("a=b", Default::default()).material.hidden && !style.settings().material.hidden);
}

#[test]
fn reports_get_every_setting_in_short_decimals() {
    let json = serde_json::to_value(styled("xps", &["materials.face.normals.round=0.7"])).unwrap();
    assert_eq!(json["settings"].as_object().unwrap().len(), Setting::all().len());
    assert_eq!(json["settings"]["bands.threshold1"], 0.38);
    assert_eq!(json["overrides"][0]["values"]["normals.round"], 0.7);
}
