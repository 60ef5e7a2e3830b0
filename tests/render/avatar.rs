//! MToon, constraints and springs, against values worked out from the VRM specification.

use crate::{builder::Shape, studio::*};
use glam::{Affine3A, Quat, Vec2, Vec3, vec3};
use inkhull::{
    model::*,
    render::{Frame, History, InstanceId, InstanceState, Pipeline},
};

const LIGHT: Vec3 = vec3(0.6, 0.0, 0.8);
/// With nothing that the default style adds to an author's look.
const LIT: &str = "light1.direction=[0.6,0,0.8] light1.follow_camera=false grade.saturation=1 bloom.strength=0 \
                   lines.strength=0 outline.max_percent=0";

fn mtoon_ball(mtoon: MToon, images: &[Image]) -> Model {
    textured(&Shape::sphere(160), Material { mtoon: Some(mtoon), ..colored([0.8, 0.5, 0.3, 1.0]) }, images)
}

#[test]
fn mtoon_follows_its_formula() {
    let mtoon = MToon {
        shade_color: vec3(0.2, 0.1, 0.4),
        shade_texture: Some(Texture::new(0)),
        shift: -0.3,
        shift_texture: Some(Texture::new(0)),
        shift_texture_scale: 0.2,
        toony: 0.6,
        rim_color: vec3(0.0, 0.3, 0.0),
        rim_power: 3.0,
        rim_lift: 0.1,
        rim_lighting_mix: 0.5,
        matcap_color: vec3(0.2, 0.0, 0.0),
        matcap_texture: Some(Texture { sampler: Sampler { nearest: true, ..Sampler::default() }, ..Texture::new(1) }),
        ..MToon::default()
    };
    let mut model = mtoon_ball(mtoon, &[image(1, &[[188, 188, 188, 255]]), image(1, &[[255; 4], BLACK])]);
    model.materials[0].emissive = vec3(0.0, 0.0, 0.1);
    let pixels = Studio::of([model]).shoot(&style("default", &format!("{LIT} light1.intensity=0.8")));
    assert_ball(&pixels, |&OnBall { normal, to_eye }| {
        let shading = normal.dot(LIGHT) - 0.3 + 0.2 * 188.0 / 255.0;
        let lit = ((shading - (-1.0 + 0.6)) / (2.0 - 2.0 * 0.6)).clamp(0.0, 1.0);
        let up = to_eye.cross(vec3(to_eye.z, 0.0, -to_eye.x).normalize());
        let matcap = vec3(0.2, 0.0, 0.0) * f32::from(up.dot(normal) > 0.0);
        let rim = matcap + vec3(0.0, 0.3, 0.0) * (1.0 - normal.dot(to_eye) + 0.1).clamp(0.0, 1.0).powi(3);
        encode((vec3(0.2, 0.1, 0.4) * 0.503).lerp(vec3(0.8, 0.5, 0.3), lit) * 0.8 + rim * 0.9 + vec3(0.0, 0.0, 0.1))
    });
}

#[test]
fn mtoon_has_its_own_outline_and_other_styles_keep_its_mask() {
    let mut studio = Studio::new();
    let mut inked = |outline, name: &str, color| {
        let mut model = mtoon_ball(MToon { outline, outline_color: Vec3::Z, ..MToon::default() }, &[]);
        model.vertices.iter_mut().for_each(|vertex| vertex.outline_width = f32::from(vertex.position.x > -0.2));
        studio.show([model]);
        let pixels = studio.shoot(&style(name, &format!("{LIT} outline.base=0.09")));
        [-1.06, 1.06, 1.16].map(|x| seen_at(&pixels, [x, 0.0, 0.0]) == color)
    };
    let blue = [0, 0, 255, 255];
    assert_eq!(inked(MToonOutline::World(0.1), "default", blue), [false, true, false]);
    assert_eq!(inked(MToonOutline::Screen(0.033), "default", blue), [false, true, false]);
    assert_eq!(inked(MToonOutline::World(0.001), "xps", BLACK), [false, true, false]);
    assert_eq!(inked(MToonOutline::None, "xps", BLACK), [false, true, false]);
    assert_eq!(inked(MToonOutline::None, "default", blue), [false; 3]);
}

