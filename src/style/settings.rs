//! The table of settings. A row here gives a typed field, a key for files and `--set`, a range, a widget,
//! a tooltip, a comment and a row of the manual.

use super::{
    Kind::{self, Color, Count, Direction, Flag, Point},
    Setting, Value,
    declare::{choices, settings},
    value::FieldType,
};
use glam::Vec3;
use std::sync::LazyLock;

const SHARE: Kind = number([0.0, 1.0], [0.0, 1.0]);

const fn number(allowed: [f32; 2], slider: [f32; 2]) -> Kind {
    Kind::Number { allowed, slider }
}

choices! {
    "How light becomes colour." ShadingModel {
        Bands = "bands", "Shadow, midtone and light, with shine and rim.";
        Ramp = "ramp", "A lookup in a one-row picture.";
        Steps = "steps", "Four fixed steps under a point light.";
    }
    "How a ramp is read between its texels." RampFilter {
        Nearest = "nearest", "Hard steps.";
        Linear = "linear", "Blended.";
    }
    "Which angles a ramp covers." RampRange {
        Full = "full", "N.L from 0 to 1.";
        Half = "half", "N.L / 2 + 0.5.";
    }
    "What the outline's width is measured in." OutlineUnits {
        Model = "model", "A share of the model's size.";
        Pixels = "pixels", "Pixels on screen.";
    }
    "The direction in which the hull moves." OutlineNormals {
        Welded = "welded", "One direction wherever vertices coincide.";
        Shading = "shading", "The shading normal.";
    }
    "How a vertex follows several joints." SkinningMethod {
        Linear = "linear", "The mean of their matrices, as glTF defines it.";
        DualQuaternion = "dual-quaternion", "The mean of their screw motions, which keeps a limb's volume.";
    }
}

