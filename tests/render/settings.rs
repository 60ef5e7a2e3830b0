//! Every setting changes the picture, and in the direction that its tooltip says.

use crate::{builder::Shape, studio::*};
use glam::{Vec3, vec3};
use inkhull::{
    model::Material,
    render::{Frame, Pixels},
    scene::Camera,
    style::Setting,
};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug)]
enum Effect {
    Brighter,
    Darker,
    Redder,
    BrighterOnTheLeft,
    MoreInk,
    LessInk,
    MoreShades,
    Smaller,
    Larger,
    /// Another test says what.
    Something,
}
use Effect::*;

/// What is set first, the change, and what that does.
const CASES: &[(&str, &str, Effect)] = &[
    ("", "shading.model=steps", Darker),
    ("light1.intensity=0.3", "shading.own_looks=true", Brighter),
    ("", "shadow.brightness=1", Brighter),
    ("light3.color=[1,0,0]", "shadow.tint=1", Redder),
    ("", "shadow.dark=[1,0,0]", Redder),
    ("", "shadow.light=[1,0,0]", Redder),
    ("", "bands.softness=1", Brighter),
    ("", "bands.threshold1=0.5", Darker),
    ("", "bands.threshold2=0.8", Darker),
    ("rim.strength=0 specular.intensity=0 bands.hardness=0.001", "bands.hardness=0.1", MoreShades),
    ("rim.strength=0 specular.intensity=0 bands.hardness=0.0001", "bands.smooth_edges=true", MoreShades),
    ("", "bands.midtone=1", Brighter),
    ("", "specular.power=200", Darker),
    ("", "specular.intensity=1", Brighter),
    ("", "rim.power=8", Darker),
    ("", "rim.strength=1", Brighter),
    ("light1.direction=[1,0,0]", "light1.direction=[-0.3,0,1]", BrighterOnTheLeft),
    ("", "light1.color=[1,0,0]", Redder),
    ("", "light1.intensity=0.5", Darker),
    ("", "light1.shadow_depth=0", Brighter),
    ("light1.direction=[-0.7,0,0.7]", "light1.follow_camera=true", Brighter),
    ("light2.intensity=0.5 light2.direction=[1,0,0]", "light2.direction=[-1,0,0.3]", BrighterOnTheLeft),
    ("light2.intensity=0.5", "light2.color=[1,0,0]", Redder),
    ("", "light2.intensity=0.5", Brighter),
    ("light2.intensity=0.5", "light2.shadow_depth=0", Brighter),
    ("light2.intensity=0.5 light2.direction=[-0.7,0,0.7]", "light2.follow_camera=true", Brighter),
    ("rim.one_sided=true light3.direction=[1,0,0]", "light3.direction=[-1,0,0]", BrighterOnTheLeft),
    ("", "light3.color=[1,0,0]", Redder),
    ("", "light3.intensity=2", Brighter),
    ("rim.one_sided=true light3.direction=[1,0,0]", "light3.shadow_depth=0", Brighter),
    ("rim.one_sided=true light3.direction=[0.7,0,0.7]", "light3.follow_camera=true", Something),
    ("shading.model=ramp ramp.image=two-tone", "ramp.image=soft", MoreShades),
    ("shading.model=ramp", "ramp.filter=linear", MoreShades),
    ("shading.model=ramp", "ramp.range=half", Brighter),
    ("shading.model=steps", "steps.light_position=[-10,0,10]", BrighterOnTheLeft),
    ("", "contour.enabled=true", MoreInk),
    ("contour.enabled=true", "contour.lit=0.7", MoreInk),
    ("contour.enabled=true", "contour.unlit=0.8", MoreInk),
    ("contour.enabled=true contour.lit=0.3 contour.unlit=0.3", "contour.curvature=true", LessInk),
    ("contour.enabled=true contour.curvature=true", "contour.curvature_map=WHITE", MoreInk),
    ("", "outline.thickness=2", MoreInk),
    ("", "outline.base=0.05", MoreInk),
    ("outline.pixels=5", "outline.units=pixels", MoreInk),
    ("outline.units=pixels", "outline.pixels=5", MoreInk),
    ("outline.thickness=2", "outline.max_percent=0.5", LessInk),
    ("", "outline.color=[1,0,0]", Redder),
    ("", "outline.tint=1", Brighter),
    ("outline.tint=1", "outline.darken=1", Brighter),
    ("outline.thickness=2", "outline.depth_offset=0.2", LessInk),
    ("outline.thickness=2", "outline.alpha_cutoff=0.9", LessInk),
    ("outline.thickness=2", "outline.normals=shading", LessInk),
    (
        "rim.strength=0 bands.softness=1 specular.intensity=0 materials.ball.material.hidden=true",
        "normals.round=1",
        MoreShades,
    ),
    ("", "emission.strength=4", Brighter),
    ("rim.strength=0 specular.intensity=0", "material.unlit=true", Brighter),
    ("", "material.hidden=true", Smaller),
    ("ground.enabled=true", "cast_shadows.enabled=true", Darker),
    ("ground.enabled=true cast_shadows.enabled=true", "cast_shadows.resolution=256", Something),
    ("ground.enabled=true cast_shadows.enabled=true", "material.casts_shadow=false", Brighter),
    ("light1.direction=[-1,-1,1.5] cast_shadows.enabled=true", "material.receives_shadow=false", Brighter),
    ("specular.intensity=1", "specular.stepped=true", Something),
    ("", "rim.crisp=true", Something),
    ("", "rim.one_sided=true", Darker),
    ("", "matcap.image=WHITE", Brighter),
    ("matcap.image=WHITE", "matcap.strength=0.2", Darker),
    ("matcap.image=WHITE", "matcap.blend=multiply", Darker),
    ("bloom.threshold=0.3", "bloom.strength=1", Brighter),
    ("bloom.strength=1", "bloom.threshold=0.2", Brighter),
    ("bloom.strength=1 bloom.threshold=0.2", "bloom.radius=10", Larger),
    ("", "grade.exposure=1", Brighter),
    ("material.unlit=true", "grade.contrast=1.5", Brighter),
    ("", "grade.saturation=2", Redder),
    ("", "grade.warmth=1", Redder),
    ("", "ground.enabled=true", Larger),
    ("ground.enabled=true", "ground.color=[1,0,0]", Redder),
];