#[test]
fn the_four_sliders_act_on_mtoon_whether_or_not_its_author_drew_a_line() {
    let mut studio = Studio::new();
    for outline in [MToonOutline::World(0.02), MToonOutline::None] {
        studio
            .show([mtoon_ball(MToon { shade_color: Vec3::splat(0.1), toony: 0.9, outline, ..MToon::default() }, &[])]);
        let mut shoot = |change| studio.shoot(&style("default", &format!("{LIT} light3.color=[1,0,0] {change}")));
        let (at_rest, in_shadow) = (shoot(""), [-0.92, 0.0, 0.3]);
        let [red, green, ..] = seen_at(&at_rest, in_shadow);
        assert!(count(&shoot("outline.thickness=2"), BACKGROUND) + 50 < count(&at_rest, BACKGROUND));
        assert!(seen_at(&shoot("shadow.brightness=0"), in_shadow)[1] + 20 < green);
        assert!(seen_at(&shoot("shadow.brightness=1"), in_shadow)[1] > green + 20);
        assert!(matches!(seen_at(&shoot("shadow.tint=1"), in_shadow), [tinted, 0, ..] if tinted > red));
        assert!(seen_at(&shoot("bands.softness=1"), in_shadow)[0] > red + 20);
    }
}

fn lined(outline: f32, material: Material) -> Material {
    Material {
        mtoon: Some(MToon { outline: MToonOutline::World(outline), shift: 1.0, ..MToon::default() }),
        ..material
    }
}

#[test]
fn an_mtoon_outline_is_the_authors() {
    let mut studio = Studio::new();
    for pipeline in [Pipeline::Compute, Pipeline::Culled] {
        let mut shoot = |models: Vec<Model>| {
            studio.show(models);
            in_pipeline(&mut studio, &frame(&style("default", LIT)), pipeline)
        };
        // It moves along the vertex normals, so a cube's faces part at its edges, and show no line from the front.
        let cube = model(&scaled(Shape::cube(), 0.7), lined(0.1, Material::default()));
        let beside_corner = seen_at(&shoot(vec![cube]), [0.75, 0.75, 0.7]);
        assert_eq!(beside_corner, BACKGROUND);

        // It is not pushed away from the eye, so it shows in front of a wall that is just behind it.
        let ball = model(&Shape::sphere(64), lined(0.1, Material::default()));
        let wall = model(&scaled(card(-0.02), 1.5), lined(0.0, Material::default()));
        assert_eq!(seen_at(&shoot(vec![ball, wall]), [1.1, 0.0, 0.0]), BLACK);

        // No back faces are added: from behind, a sheet is its hull alone.
        let mut turned = card(0.0);
        turned.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        turned.normals.iter_mut().for_each(|normal| normal[2] = -1.0);
        assert_eq!(seen_at(&shoot(vec![model(&turned, lined(0.1, Material::default()))]), Vec3::ZERO), BLACK);

        let glass = Material {
            alpha: Alpha::Blend { solid_from: f32::MAX, writes_depth: false },
            ..colored([1.0, 1.0, 1.0, 0.5])
        };
        let pixels = shoot(vec![model(&Shape::sphere(64), lined(0.1, glass))]);
        assert_near(seen_at(&pixels, [1.06, 0.0, 0.0]), [0, 128, 0, 255]);
    }
}

#[test]
fn an_avatars_unlit_material_has_a_line_only_when_restyled() {
    let unlit = model(&Shape::sphere(48), Material { unlit: true, ..Material::default() });
    let mut studio = Studio::new();
    let mut has_line = |avatar: Option<Avatar>, name| {
        studio.show([Model { avatar, ..unlit.clone() }]);
        count(
            &studio.shoot(&style(name, &format!("{LIT} outline.color=[0,0,0] outline.tint=0 outline.thickness=5"))),
            BLACK,
        ) > 100
    };
    let avatar = || Some(Avatar::default());
    assert_eq!(
        [has_line(avatar(), "default"), has_line(avatar(), "xps"), has_line(None, "default")],
        [false, true, true]
    );
}