settings! {
    Shading { shading: "How light becomes colour." } {
        model: ShadingModel = ShadingModel::KIND,
            "Three bands with shine and rim, a lookup in a ramp, or four steps under a point light.";
        own_looks: bool = Flag, "MToon and unlit materials keep their own look in place of the bands.";
    }
    Shadow { shadow: "The colour of the shadow band (bands model)." } {
        brightness: f32 = SHARE, "Blends the shadow's colour from dark to light.";
        tint: f32 = SHARE, "Blends the shadow's colour toward the colour of light 3.";
        dark: Vec3 = Color, "The shadow's colour at brightness 0.";
        light: Vec3 = Color, "The shadow's colour at brightness 1.";
    }
    Bands { bands: "Where the bands lie and how they meet (bands model)." } {
        softness: f32 = SHARE, "0 gives hard bands; 1 gives soft light that wraps around the model.";
        threshold1: f32 = number([0.0, 1.0], [0.2, 0.5]),
            "Where shadow turns to midtone. Higher gives more shadow (the XPS guide's prose has this backwards).";
        threshold2: f32 = number([0.0, 1.0], [0.5, 0.8]),
            "Where midtone turns to light. Higher gives less light (the XPS guide's prose has this backwards).";
        hardness: f32 = number([0.0001, 1.0], [0.001, 0.1]),
            "Half the width of a band's edge at softness 0. Lower is sharper.";
        midtone: f32 = SHARE, "How bright the middle band is, from shadow (0) to full light (1).";
        smooth_edges: bool = Flag, "Smooths band edges over one pixel, so that they have no jagged steps.";
    }
    Specular { specular: "The shine of light 1 in the lit band (bands model)." } {
        power: f32 = number([0.1, 2000.0], [1.0, 200.0]), "20 gives a broad shine, 120 a small spot.";
        intensity: f32 = number([0.0, 10.0], [0.0, 1.0]), "How bright the shine is; 0 turns it off.";
    }
    Rim { rim: "The glow of light 3 along the silhouette (bands model)." } {
        power: f32 = number([0.1, 100.0], [0.5, 8.0]), "1.5 gives a wide rim, 6 a narrow one.";
        strength: f32 = number([0.0, 10.0], [0.0, 1.0]), "How bright the rim is; 0 turns it off.";
    }
    Light {
        light1: "The key light.",
        light2: "The fill light (bands model).",
        light3: "The light that gives only rim and tint (bands model)."
    } {
        direction: Vec3 = Direction, "Points toward the light; its length does not matter.";
        color: Vec3 = Color, "The light's colour.";
        intensity: f32 = number([0.0, 10.0], [0.0, 2.0]), "How bright the light is; 0 turns it off.";
        shadow_depth: f32 = SHARE,
            "1 shades by the angle to the light, 0 lights everything. Under 0.31 the xps style has no shadow band.";
        follow_camera: bool = Flag,
            "The direction turns with the camera: +X is right, +Y up and +Z toward the viewer.";
    }
    Ramp { ramp: "The lookup of the ramp model." } {
        image: String = Kind::Ramp,
            "Dark end first. A picture gives its first row, or its first column if it is taller than wide.";
        filter: RampFilter = RampFilter::KIND, "Keeps the ramp's texels apart, or blends them.";
        range: RampRange = RampRange::KIND,
            "Full spreads the ramp over the lit side. Half looks up N.L / 2 + 0.5, for other engines' ramps.";
    }
    Steps { steps: "The point light of the steps model." } {
        light_position: Vec3 = Point,
            "Measured from the centre of each model, in units of half its largest extent.";
    }
    Contour { contour: "A black line inside the surface, where it turns away from the eye." } {
        enabled: bool = Flag, "Draws the contour, with any shading model.";
        lit: f32 = SHARE, "How thick the contour is on the lit side.";
        unlit: f32 = SHARE, "How thick the contour is on the unlit side.";
        curvature: bool = Flag, "Draws the contour on sharp convex edges, whatever the view.";
        curvature_map: String = Kind::Map,
            "Curvature in the red channel: 0.5 is flat, 1 a sharp edge. With none it is estimated from the mesh.";
    }
    Outline { outline: "The line around the model, drawn as an inverted hull." } {
        thickness: f32 = number([0.0, 20.0], [0.0, 2.0]), "Multiplies the line's width; 0 turns it off.";
        base: f32 = number([0.0, 0.5], [0.0, 0.05]),
            "The width in model units, for a model 1.8 units tall. It scales with the model's size.";
        units: OutlineUnits = OutlineUnits::KIND,
            "Model: the line thins with distance. Pixels: it keeps its width on screen.";
        pixels: f32 = number([0.0, 100.0], [0.0, 10.0]), "The width when the units are pixels.";
        max_percent: f32 = number([0.0, 100.0], [0.0, 2.0]),
            "The widest that a line in model units gets, in percent of the picture's height; 0 sets no limit.";
        color: Vec3 = Color, "The line's colour.";
        tint: f32 = SHARE, "Blends the line from its colour toward the darkened colour of the surface.";
        darken: f32 = SHARE, "What the surface's colour is multiplied by for a tinted line.";
        depth_offset: f32 = number([0.0, 0.2], [0.0, 0.2]),
            "Pushes the line away from the eye, in the units of base, to clear it from noses and eyelids.";
        alpha_cutoff: f32 = SHARE, "Masked and blended materials get no line where their alpha is under this.";
        normals: OutlineNormals = OutlineNormals::KIND,
            "Welded normals keep the line closed at hard edges and seams; shading normals let it split there.";
    }
    Normals { normals: "The shading normals." } {
        round: f32 = SHARE, "Bends the normals toward a sphere's, for clean shadows on a face.";
    }
    Emission { emission: "Light that materials give off." } {
        strength: f32 = number([0.0, 100.0], [0.0, 4.0]), "Multiplies the materials' own emission.";
    }
    MaterialSwitches { material: "Switches that are most useful in an override." } {
        unlit: bool = Flag, "Shows the surface's colour with no lighting.";
        hidden: bool = Flag, "Leaves the surface out.";
    }
    Skinning { skinning: "How the surface follows the skeleton." } {
        method: SkinningMethod = SkinningMethod::KIND,
            "Linear is what most models are made for. Dual quaternions keep a twisted or bent limb from thinning.";
    }
    CastShadows { cast_shadows: "Hard shadows from light 1, which fall into the shadow band." } {
        enabled: bool = Flag, "Lets models cast shadows; under the steps model, from its own light.";
        resolution: u32 = Count([256, 8192]), "The side of the shadow map, in texels.";
    }
    Ground { ground: "A floor under the models, which receives cast shadows." } {
        enabled: bool = Flag, "Draws the floor.";
        color: Vec3 = Color, "The floor's colour.";
    }
}
