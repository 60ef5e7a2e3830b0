//! A renderer under validation, and simple things to draw with it.

use crate::builder::Shape;
use glam::{Vec2, Vec3, Vec4};
use inkhull::{
    gpu::{self, Gpu, Log, Validation},
    import::{self, Slices},
    model::{Head, Image, Material, Model, Part, Role},
    render::{Frame, Options, Pipeline, Pixels, Renderer},
    scene::{Camera, Instance, Scene},
    style::Style,
};
use std::{
    f32::consts::TAU,
    ops::{Deref, DerefMut},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

pub const SIDE: u32 = 128;
pub const BACKGROUND: [u8; 4] = [0, 255, 0, 255];
pub const BLACK: [u8; 4] = [0, 0, 0, 255];
/// The hull as its sources describe it, with no limit on its width and not pushed back.
pub const LITERAL_HULL: &str = "outline.max_percent=0 outline.depth_offset=0";
/// Sees a ball of radius 1 with room around it.
pub const FRONT: Camera = Camera { eye: Vec3::new(0.0, 0.0, 6.0), target: Vec3::ZERO, fov: 28.0 };

/// Fails the test if the layer has said anything.
pub struct Studio {
    renderer: Option<Renderer>,
    log: Log,
    is_passed_on: bool,
}

/// The device and the pipelines of an earlier test. Compiling those anew would take most of the tests' time.
static SPARE: Mutex<Option<Spare>> = Mutex::new(None);
/// With more pipelines than this, the device is closed, and the layer can look for leaks.
const MOST_PIPELINES: usize = 400;

struct Spare(Renderer, Log);

#[allow(unsafe_code, reason = "each test has a thread of its own")]
// SAFETY: only the thread whose turn it is touches a device, and all that it holds of one is gone before its turn ends.
unsafe impl Send for Spare {}

impl Studio {
    pub fn new() -> Self {
        take_turn();
        let spare = SPARE.lock().unwrap().take();
        let renewed = |Spare(renderer, log)| Self { renderer: Some(renderer), log, is_passed_on: true };
        let mut studio = spare.map_or_else(Self::alone, renewed);
        studio.is_passed_on = true;
        studio
    }

    /// With a device of its own, for a test of memory, of compiling, or of teardown.
    pub fn alone() -> Self {
        let validation = Validation::default();
        Self { log: validation.log.clone(), renderer: Some(renderer_under(validation)), is_passed_on: false }
    }

    /// With one instance of each model at the origin, playing its first clip.
    pub fn of(models: impl IntoIterator<Item = Model>) -> Self {
        let mut studio = Self::new();
        studio.show(models);
        studio
    }

    pub fn show(&mut self, models: impl IntoIterator<Item = Model>) {
        let models: Vec<_> = models.into_iter().map(Arc::new).collect();
        let instance = |model: usize| Instance {
            model,
            clip: (!models[model].clips.is_empty()).then_some(0),
            ..Instance::default()
        };
        let instances = (0..models.len()).map(instance).collect();
        self.set_scene(&Scene { models, instances }).unwrap();
    }

    pub fn shoot(&mut self, style: &Style) -> Pixels {
        self.render(&frame(style)).unwrap()
    }
}

/// Layer 1.3.239 can crash when one thread opens or closes a device while another draws. So each test's thread takes
/// its turn, and keeps it until it ends.
fn take_turn() {
    static LAYER: Mutex<()> = Mutex::new(());
    thread_local!(static TURN: MutexGuard<'static, ()> = LAYER.lock().unwrap_or_else(PoisonError::into_inner));
    TURN.with(|_| ());
}

pub fn renderer_under(validation: Validation) -> Renderer {
    take_turn();
    Renderer::new(
        &Gpu::new(&gpu::Options { device: None, validation: Some(validation), ..Default::default() }).unwrap(),
    )
    .unwrap()
}

impl Deref for Studio {
    type Target = Renderer;

    fn deref(&self) -> &Renderer {
        self.renderer.as_ref().unwrap()
    }
}

impl DerefMut for Studio {
    fn deref_mut(&mut self) -> &mut Renderer {
        self.renderer.as_mut().unwrap()
    }
}

impl Drop for Studio {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return;
        }
        let kept =
            self.renderer.take().filter(|renderer| self.is_passed_on && renderer.pipeline_count() < MOST_PIPELINES);
        let renewed = kept.map(|renderer| renderer.renewed().unwrap());
        assert!(self.log.messages().is_empty(), "{:#?}", self.log.messages());
        if let Some(renderer) = renewed {
            SPARE.lock().unwrap().get_or_insert(Spare(renderer, self.log.clone()));
        }
    }
}