#[test]
fn mtoon_scrolls_its_textures() {
    let (red, blue) = ([255, 0, 0, 255], [0, 0, 255, 255]);
    let mtoon = MToon { shift: 1.0, uv_scroll: Vec2::X * 0.25, ..MToon::default() };
    let material = Material { mtoon: Some(mtoon), base_texture: Some(Texture::new(0)), ..Material::default() };
    let mut studio = Studio::of([textured(&card(0.0), material, &[image(4, &[red, red, blue, blue])])]);
    let style = style("default", LIT);
    let seen =
        [0.0, 2.0].map(|time| seen_at(&studio.render(&Frame { time, ..frame(&style) }).unwrap(), [-0.5, 0.0, 0.0]));
    assert_eq!(seen, [red, blue]);
}

/// `nodes`, with a speck at `tip` in the last one's space, and a clip of `tracks`.
fn marked(nodes: &[(Option<usize>, Vec3)], tip: Vec3, tracks: Vec<Track>) -> Model {
    let node = |&(parent, translation)| Node {
        parent,
        rest: Transform { translation, ..Transform::IDENTITY },
        ..Node::default()
    };
    Model {
        nodes: nodes.iter().map(node).collect(),
        joints: vec![Joint { node: nodes.len() - 1, node_from_bind: Affine3A::from_translation(tip) }],
        clips: vec![Clip { name: "test".into(), duration: 100.0, tracks }],
        ..model(&scaled(card(0.0), 1e-4), Material::default())
    }
}

fn speck(studio: &mut Studio, time: f64, history: History) -> Vec3 {
    studio.posed_mesh(&Frame { time, history, ..frame(&flat()) }).unwrap().positions[0]
}

#[test]
fn constraints_copy_roll_and_aim() {
    let turned = Quat::from_rotation_z(0.5) * Quat::from_rotation_y(1.0);
    let track = Track {
        target: Target::Rotation(0),
        interpolation: Interpolation::Step,
        times: vec![0.0],
        values: turned.to_array().into(),
    };
    let mut studio = Studio::new();
    for (kind, weight, wanted) in [
        (ConstraintKind::Rotation, 1.0, turned * Vec3::X),
        (ConstraintKind::Roll(Vec3::Y), 0.5, Quat::from_rotation_y(0.5) * Vec3::X),
        (ConstraintKind::Aim(Vec3::X), 1.0, vec3(0.0, 0.6, 0.8)),
    ] {
        let mut model = marked(&[(None, vec3(0.0, 3.0, 4.0)), (None, Vec3::ZERO)], Vec3::X, vec![track.clone()]);
        model.constraints.push(Constraint { node: 1, source: 0, kind, weight });
        studio.show([model]);
        let got = speck(&mut studio, 0.0, History::Still);
        assert!(got.distance(wanted) < 1e-3, "{kind:?}: {got} is not {wanted}");
    }
}

#[test]
fn a_bone_may_copy_the_rotation_of_its_own_child() {
    let quarter = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    let track = Track {
        target: Target::Rotation(2),
        interpolation: Interpolation::Step,
        times: vec![0.0],
        values: quarter.to_array().into(),
    };
    let mut model = marked(&[(None, Vec3::Z), (Some(0), Vec3::ZERO), (Some(1), Vec3::X)], Vec3::X, vec![track]);
    model.constraints.push(Constraint { node: 1, source: 2, kind: ConstraintKind::Rotation, weight: 1.0 });
    assert!(speck(&mut Studio::of([model.clone()]), 0.0, History::Still).distance(vec3(-1.0, 1.0, 1.0)) < 1e-3);
    model.constraints[0].kind = ConstraintKind::Aim(Vec3::X);
    assert!(model.check().is_err());
}

const BONE: Vec3 = vec3(0.0, -0.5, 0.0);
const GRAVITY: Vec3 = vec3(0.0, -0.3, 0.2);

fn sway(time: f32) -> Vec3 {
    Vec3::X * (1.0 - (time.rem_euclid(2.0) - 1.0).abs())
}

/// Two bones that hang from a node, which sways from side to side.
fn chain(collider: Option<ColliderShape>) -> Model {
    let values = (0..=100).flat_map(|second| sway(second as f32).to_array()).collect();
    let track = Track {
        target: Target::Translation(1),
        interpolation: Interpolation::Linear,
        times: (0..=100_u8).map(f32::from).collect(),
        values,
    };
    let mut model =
        marked(&[(None, Vec3::ZERO), (None, Vec3::ZERO), (Some(1), Vec3::ZERO), (Some(2), BONE)], BONE, vec![track]);
    let joint = |node| SpringJoint {
        node,
        tail: BONE,
        hit_radius: 0.05,
        stiffness: 1.0,
        gravity: GRAVITY,
        drag: 0.3,
        limit: None,
    };
    model.colliders.extend(collider.map(|shape| Collider { node: 0, shape }));
    model.springs.push(Spring {
        joints: vec![joint(2), joint(3)],
        colliders: (0..model.colliders.len()).collect(),
        center: None,
    });
    model
}

