//! Each look against its published formula, written out again here.

use crate::{builder::Shape, studio::*};
use glam::{Vec3, vec3};
use inkhull::style::{Light, Settings};

const ALBEDO: Vec3 = vec3(0.7, 0.35, 0.15);

fn ball() -> Studio {
    Studio::of([model(&Shape::sphere(192), colored(ALBEDO.extend(1.0)))])
}

fn mix(a: f32, b: f32, t: f32) -> f32 {
    a + (b - a) * t
}

fn smoothstep(low: f32, high: f32, x: f32) -> f32 {
    let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn bands(s: &Settings, &OnBall { normal, to_eye }: &OnBall) -> Vec3 {
    let shadow = s.shadow.dark.lerp(s.shadow.light, s.shadow.brightness).lerp(s.light3.color, s.shadow.tint);
    let h = mix(s.bands.hardness, 0.25, s.bands.softness);
    let shares = |light: &Light| {
        let n = mix(1.0, normal.dot(light.direction.normalize()), light.shadow_depth);
        let w = ((n + s.bands.softness) / (1.0 + s.bands.softness)).clamp(0.0, 1.0);
        [s.bands.threshold1, s.bands.threshold2].map(|threshold| smoothstep(threshold - h, threshold + h, w))
    };
    let diffuse = |light: &Light| {
        let [f1, f2] = shares(light);
        shadow.lerp(Vec3::ONE, f1 * s.bands.midtone + f2 * (1.0 - s.bands.midtone)) * light.color * light.intensity
    };
    let half = (s.light1.direction.normalize() + to_eye).normalize();
    let shine = normal.dot(half).max(0.0).powf(s.specular.power)
        * s.specular.intensity
        * s.light1.intensity
        * shares(&s.light1)[1];
    let rim = (1.0 - normal.dot(to_eye).clamp(0.0, 1.0)).powf(s.rim.power)
        * s.rim.strength
        * s.light3.color
        * s.light3.intensity;
    encode(ALBEDO) * (diffuse(&s.light1) + diffuse(&s.light2)) + shine + rim
}

#[test]
fn the_bands_follow_the_xps_formula() {
    let all_three_lights = "light1.color=[1,0.8,0.6] light1.intensity=0.7 light1.shadow_depth=0.8 light2.intensity=0.4 \
        light2.color=[0.2,0.4,1] light2.shadow_depth=0.9 light3.color=[1,0,1] shadow.tint=0.3 shadow.brightness=0.2 bands.midtone=0.3";
    let mut studio = ball();
    for (name, changes) in
        [("xps", ""), ("genshin", ""), ("anime", ""), ("xps", "bands.softness=1"), ("xps", all_three_lights)]
    {
        let style = style(name, changes);
        assert_ball(&studio.shoot(&style), |point| bands(style.settings(), point));
    }
}

#[test]
fn the_ramp_is_looked_up_by_the_light() {
    let texels = [[40, 0, 90, 255], [120, 100, 60, 255], [200, 220, 180, 255], [255; 4]];
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("ramp.png");
    std::fs::write(&file, crate::builder::png(4, &texels)).unwrap();
    let texel = |index: f32| glam::U8Vec4::from(texels[index.clamp(0.0, 3.0) as usize]).truncate().as_vec3() / 255.0;
    let mut studio = ball();
    for (linear, half) in [(false, false), (true, false), (false, true)] {
        let changes = [
            "light1.color=[1,0,0] ",
            if linear { "ramp.filter=linear " } else { "" },
            if half { "ramp.range=half" } else { "" },
        ];
        let mut style = style("gamestudio", &changes.concat());
        style.set(&format!("ramp.image={}", file.display())).unwrap();
        assert_ball(&studio.shoot(&style), |point| {
            let facing = point.normal.dot(style.settings().light1.direction.normalize());
            let at = 4.0 * if half { facing / 2.0 + 0.5 } else { facing.max(0.0) };
            encode(ALBEDO) * if linear { texel(at - 0.5).lerp(texel(at + 0.5), (at + 0.5).fract()) } else { texel(at) }
        });
    }
}

fn substance(point: &OnBall, light: Vec3) -> Vec3 {
    let d = point.normal.dot((light - point.normal).normalize()).max(0.0);
    let step = [(0.75, 1.0), (0.5, 0.5), (0.1, 0.1)].into_iter().find(|step| d > step.0).map_or(0.0, |step| step.1);
    if point.normal.dot(point.to_eye) < mix(0.4, 0.1, d) { Vec3::ZERO } else { encode(ALBEDO * step) }
}

#[test]
fn the_steps_and_the_contour_follow_the_substance_formula() {
    let mut studio = ball();
    assert_ball(&studio.shoot(&style("substance", "")), |point| substance(point, Vec3::splat(10.0)));
    let near_light = style("substance", "steps.light_position=[-1,1,3]");
    assert_ball(&studio.shoot(&near_light), |point| substance(point, vec3(-1.0, 1.0, 3.0)));
}

#[test]
fn a_model_is_lit_and_outlined_alike_at_any_size_and_place() {
    let style = style("substance", "steps.light_position=[-1,1,3] outline.thickness=3 outline.color=[0,0,1]");
    let mut studio = ball();
    let in_metres = studio.shoot(&style);
    let far_off = vec3(900.0, 0.0, 0.0);
    let mut scene = inkhull::scene::Scene::of(model(&scaled(Shape::sphere(192), 25.0), colored(ALBEDO.extend(1.0))));
    (scene.instances[0].translation, scene.instances[0].scale) = (far_off, 4.0);
    studio.set_scene(&scene).unwrap();
    let camera = inkhull::scene::Camera { eye: far_off + 100.0 * FRONT.eye, target: far_off, ..FRONT };
    let in_centimetres = studio.render(&inkhull::render::Frame { camera, ..frame(&style) }).unwrap();
    assert!(count(&in_metres, [0, 0, 255, 255]) > 200);
    assert!(differing(&in_metres, &in_centimetres) < 10);
}

#[test]
fn the_contour_combines_with_the_bands() {
    let style = style("xps", "contour.enabled=true");
    assert_ball(&ball().shoot(&style), |point| {
        let d = point.normal.dot(style.settings().light1.direction.normalize()).max(0.0);
        if point.normal.dot(point.to_eye) < mix(0.4, 0.1, d) { Vec3::ZERO } else { bands(style.settings(), point) }
    });
}

#[test]
fn the_four_sliders_rebuild_nothing() {
    let mut studio = Studio::alone();
    studio.show([model(&Shape::sphere(32), colored(ALBEDO.extend(1.0)))]);
    let before = studio.shoot(&style("xps", ""));
    let (pipelines, memory) = (studio.pipeline_count(), studio.gpu().reserved_bytes());
    for slider in
        ["outline.thickness=2", "outline.thickness=0", "shadow.brightness=1", "shadow.tint=1", "bands.softness=1"]
    {
        assert!(differing(&before, &studio.shoot(&style("xps", slider))) > 100, "{slider}");
    }
    assert_eq!((studio.pipeline_count(), studio.gpu().reserved_bytes()), (pipelines, memory));
}