/// From the front, on green, with one sample a pixel.
pub fn frame(style: &Style) -> Frame<'_> {
    let options = Options { size: [SIDE; 2], msaa: 1, background: Some([0, 255, 0]), ..Options::default() };
    Frame { options, ..Frame::new(style, FRONT) }
}

pub fn in_pipeline(renderer: &mut Renderer, frame: &Frame, pipeline: Pipeline) -> Pixels {
    renderer.render(&Frame { options: Options { pipeline, ..frame.options }, ..*frame }).unwrap()
}

pub const PIPELINES: [Pipeline; 2] = [Pipeline::Compute, Pipeline::Culled];

/// `case`, with each of the two pipelines that share no rasteriser.
pub fn in_each_pipeline<T: Copy>(case: T) -> [(T, Pipeline); 2] {
    PIPELINES.map(|pipeline| (case, pipeline))
}

/// A built-in style, and assignments with spaces between them.
pub fn style(name: &str, assignments: &str) -> Style {
    let mut style = Style::load(name).unwrap();
    assignments.split_whitespace().for_each(|assignment| style.set(assignment).unwrap());
    style
}

/// Shows surfaces in their own colours, with no outline.
pub fn flat() -> Style {
    style("xps", "material.unlit=true outline.thickness=0")
}

pub fn colored(color: impl Into<Vec4>) -> Material {
    Material { base_color: color.into(), ..Material::default() }
}

pub fn image(width: u32, texels: &[[u8; 4]]) -> Image {
    Image { name: "test".into(), width, height: texels.len() as u32 / width, rgba: Arc::new(texels.concat()) }
}

/// Its textures span -1 to 1 in x and y, the right way up.
pub fn textured(shape: &Shape, material: Material, images: &[Image]) -> Model {
    let uvs: Vec<_> = shape.positions.iter().map(|&[x, y, _]| [0.5 + x / 2.0, 0.5 - y / 2.0]).collect();
    let Shape { positions, normals, triangles } = shape;
    import::from_slices(
        "test",
        Slices { positions, normals, triangles, uvs: &uvs, material, images, ..Slices::default() },
    )
    .unwrap()
}

pub fn model(shape: &Shape, material: Material) -> Model {
    textured(shape, material, &[])
}

/// From -1 to 1 in x and y, at this z, facing +Z.
pub fn card(z: f32) -> Shape {
    Shape::grid(2, 2, |x, y| (Vec3::new(2.0 * x - 1.0, 2.0 * y - 1.0, z), Vec3::Z))
}

pub fn scaled(mut shape: Shape, by: f32) -> Shape {
    shape.positions.iter_mut().flatten().for_each(|number| *number *= by);
    shape
}

/// One model of several rigid, untextured ones.
pub fn joined(models: impl IntoIterator<Item = Model>) -> Model {
    let join = |mut all: Model, model: Model| {
        let (vertex, triangle, material) = (all.vertices.len() as u32, all.triangles.len() as u32, all.materials.len());
        all.parts.extend(model.parts.into_iter().map(|part| Part {
            vertices: part.vertices.start + vertex..part.vertices.end + vertex,
            triangles: part.triangles.start + triangle..part.triangles.end + triangle,
            material: part.material + material,
            ..part
        }));
        all.triangles.extend(model.triangles.iter().map(|corners| corners.map(|corner| corner + vertex)));
        all.vertices.extend(model.vertices);
        all.materials.extend(model.materials);
        all
    };
    models.into_iter().reduce(join).unwrap()
}

/// The pixel that `FRONT` sees `point` in.
pub fn seen_at(pixels: &Pixels, point: impl Into<Vec3>) -> [u8; 4] {
    let place = FRONT.project(point.into(), Vec2::splat(SIDE as f32)).unwrap();
    pixels.at(place.x as u32, place.y as u32)
}

pub fn count(pixels: &Pixels, color: [u8; 4]) -> usize {
    pixels.rgba.iter().filter(|&&pixel| pixel == color).count()
}

pub fn is_near(a: [u8; 4], b: [u8; 4]) -> bool {
    a.into_iter().zip(b).all(|(a, b)| a.abs_diff(b) <= 2)
}

#[track_caller]
pub fn assert_near(got: [u8; 4], wanted: [u8; 4]) {
    assert!(is_near(got, wanted), "{got:?} is not {wanted:?}");
}

