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
    "What a material is to the character." MaterialRole {
        Auto = "auto", "As its name, bones and place suggest.";
        Face = "face", "The skin of the head.";
        Eyes = "eyes", "Whites, irises and their highlights.";
        Brows = "brows", "Brows, lashes and eye lines.";
        Hair = "hair", "Hair.";
        Skin = "skin", "The skin of the body.";
        Cloth = "cloth", "Anything else.";
    }
    "How a matcap meets the shaded colour." MatcapBlend {
        Add = "add", "It adds light.";
        Multiply = "multiply", "It darkens and tints.";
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
        stepped: bool = Flag, "Makes the shine a flat spot in the surface's colour, with a hard edge.";
    }
    Rim { rim: "The glow of light 3 along the silhouette (bands model)." } {
        power: f32 = number([0.1, 100.0], [0.5, 8.0]), "1.5 gives a wide rim, 6 a narrow one.";
        strength: f32 = number([0.0, 10.0], [0.0, 1.0]), "How bright the rim is; 0 turns it off.";
        crisp: bool = Flag, "Makes the rim a flat band with a hard edge.";
        one_sided: bool = Flag, "Keeps the rim to the side that light 3 points to, as far as its shadow depth says.";
    }
    Light {
        light1: "The key light.",
        light2: "The fill light (bands model).",
        light3: "The light that gives only rim and tint (bands model). Its direction aims a one-sided rim."
    } {
        direction: Vec3 = Direction, "Points toward the light; its length does not matter.";
        color: Vec3 = Color, "The light's colour.";
        intensity: f32 = number([0.0, 10.0], [0.0, 2.0]), "How bright the light is; 0 turns it off.";
        shadow_depth: f32 = SHARE,
            "1 shades by the angle to the light, 0 lights everything. Under 0.31 the xps style has no shadow band.";
        follow_camera: bool = Flag,
            "The direction turns with the camera: +X is right, +Y up and +Z toward the viewer.";
    }
    Face { face: "Materials whose role is face, eyes or brows." } {
        clean: bool = Flag, "Shades the head as one round shape under a level light: one edge, and no blotches.";
        shadow_map: String = Kind::Map,
            "For a clean face, a painted edge: the brighter a texel, the longer it stays lit as the light goes round to the character's left.";
        eye_light: f32 = SHARE, "How far the eyes stay lit in shadow.";
        brows_through_hair: f32 = SHARE, "How much brows and lashes show through the hair.";
        eyes_through_hair: f32 = SHARE, "How much the eyes show through the hair.";
    }
    Skin { skin: "The shadow on materials whose role is face or skin." } {
        own_shadow: bool = Flag, "Gives skin these two colours in place of shadow.dark and shadow.light (bands model).";
        dark: Vec3 = Color, "The shadow's colour on skin at brightness 0.";
        light: Vec3 = Color, "The shadow's colour on skin at brightness 1.";
        jaw_shadow: bool = Flag, "Puts the neck in the shadow of the jaw.";
    }
    Hair { hair: "The ring of light on materials whose role is hair." } {
        highlight: f32 = SHARE, "How bright the ring is; 0 turns it off.";
        height: f32 = number([-1.0, 1.0], [0.0, 1.0]), "Where it lies, from the middle of the head (0) to its top (1).";
        width: f32 = number([0.0, 1.0], [0.0, 0.3]), "How broad it is.";
    }
    Fringe { fringe: "The shadow of the hair on the face." } {
        shadow: f32 = number([0.0, 0.1], [0.0, 0.03]), "How long it is, in the units of outline.base; 0 turns it off.";
    }
    Matcap { matcap: "A picture of a lit sphere, looked up by the normal." } {
        image: String = Kind::Map, "The sphere. It takes the place of an MToon material's own.";
        strength: f32 = SHARE, "How much of it shows.";
        blend: MatcapBlend = MatcapBlend::KIND, "Adds it to the shaded colour, or multiplies that by it.";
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
        taper: f32 = SHARE, "How much of its width the line loses on the thinnest parts, such as hair tips and fingers.";
        color: Vec3 = Color, "The line's colour.";
        tint: f32 = SHARE, "Blends the line from its colour toward the darkened colour of the surface.";
        darken: f32 = SHARE, "What the surface's colour is multiplied by for a tinted line.";
        depth_offset: f32 = number([0.0, 0.2], [0.0, 0.2]),
            "Pushes the line away from the eye, in the units of base, to clear it from noses and eyelids.";
        alpha_cutoff: f32 = SHARE, "Masked and blended materials get no line where their alpha is under this.";
        normals: OutlineNormals = OutlineNormals::KIND,
            "Welded normals keep the line closed at hard edges and seams; shading normals let it split there.";
    }
    Lines { lines: "Fine lines inside the figure, in the outline's colour. They fade with distance." } {
        strength: f32 = SHARE, "How dark the lines are; 0 turns them off.";
        width: f32 = number([0.0, 8.0], [1.0, 4.0]), "In pixels, in a picture 1080 high. A line is at least one pixel wide.";
        overlap: f32 = number([0.0, 1.0], [0.0, 0.03]),
            "A surface that lies this far in front of another gets a line, in the units of outline.base.";
        crease: f32 = number([10.0, 180.0], [30.0, 180.0]), "An edge that bends by this many degrees gets a line.";
    }
    Normals { normals: "The shading normals." } {
        round: f32 = SHARE, "Bends the normals toward a sphere's, for simpler shadows on hair or leaves.";
        maps: f32 = number([0.0, 10.0], [0.0, 2.0]), "Multiplies the bumps of the materials' normal maps; 0 turns them off.";
    }
    Emission { emission: "Light that materials give off." } {
        strength: f32 = number([0.0, 100.0], [0.0, 4.0]), "Multiplies the materials' own emission.";
    }
    Bloom { bloom: "The glow around bright surfaces." } {
        strength: f32 = number([0.0, 4.0], [0.0, 1.0]), "How strong the glow is; 0 turns it off.";
        threshold: f32 = SHARE, "How bright a surface has to be before it glows.";
        radius: f32 = number([0.5, 10.0], [0.5, 5.0]), "How far the glow spreads, in percent of the picture's height.";
    }
    Grade { grade: "Colour grading, of the models but not of the background." } {
        exposure: f32 = number([-4.0, 4.0], [-1.0, 1.0]), "Brightens or darkens, in stops.";
        contrast: f32 = number([0.0, 4.0], [0.5, 1.5]), "Multiplies the distance from middle grey.";
        saturation: f32 = number([0.0, 4.0], [0.0, 2.0]), "Multiplies the distance from grey; 0 gives black and white.";
        warmth: f32 = number([-1.0, 1.0], [-1.0, 1.0]), "Moves the colours toward orange, or below 0 toward blue.";
    }
    MaterialSwitches { material: "Switches that are most useful in an override." } {
        unlit: bool = Flag, "Shows the surface's colour with no lighting.";
        hidden: bool = Flag, "Leaves the surface out.";
        role: MaterialRole = MaterialRole::KIND, "What the material is to the character, in place of what inkhull has worked out.";
        inner_lines: bool = Flag, "Lets its creases, and its edges over other surfaces, have inner lines.";
        casts_shadow: bool = Flag, "Lets it cast a shadow.";
        receives_shadow: bool = Flag, "Lets cast shadows fall on it.";
    }
    Skinning { skinning: "How the surface follows the skeleton." } {
        method: SkinningMethod = SkinningMethod::KIND,
            "Linear is what most models are made for. Dual quaternions keep a twisted or bent limb from thinning.";
    }
    CastShadows { cast_shadows: "Hard shadows from light 1, which fall into the shadow band." } {
        enabled: bool = Flag, "Lets models cast shadows; under the steps model, from its own light.";
        resolution: u32 = Count([256, 8192]), "The side of a shadow map, in texels; at most 4096 where there are several.";
        cascades: u32 = Count([1, 4]), "The most shadow maps that share the view, from near to far.";
        enclosures: bool = Flag, "Lets a sky dome or a room cast its shadow on all that stands inside it.";
    }
    Ground { ground: "A floor under the models, which receives cast shadows." } {
        enabled: bool = Flag, "Draws the floor.";
        color: Vec3 = Color, "The floor's colour.";
    }
}
