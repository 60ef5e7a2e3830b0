//! Clean faces, the fringe's shadow, brows through hair, and roles.

use crate::{builder::png, studio::*};
use glam::{Quat, Vec2, Vec3, vec3};
use inkhull::{
    render::{Frame, Pixels},
    scene::{Camera, Instance, Scene},
    style::Style,
};
use std::sync::Arc;

const PLAIN: &str =
    "outline.thickness=0 rim.strength=0 specular.intensity=0 bands.hardness=0.0001 bands.threshold1=0.1";
const LIT: [u8; 4] = [203, 203, 203, 255];

fn plain(changes: &str) -> Style {
    style("xps", &format!("{PLAIN} {changes}"))
}

const MODELS: [&str; 3] = ["shading.model=bands", "shading.model=ramp", "shading.model=steps"];

/// The settings that put every shading model's light in this direction.
fn from(y: f32, z: f32) -> String {
    format!("light1.direction=[0,{y},{z}] steps.light_position=[0,{},{}]", 100.0 * y, 100.0 * z)
}

/// How often light turns to shadow or back, along a level line over the nose.
fn edges(pixels: &Pixels) -> usize {
    let is_lit: Vec<_> = (-30..=30).map(|x| is_near(seen_at(pixels, [x as f32 / 50.0, -0.2, 0.6]), LIT)).collect();
    is_lit.windows(2).filter(|pair| pair[0] != pair[1]).count()
}

#[test]
fn a_clean_face_has_one_edge_that_sweeps_across_as_the_light_goes_round() {
    let mut studio = Studio::of([doll()]);
    for pipeline in PIPELINES {
        let (mut lit_before, mut blotchy) = (usize::MAX, 0);
        for degrees in [50.0_f32, 70.0, 90.0, 110.0, 130.0] {
            let (x, z) = degrees.to_radians().sin_cos();
            let mut shoot = |clean: bool| {
                in_pipeline(
                    &mut studio,
                    &frame(&plain(&format!("light1.direction=[{x},0.8,{z}] face.clean={clean}"))),
                    pipeline,
                )
            };
            let clean = shoot(true);
            assert!(edges(&clean) == 1 && count(&clean, LIT) < lit_before, "{degrees}: {}", edges(&clean));
            (lit_before, blotchy) = (count(&clean, LIT), blotchy + usize::from(edges(&shoot(false)) > 1));
        }
        assert!(blotchy > 0);
    }
}

#[test]
fn a_light_that_passes_over_the_head_leaves_the_face_little_by_little() {
    let mut studio = Studio::of([doll()]);
    let mut lit = |degrees: i32| {
        let (z, y) = (degrees as f32).to_radians().sin_cos();
        count(&studio.shoot(&plain(&format!("face.clean=true light1.direction=[0,{y},{z}]"))), LIT)
    };
    let counts: Vec<_> = (0..14).map(|step| lit(-3 * step)).collect();
    assert!(counts[0] > 1500 && counts[13] == 0, "{counts:?}");
    assert!(counts.windows(2).all(|pair| pair[0].abs_diff(pair[1]) < counts[0] / 2), "{counts:?}");
}