/// How many pixels differ by more than 2/255.
pub fn differing(a: &Pixels, b: &Pixels) -> usize {
    a.rgba.iter().zip(&b.rgba).filter(|&(&a, &b)| !is_near(a, b)).count()
}

pub fn encode(linear: Vec3) -> Vec3 {
    linear
        .clamp(Vec3::ZERO, Vec3::ONE)
        .map(|x| if x <= 0.003_130_8 { 12.92 * x } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 })
}

/// An opaque pixel of this sRGB-encoded colour.
pub fn pixel(encoded: Vec3) -> [u8; 4] {
    (encoded.clamp(Vec3::ZERO, Vec3::ONE) * 255.0).round().extend(255.0).to_array().map(|x| x as u8)
}

/// A point on the ball of radius 1, which is its own normal.
pub struct OnBall {
    pub normal: Vec3,
    pub to_eye: Vec3,
}

/// Holds each pixel of a ball of radius 1 to within 2/255 of `formula`, which gives an sRGB-encoded
/// colour. Pixels where a small turn of the normal changes the colour, as on a band's edge, are left out.
#[track_caller]
pub fn assert_ball(pixels: &Pixels, formula: impl Fn(&OnBall) -> Vec3) {
    let (mut on_ball, mut held) = (0, 0);
    for (x, y) in (0..SIDE).flat_map(|y| (0..SIDE).map(move |x| (x, y))) {
        let across = (Vec2::new(x as f32, y as f32) + 0.5 - SIDE as f32 / 2.0) * FRONT.view_height() / SIDE as f32;
        let ray = Vec3::new(across.x, -across.y, -1.0).normalize();
        let nearest = FRONT.eye - ray * FRONT.eye.dot(ray);
        if nearest.length() < 0.99 {
            let normal = nearest - ray * (1.0 - nearest.length_squared()).sqrt();
            let at = |nudge: Vec3| pixel(formula(&OnBall { normal: (normal + nudge).normalize(), to_eye: -ray }));
            let wanted = at(Vec3::ZERO);
            on_ball += 1;
            if Vec3::AXES
                .into_iter()
                .all(|axis| is_near(at(axis * 0.004), wanted) && is_near(at(axis * -0.004), wanted))
            {
                assert!(is_near(pixels.at(x, y), wanted), "at {x}, {y}: {:?} is not {wanted:?}", pixels.at(x, y));
                held += 1;
            }
        }
    }
    assert!(held * 10 > on_ball * 8, "only {held} of {on_ball} pixels were away from edges");
}

/// A model with a speck far below it, which makes the figure large enough in the picture for fine detail.
pub fn close_up(parts: impl IntoIterator<Item = Model>) -> Model {
    let speck = model(&scaled(Shape::sphere(8), 0.01).moved(Vec3::Y * -7.0), Material::default());
    joined(parts.into_iter().chain([speck]))
}

/// A grey head of radius 0.8 with a nose and a white eye. Blue hair hangs down to y = 0.2, over a red brow at y = 0.35.
pub fn doll() -> Model {
    let part = |shape: Shape, role: Role, color: [f32; 4]| {
        model(&shape, Material { name: format!("{role:?} part"), role, ..colored(color) })
    };
    let ball = |radius, at| scaled(Shape::sphere(32), radius).moved(at);
    let hair = Shape::grid(32, 12, |x, y| {
        let ((sin, cos), (height, radius)) = ((TAU * x).sin_cos(), (0.225 + 1.34 * y).sin_cos());
        let outward = Vec3::new(radius * sin, height, radius * cos);
        (0.9 * outward, outward)
    });
    let parts = [
        part(ball(0.8, Vec3::ZERO).and(ball(0.15, Vec3::new(0.0, -0.2, 0.75))), Role::Face, [0.6, 0.6, 0.6, 1.0]),
        part(ball(0.12, Vec3::new(-0.35, 0.0, 0.68)), Role::Eyes, [1.0; 4]),
        part(ball(0.08, Vec3::new(0.3, 0.35, 0.64)), Role::Brows, [1.0, 0.0, 0.0, 1.0]),
        part(ball(0.08, Vec3::new(-0.3, 0.5, 0.52)), Role::Eyes, [1.0; 4]),
        part(hair, Role::Hair, [0.0, 0.0, 0.5, 1.0]),
    ];
    let head = Head { joint: 0, center: Vec3::ZERO, radius: 0.8, forward: Vec3::Z, up: Vec3::Y };
    Model { head: Some(head), ..close_up(parts) }
}