/// The specification's Verlet steps, from rest two seconds before `step`.
fn chain_end(step: i32, push_out: impl Fn(Vec3) -> Vec3) -> Vec3 {
    let start = sway((step - 120) as f32 / 60.0);
    let mut tails = [start + BONE, start + 2.0 * BONE].map(|tail| (tail, tail));
    for step in step - 119..=step {
        let (mut head, mut rotation) = (sway(step as f32 / 60.0), Quat::IDENTITY);
        for (now, before) in &mut tails {
            let on_bone = |tail: Vec3| head + (tail - head).normalize() * BONE.length();
            let next = *now + (*now - *before) * 0.7 + (rotation * BONE.normalize() + GRAVITY) / 60.0;
            (*before, *now) = (*now, on_bone(push_out(on_bone(next))));
            rotation *= Quat::from_rotation_arc(BONE.normalize(), rotation.inverse() * (*now - head).normalize());
            head = *now;
        }
    }
    tails[1].0
}

#[test]
fn a_chain_swings_and_collides_as_the_specification_says() {
    let (center, end) = (vec3(0.9, -0.9, 0.0), vec3(0.9, -0.9, 2.0));
    let out_of = |nearest: Vec3, tail: Vec3| nearest + (tail - nearest).clamp_length_min(0.35);
    let cases: [(_, &dyn Fn(Vec3) -> Vec3); 4] = [
        (None, &|tail| tail),
        (Some(ColliderShape::Capsule { from: center, to: center, radius: 0.3, inside: false }), &|tail| {
            out_of(center, tail)
        }),
        (Some(ColliderShape::Capsule { from: center, to: end, radius: 0.3, inside: false }), &|tail| {
            out_of(center.with_z(tail.z.max(0.0)), tail)
        }),
        (Some(ColliderShape::Plane { point: Vec3::Z * 0.1, normal: Vec3::NEG_Z }), &|tail| {
            tail.with_z(tail.z.min(0.05))
        }),
    ];
    let mut studio = Studio::new();
    let free = chain_end(183, |tail| tail);
    assert!(free.distance(sway(3.05) + 2.0 * BONE) > 0.1);
    for (collider, push_out) in cases {
        studio.show([chain(collider)]);
        let (got, wanted) = (speck(&mut studio, 3.05, History::Still), chain_end(183, push_out));
        assert!(got.distance(wanted) < 5e-3, "{collider:?}: {got} is not {wanted}");
        assert!(collider.is_none() || wanted.distance(free) > 0.03);
    }
}

#[test]
fn springs_do_not_depend_on_the_frame_rate_or_on_earlier_frames() {
    let mut studio = Studio::of([chain(None)]);
    let still = speck(&mut studio, 4.0, History::Still);
    let mut played = |frames: u32| {
        (1..=frames).fold(Vec3::NAN, |_, frame| {
            speck(&mut studio, 4.0 * f64::from(frame) / f64::from(frames), History::Since(0.0))
        })
    };
    let ends = [played(1), played(7), played(48)];
    assert_eq!(ends, [ends[0]; 3]);
    assert_eq!(speck(&mut studio, 4.0, History::Still), still);

    let mut at_rest = inkhull::scene::Scene::of(chain(None));
    at_rest.instances[0].clip = None;
    studio.set_scene(&at_rest).unwrap();
    assert!(speck(&mut studio, 4.0, History::Still).distance(2.0 * BONE) < 1e-3);
}

/// The end of the chain of each instance, from where that instance stands.
fn chain_ends(studio: &mut Studio, step: u32, places: &[Vec3]) -> Vec<Vec3> {
    let frame = Frame { time: f64::from(step) / 60.0, history: History::Live, ..frame(&STYLE) };
    let positions = studio.posed_mesh(&frame).unwrap().positions;
    positions.chunks(positions.len() / places.len()).zip(places).map(|(own, place)| own[0] - place).collect()
}