/// The same, for the doll.
const CASES_WITH_A_FACE: &[(&str, &str, Effect)] = &[
    ("", "face.clean=true", Something),
    ("face.clean=true light1.direction=[-1,0,0]", "face.shadow_map=WHITE", Brighter),
    ("light1.direction=[0,0,-1]", "face.eye_light=1", Brighter),
    ("", "face.brows_through_hair=1", Redder),
    ("", "face.eyes_through_hair=1", Brighter),
    ("", "skin.own_shadow=true", Brighter),
    ("skin.own_shadow=true", "skin.dark=[1,0,0]", Redder),
    ("skin.own_shadow=true", "skin.light=[1,0,0]", Redder),
    ("material.role=skin", "skin.jaw_shadow=true", Darker),
    ("", "hair.highlight=1", Brighter),
    ("hair.highlight=1", "hair.height=-1", Darker),
    ("hair.highlight=1", "hair.width=0.3", Brighter),
    ("", "fringe.shadow=0.03", Darker),
    ("outline.thickness=0", "lines.strength=1", MoreInk),
    ("outline.thickness=0 lines.strength=1", "lines.overlap=0.5", LessInk),
    ("outline.thickness=0 lines.strength=1 material.role=cloth", "lines.crease=20", MoreInk),
    ("outline.thickness=0 lines.strength=1", "material.inner_lines=false", LessInk),
    ("skin.own_shadow=true", "material.role=cloth", Darker),
];

/// These need a scene of their own, and have it in the file named.
const TRIED_ELSEWHERE: [(&str, &str); 6] = [
    ("outline.taper", include_str!("pictures.rs")),
    ("skinning.method", include_str!("dual_quaternions.rs")),
    ("normals.maps", include_str!("details.rs")),
    ("lines.width", include_str!("details.rs")),
    ("cast_shadows.cascades", include_str!("shadows.rs")),
    ("cast_shadows.enclosures", include_str!("shadows.rs")),
];

