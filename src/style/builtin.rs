//! The numbers of the built-in styles.

use super::settings::*;
use glam::{Vec3, vec3};

pub(super) const NAMES: [&str; 6] = ["default", "xps", "genshin", "anime", "gamestudio", "substance"];

/// The settings of one of [`NAMES`], as changes to `xps`.
pub(super) fn settings(name: &str) -> Settings {
    let mut s = xps();
    match name {
        "default" => {
            s.shading.own_looks = true;
            (s.shadow.dark, s.shadow.light) = (vec3(0.42, 0.34, 0.56), vec3(0.92, 0.84, 0.92));
            (s.bands.threshold1, s.bands.threshold2, s.bands.hardness) = (0.12, 0.42, 0.005);
            (s.bands.midtone, s.bands.smooth_edges) = (0.7, true);
            s.specular = Specular { power: 200.0, intensity: 0.1, stepped: true };
            s.rim = Rim { power: 2.0, strength: 0.2, crisp: true, one_sided: true };
            (s.light3.direction, s.light3.follow_camera) = (vec3(1.0, 0.4, -0.2), true);
            s.face = Face { clean: true, eye_light: 0.8, brows_through_hair: 0.55, eyes_through_hair: 0.25, ..s.face };
            (s.skin.own_shadow, s.skin.jaw_shadow, s.hair.highlight, s.fringe.shadow) = (true, true, 0.5, 0.012);
            (s.lines.strength, s.normals.maps, s.bloom.strength, s.grade.saturation) = (0.7, 1.0, 0.12, 1.06);
            (s.light1.direction, s.light1.follow_camera) = (vec3(-0.55, 0.5, 0.75), true);
            (s.outline.base, s.outline.max_percent, s.outline.depth_offset) = (0.008, 0.35, 0.01);
            (s.outline.color, s.outline.tint, s.outline.taper) = (vec3(0.08, 0.06, 0.14), 0.4, 0.7);
        }
        "genshin" => {
            (s.shadow.dark, s.shadow.light) = (vec3(0.30, 0.22, 0.35), vec3(0.90, 0.85, 0.80));
            (s.bands.threshold1, s.bands.threshold2, s.bands.hardness) = (0.35, 0.60, 0.01);
            s.specular = Specular { power: 60.0, intensity: 0.25, ..s.specular };
        }
        "anime" => {
            (s.shadow.dark, s.shadow.light) = (vec3(0.40, 0.28, 0.22), vec3(0.95, 0.88, 0.78));
            (s.bands.threshold1, s.bands.threshold2, s.bands.hardness) = (0.40, 0.65, 0.05);
            s.bands.softness = 0.4;
            s.specular = Specular { power: 20.0, intensity: 0.35, ..s.specular };
        }
        "gamestudio" => s.shading.model = ShadingModel::Ramp,
        "substance" => {
            s.shading.model = ShadingModel::Steps;
            s.contour.enabled = true;
            s.outline.thickness = 0.0;
        }
        _ => {}
    }
    s
}

fn xps() -> Settings {
    let light = |direction, intensity| Light {
        direction,
        color: Vec3::ONE,
        intensity,
        shadow_depth: 1.0,
        follow_camera: false,
    };
    Settings {
        shading: Shading { model: ShadingModel::Bands, own_looks: false },
        shadow: Shadow { brightness: 0.5, tint: 0.0, dark: vec3(0.35, 0.25, 0.20), light: vec3(0.95, 0.85, 0.75) },
        bands: Bands {
            softness: 0.0,
            threshold1: 0.38,
            threshold2: 0.62,
            hardness: 0.02,
            midtone: 0.5,
            smooth_edges: false,
        },
        specular: Specular { power: 28.0, intensity: 0.30, stepped: false },
        rim: Rim { power: 2.5, strength: 0.4, crisp: false, one_sided: false },
        light1: light(vec3(0.4, 0.5, 0.8), 1.0),
        light2: light(vec3(-0.8, 0.1, 0.5), 0.0),
        light3: light(vec3(0.0, 0.3, -1.0), 0.7),
        face: Face {
            clean: false,
            shadow_map: String::new(),
            eye_light: 0.0,
            brows_through_hair: 0.0,
            eyes_through_hair: 0.0,
        },
        skin: Skin { own_shadow: false, dark: vec3(0.82, 0.58, 0.62), light: vec3(1.0, 0.98, 0.96), jaw_shadow: false },
        hair: Hair { highlight: 0.0, height: 0.55, width: 0.08 },
        fringe: Fringe { shadow: 0.0 },
        matcap: Matcap { image: String::new(), strength: 1.0, blend: MatcapBlend::Add },
        ramp: Ramp { image: "three-tone".into(), filter: RampFilter::Nearest, range: RampRange::Full },
        steps: Steps { light_position: Vec3::splat(10.0) },
        contour: Contour { enabled: false, lit: 0.1, unlit: 0.4, curvature: false, curvature_map: String::new() },
        outline: Outline {
            thickness: 1.0,
            base: 0.018,
            units: OutlineUnits::Model,
            pixels: 2.0,
            max_percent: 0.5,
            taper: 0.0,
            color: Vec3::ZERO,
            tint: 0.0,
            darken: 0.35,
            depth_offset: 0.04,
            alpha_cutoff: 0.2,
            normals: OutlineNormals::Welded,
        },
        lines: Lines { strength: 0.0, width: 1.0, overlap: 0.004, crease: 85.0 },
        normals: Normals { round: 0.0, maps: 0.0 },
        emission: Emission { strength: 1.0 },
        bloom: Bloom { strength: 0.0, threshold: 0.85, radius: 2.0 },
        grade: Grade { exposure: 0.0, contrast: 1.0, saturation: 1.0, warmth: 0.0 },
        material: MaterialSwitches {
            unlit: false,
            hidden: false,
            role: MaterialRole::Auto,
            inner_lines: true,
            casts_shadow: true,
            receives_shadow: true,
        },
        skinning: Skinning { method: SkinningMethod::Linear },
        cast_shadows: CastShadows { enabled: false, resolution: 2048, cascades: 4, enclosures: false },
        ground: Ground { enabled: false, color: vec3(0.80, 0.80, 0.84) },
    }
}
