// What a pipeline is specialized for: `Variant` in src/render/pipelines.rs, field by field.

layout(constant_id = 0) const uint SAMPLES = 1u;
layout(constant_id = 1) const bool FROM_LIGHT = false;     // the orthographic view of the shadow map
layout(constant_id = 2) const bool MORPHS = false;
layout(constant_id = 3) const uint PHASE = 0u;             // for shaders that run in two ways
layout(constant_id = 4) const bool SKIN_IN_VERTEX = false; // `--pipeline vertex`
layout(constant_id = 5) const uint SHADING = 0u;
layout(constant_id = 6) const uint ALPHA = 0u;
layout(constant_id = 7) const uint INK = 0u;
layout(constant_id = 8) const bool TEXTURED = false;
layout(constant_id = 9) const bool DETAILED = false;       // vertex colours, second UVs or curvature
layout(constant_id = 10) const bool EMISSIVE = false;
layout(constant_id = 11) const bool CONTOUR = false;
layout(constant_id = 12) const bool SHADOWED = false;
layout(constant_id = 13) const bool SMOOTH_EDGES = false;

const uint BANDS = 0u, RAMP = 1u, STEPS = 2u, MTOON = 3u, UNLIT = 4u;
const uint SHOW_NORMALS = 5u, SHOW_WEIGHTS = 6u, SHOW_CLUSTERS = 7u;

const uint OPAQUE = 0u;      // alpha is ignored
const uint MASKED = 1u;      // cut at the cutoff, with an edge as smooth as the samples allow
const uint CUT = 2u;         // cut at the cutoff by whole pixels
const uint SEE_THROUGH = 3u; // what is under the cutoff, blended
const uint NEARLY_SOLID = 4u; // what is not, blended

const uint FLAT_INK = 0u, TINTED_INK = 1u, LIT_INK = 2u;