static STYLE: std::sync::LazyLock<inkhull::Style> = std::sync::LazyLock::new(flat);

/// One instance of a chain that hangs from a node, which its clip carries along x at `speed` for a second.
fn carried_chain(studio: &mut Studio, speed: f32) -> (InstanceId, InstanceState) {
    let mut model = chain(None);
    let track = &mut model.clips[0].tracks[0];
    (track.times, track.values) = (vec![0.0, 1.0], vec![0.0, 0.0, 0.0, speed, 0.0, 0.0]);
    model.clips[0].duration = 1.0;
    // Any move is a teleport to a model that has no size.
    model.vertices[3].position = Vec3::X;
    studio.show([model]);
    (
        studio.scene_instances()[0],
        InstanceState { clip: studio.clip(studio.models()[0], 0), ..InstanceState::default() },
    )
}

#[test]
fn springs_feel_movement_through_the_world_as_they_feel_a_clips() {
    let mut studio = Studio::new();
    carried_chain(&mut studio, 0.0);
    let standing = chain_ends(&mut studio, 0, &[Vec3::ZERO])[0];

    // The clip loops on the way, and jumps back to its start.
    carried_chain(&mut studio, 6.0);
    let by_clip: Vec<_> = (50..75)
        .map(|step| chain_ends(&mut studio, step, &[Vec3::X * 0.1 * ((step - 1) % 60 + 1) as f32])[0])
        .collect();
    let trailing = by_clip[0];
    assert!(trailing.x < standing.x - 0.3, "{trailing}");
    assert!(by_clip.iter().all(|end| end.distance(trailing) < 2e-3), "{by_clip:?}");

    let (instance, mut state) = carried_chain(&mut studio, 0.0);
    for step in 0..140 {
        state.translation += Vec3::X * 0.1;
        // A far jump, and one that only the caller knows to be no move.
        state.translation.z += [(125, 50.0), (130, 0.1)].iter().find(|jump| jump.0 == step).map_or(0.0, |jump| jump.1);
        if step == 130 {
            studio.teleport(instance).unwrap();
        }
        studio.set_instance(instance, &state).unwrap();
        if step < 120 {
            studio.advance(&Frame { time: f64::from(step) / 60.0, history: History::Live, ..frame(&STYLE) }).unwrap();
        } else {
            let end = chain_ends(&mut studio, step, &[state.translation])[0];
            assert!(end.distance(trailing) < 5e-3, "at step {step}, {end} is not {trailing}");
        }
    }
}

#[test]
fn a_sequence_under_a_new_scene_is_that_of_a_fresh_renderer() {
    let mut scene = inkhull::Scene::of(chain(None));
    let mut studio = Studio::new();
    studio.set_scene(&scene).unwrap();
    speck(&mut studio, 1.0, History::Since(0.0));
    scene.instances[0].time_offset = 0.7;
    studio.set_scene(&scene).unwrap();
    let changed = speck(&mut studio, 1.0, History::Since(0.0));
    studio.set_scene(&Default::default()).unwrap();
    studio.set_scene(&scene).unwrap();
    assert_eq!(changed, speck(&mut studio, 1.0, History::Since(0.0)));
}

#[test]
fn others_coming_and_going_leave_an_instances_springs_alone() {
    let mut studio = Studio::new();
    let mut played = |crowded: bool| {
        studio.show([chain(None)]);
        let (model, mut others) = (studio.models()[0], Vec::new());
        let state = InstanceState { clip: studio.clip(model, 0), time_offset: 0.4, ..InstanceState::default() };
        let step = |step: u32| {
            match step % 10 {
                _ if !crowded => {}
                1 | 2 => others.extend((0..40).map(|_| studio.add_instance(model, &state).unwrap())),
                4 => studio.set_instance(others[0], &InstanceState { translation: Vec3::X, ..state }).unwrap(),
                7 => others.drain(..).for_each(|other| studio.remove_instance(other).unwrap()),
                _ => {}
            }
            chain_ends(&mut studio, 55 + step, &[Vec3::ZERO])[0]
        };
        (0..20).map(step).collect::<Vec<_>>()
    };
    assert_eq!(played(true), played(false));
}