#[test]
fn the_edge_on_a_face_turns_with_the_head() {
    let (mut studio, turn) = (Studio::new(), Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    let mut shoot = |rotation: Quat| {
        let instances = vec![Instance { rotation, ..Instance::default() }];
        studio.set_scene(&Scene { models: vec![doll().into()], instances }).unwrap();
        let Vec3 { x, y, z } = rotation * vec3(1.0, 0.8, 0.2);
        studio.shoot(&plain(&format!("face.clean=true light1.direction=[{x},{y},{z}]")))
    };
    let (upright, turned) = (shoot(Quat::IDENTITY), shoot(turn));
    let turned_back = (0..SIDE * SIDE).map(|at| turned.at(at / SIDE, SIDE - 1 - at % SIDE)).collect();
    assert!(differing(&upright, &Pixels { rgba: turned_back, ..turned.clone() }) < 20);
}

#[test]
fn a_painted_map_places_the_edge_and_is_mirrored_for_the_other_side() {
    let folder = tempfile::tempdir().unwrap();
    let map = folder.path().join("face.png");
    // Only the quarter on the character's left stays lit from the side.
    let dark = [40, 40, 40, 255];
    std::fs::write(&map, png(8, &[dark, dark, dark, dark, dark, dark, [230; 4], [230; 4]])).unwrap();
    let mut studio = Studio::of([doll()]);
    for (side, pipeline) in [1.0, -1.0].into_iter().flat_map(in_each_pipeline) {
        let style = plain(&format!("face.clean=true face.shadow_map={} light1.direction=[{side},0,0]", map.display()));
        let pixels = in_pipeline(&mut studio, &frame(&style), pipeline);
        assert_eq!(
            [0.65, 0.3, -0.65].map(|x| is_near(seen_at(&pixels, [side * x, -0.25, 0.4]), LIT)),
            [true, false, false]
        );
    }
}

#[test]
fn eye_whites_stay_white_in_shadow() {
    let mut studio = Studio::of([doll()]);
    for model in MODELS {
        let mut eye = |light| {
            let style = plain(&format!("{model} face.eye_light={light} {}", from(0.0, -1.0)));
            seen_at(&studio.shoot(&style), [-0.35, 0.0, 0.8])
        };
        assert!(eye(1)[..3].iter().all(|&channel| channel > 245) && eye(0)[1] < 170, "{model}");
    }
}

#[test]
fn the_fringe_shades_the_forehead_once_and_in_the_colour_of_its_shadow() {
    let blue = "materials.role:face.shadow.dark=[0,0,1] materials.role:face.shadow.light=[0,0,1]";
    let (mut studio, forehead) = (Studio::of([doll()]), [0.0, 0.15, 0.8]);
    for (look, pipeline) in MODELS.into_iter().chain([blue]).flat_map(in_each_pipeline) {
        let mut shoot = |z, length| {
            let style = plain(&format!("{look} face.clean=true fringe.shadow={length} {}", from(0.5, z)));
            in_pipeline(&mut studio, &frame(&style), pipeline)
        };
        let (lit, under_fringe, from_behind) = (shoot(1.0, 0.0), shoot(1.0, 0.03), shoot(-1.0, 0.0));
        assert_eq!(differing(&shoot(-1.0, 0.03), &from_behind), 0, "{look}");
        assert!(!is_near(seen_at(&lit, forehead), seen_at(&from_behind, forehead)), "{look}");
        assert_near(seen_at(&under_fringe, forehead), seen_at(&from_behind, forehead));
        assert_near(seen_at(&under_fringe, [0.0, 0.0, 0.8]), seen_at(&lit, [0.0, 0.0, 0.8]));
    }
}

#[test]
fn each_fringe_takes_the_colour_of_its_own_faces_shadow() {
    let dolls = ["red", "blue"].map(|name| {
        let mut doll = doll();
        doll.materials[0].name = name.into();
        Arc::new(doll)
    });
    let shadows = "materials.red.shadow.dark=[1,0,0] materials.red.shadow.light=[1,0,0] \
        materials.blue.shadow.dark=[0,0,1] materials.blue.shadow.light=[0,0,1]";
    let style = plain(&format!("{shadows} face.clean=true fringe.shadow=0.03 {}", from(0.5, 1.0)));
    let instances = [0, 1].map(|model| Instance {
        model,
        translation: Vec3::X * (1.8 * model as f32 - 0.9),
        ..Instance::default()
    });
    let mut studio = Studio::new();
    studio.set_scene(&Scene { models: dolls.into(), instances: instances.into() }).unwrap();
    for pipeline in PIPELINES {
        let pixels = in_pipeline(&mut studio, &frame(&style), pipeline);
        assert_near(seen_at(&pixels, [-0.9, 0.15, 0.8]), [LIT[0], 0, 0, 255]);
        assert_near(seen_at(&pixels, [0.9, 0.15, 0.8]), [0, 0, LIT[2], 255]);
    }
}

#[test]
fn brows_show_through_hair_from_the_front_and_through_nothing_else() {
    let (style, brow) = (plain("face.brows_through_hair=0.5 light1.direction=[0,0,1]"), vec3(0.3, 0.35, 0.72));
    let mut studio = Studio::of([doll()]);
    for pipeline in PIPELINES {
        let pixels = in_pipeline(&mut studio, &frame(&style), pipeline);
        assert_near(seen_at(&pixels, brow), [128, 0, 94, 255]);
        // The brow's ball is half sunk into the face, which hides that half under the hair too.
        let red = pixels.rgba.iter().filter(|pixel| pixel[0] > pixel[1].saturating_add(30)).count();
        assert!((20..50).contains(&red), "{red}");

        let behind = Camera { eye: -FRONT.eye, ..FRONT };
        let pixels = in_pipeline(&mut studio, &Frame { camera: behind, ..frame(&style) }, pipeline);
        let place = behind.project(brow, Vec2::splat(SIDE as f32)).unwrap();
        assert_eq!(pixels.at(place.x as u32, place.y as u32)[0], 0);
    }
    let mut as_hat = style.clone();
    as_hat.set("materials.Hair*.material.role=cloth").unwrap();
    assert_eq!(seen_at(&studio.shoot(&as_hat), brow)[0], 0);
}

#[test]
fn an_override_can_address_a_role_and_can_change_one() {
    let mut studio = Studio::of([doll()]);
    let mut shoot = |changes| studio.shoot(&plain(changes));
    let bald = shoot("materials.Hair*.material.hidden=true");
    assert!(bald != shoot("") && bald == shoot("materials.role:hair.material.hidden=true"));
    assert!(bald == shoot("materials.role:skin.material.hidden=true materials.Hair*.material.role=skin"));
}