/// A glowing ball with a nose, a hard-edged cube that asks to be unlit, and a see-through ball.
fn still_life() -> Studio {
    let grey = |name: &str| Material { name: name.into(), ..colored([0.4, 0.4, 0.4, 1.0]) };
    let nose = scaled(Shape::sphere(16), 0.2).moved(vec3(0.4, 0.2, 0.75));
    let glass = Material { alpha: inkhull::model::Alpha::BLEND, ..colored([0.4, 0.4, 0.4, 0.6]) };
    Studio::of([joined([
        model(&scaled(Shape::sphere(48), 0.8).and(nose), Material { emissive: Vec3::splat(0.02), ..grey("ball") }),
        model(&scaled(Shape::cube(), 0.3).moved(vec3(-0.6, -0.6, 0.9)), Material { unlit: true, ..grey("cube") }),
        model(&scaled(Shape::sphere(16), 0.25).moved(vec3(0.9, 0.8, -0.5)), glass),
    ])])
}

/// A number that `effect` raises.
fn measure(effect: Effect, pixels: &Pixels) -> i64 {
    let sum = |value: &dyn Fn(u32, [i64; 4]) -> i64| -> i64 {
        pixels.rgba.iter().zip(0..).map(|(pixel, index)| value(index % SIDE, pixel.map(i64::from))).sum()
    };
    match effect {
        Brighter => sum(&|_, [r, g, b, _]| r + g + b) / 30,
        Redder => sum(&|_, [r, _, b, _]| r - b) / 10,
        BrighterOnTheLeft => sum(&|x, [r, ..]| if x < SIDE / 2 { r } else { -r }) / 10,
        MoreInk => count(pixels, BLACK) as i64,
        MoreShades => pixels.rgba.iter().collect::<BTreeSet<_>>().len() as i64,
        Smaller => count(pixels, BACKGROUND) as i64,
        Darker => -measure(Brighter, pixels),
        LessInk => -measure(MoreInk, pixels),
        Larger => -measure(Smaller, pixels),
        Something => unreachable!("it is not measured"),
    }
}

#[test]
fn every_setting_changes_the_picture_the_right_way() {
    let tried = CASES.iter().chain(CASES_WITH_A_FACE).map(|case| case.1.split_once('=').unwrap().0);
    let elsewhere = TRIED_ELSEWHERE.into_iter().filter(|(key, tests)| tests.contains(key)).map(|(key, _)| key);
    assert_eq!(tried.chain(elsewhere).collect::<BTreeSet<_>>(), Setting::all().iter().map(Setting::key).collect());
    assert_effects(still_life(), CASES);
    assert_effects(Studio::of([doll()]), CASES_WITH_A_FACE);
}

fn assert_effects(mut studio: Studio, cases: &[(&str, &str, Effect)]) {
    let folder = tempfile::tempdir().unwrap();
    let white = folder.path().join("white.png");
    std::fs::write(&white, crate::builder::png(1, &[[255; 4]])).unwrap();
    let mut shoot = |changes: &str| {
        let style = style("xps", &format!("{LITERAL_HULL} {changes}").replace("WHITE", white.to_str().unwrap()));
        let camera = Camera { eye: vec3(3.6, 1.5, 4.5), ..FRONT };
        studio.render(&Frame { camera, ..frame(&style) }).unwrap()
    };
    let wrong: Vec<_> = (cases.iter())
        .filter(|&&(first, change, effect)| {
            let (before, after) = (shoot(first), shoot(&format!("{first} {change}")));
            match effect {
                Something => before == after,
                _ => measure(effect, &after) < measure(effect, &before) + 5,
            }
        })
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_override_changes_only_its_materials() {
    let named = |name: &str, x| {
        model(
            &scaled(Shape::sphere(32), 0.6).moved(Vec3::X * x),
            Material { name: name.into(), ..colored([0.5, 0.3, 0.3, 1.0]) },
        )
    };
    let mut studio = Studio::of([joined([named("Hair_01", -0.7), named("face", 0.7)])]);
    let half = |pixels: &Pixels, side: usize| -> Vec<_> {
        pixels.rgba.chunks(SIDE as usize / 2).skip(side).step_by(2).flatten().copied().collect()
    };
    let plain = studio.shoot(&style("xps", ""));
    for change in [
        "outline.thickness=0",
        "outline.thickness=2",
        "shadow.brightness=0",
        "shading.model=ramp",
        "material.unlit=true",
        "material.hidden=true",
    ] {
        let for_hair = studio.shoot(&style("xps", &format!("materials.hair*.{change}")));
        let for_all = studio.shoot(&style("xps", change));
        assert!(half(&for_hair, 0) != half(&plain, 0) && half(&for_hair, 0) == half(&for_all, 0), "{change}");
        assert!(half(&for_hair, 1) == half(&plain, 1), "{change}");
    }
}
