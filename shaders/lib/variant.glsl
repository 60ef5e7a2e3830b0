// What a pipeline is specialized for. A feature that is off here costs nothing.

#define Shading uint
HOST const Shading UNLIT = 0u, BANDS = 1u, RAMP = 2u, STEPS = 3u, MTOON = 4u, SHOW_NORMALS = 5u, SHOW_WEIGHTS = 6u, SHOW_MESHLETS = 7u, MMD = 8u;

// OPAQUE ignores alpha. MASKED cuts at the cutoff, with an edge as smooth as the samples allow, and CUT
// by whole pixels. SEE_THROUGH blends what is under the cutoff.
#define AlphaMode uint
HOST const AlphaMode OPAQUE = 0u, MASKED = 1u, CUT = 2u, SEE_THROUGH = 3u;

// The colour of a hull; a body has none.
#define Ink uint
HOST const Ink NO_INK = 0u, FLAT_INK = 1u, TINTED_INK = 2u, LIT_INK = 3u;

// What the light on a face goes by.
#define FaceShading uint
HOST const FaceShading BY_NORMALS = 0u, BY_HEAD = 1u, BY_MAP = 2u;

// The debug views that keep the look's shading and its hulls.
#define Probe uint
HOST const Probe UNPROBED = 0u, SHOW_NAN = 1u, SHOW_OVERDRAW = 2u, SHOW_OCCLUDED = 3u;

// The view
layout(constant_id = 0) const bool MSAA = false;
layout(constant_id = 1) const bool FROM_LIGHT = false; // the orthographic view of the shadow map
layout(constant_id = 53) const bool ORTHOGRAPHIC = false; // of the camera
layout(constant_id = 2) const bool SHADOWED = false;
layout(constant_id = 3) const bool SKIN_IN_VERTEX = false; // `--pipeline vertex`
layout(constant_id = 4) const bool FROZEN = false;         // only what another camera saw is drawn
layout(constant_id = 92) const bool ON_CPU = false;        // the device is a processor
layout(constant_id = 30) const bool DUAL_QUATERNIONS = false;
layout(constant_id = 32) const Probe PROBE = 0u;
layout(constant_id = 33) const bool READS_OUT_OF_BOUNDS = false; // `--inject out-of-bounds`
layout(constant_id = 60) const bool GUIDED = false; // see lib/guide.glsl
layout(constant_id = 61) const bool INNER_LINES = false;
layout(constant_id = 62) const bool FRINGE_SHADOW = false;
layout(constant_id = 91) const uint FACE_SHADOW = 0u; // 0 if all faces have one colour of shadow; else which, from 1
layout(constant_id = 63) const bool BLOOM = false;
layout(constant_id = 90) const bool GROUNDED = false;

// The model
layout(constant_id = 5) const bool MORPHS = false;
layout(constant_id = 6) const bool AVATAR = false;   // it has constraints or springs
layout(constant_id = 7) const bool SWITCHED = false; // instances differ in their items, or can be mirrored
layout(constant_id = 31) const bool MANY_WEIGHTS = false; // some vertex has more than four joints
layout(constant_id = 41) const bool EDGE_MORPHS = false;  // morphs change the width of some edge
layout(constant_id = 8) const bool ITEM_MORPHS = false;   // they switch some item

// The material
layout(constant_id = 9) const Shading SHADING = 0u;
layout(constant_id = 10) const AlphaMode ALPHA = 0u;
layout(constant_id = 11) const Ink INK = 0u;
layout(constant_id = 12) const bool TEXTURED = false;
layout(constant_id = 13) const bool DETAILED = false; // vertex colours, second UVs or curvature
layout(constant_id = 14) const bool EMISSIVE = false;
layout(constant_id = 15) const bool CONTOUR = false;
layout(constant_id = 16) const bool SMOOTH_EDGES = false;
layout(constant_id = 17) const bool LIGHT_MAPPED = false;
layout(constant_id = 40) const bool PAINTED = false; // morphs change its UVs or its colour
layout(constant_id = 42) const uint MORPHED = 0u; // a bit for each property that they change: see lib/material_morphs.glsl
layout(constant_id = 18) const bool LAYERED = false; // see-through surfaces are kept in lists
layout(constant_id = 64) const bool UNDER_HAIR = false; // it is drawn where it is hidden, to show through hair
layout(constant_id = 65) const bool GRADED = false;

// The lighting of a body
layout(constant_id = 66) const bool NORMAL_MAPPED = false;
layout(constant_id = 67) const FaceShading FACE_SHADING = 0u;
layout(constant_id = 73) const bool JAW_SHADOW = false;
layout(constant_id = 68) const bool HAIR_HIGHLIGHT = false;
layout(constant_id = 69) const bool MATCAPPED = false;
layout(constant_id = 70) const bool STEPPED_SHINE = false;
layout(constant_id = 71) const bool CRISP_RIM = false;
layout(constant_id = 72) const bool ONE_SIDED_RIM = false;
