// Small helpers that every shader may use.

const uint NONE = 0xFFFFFFFFu;

// `Commands::dispatch` folds a long dispatch into two axes.
#define group_index() (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x)

// Affine transforms are stored as three rows, each a column of a mat3x4.
//
// The cull pass must find the very positions that are drawn later, so all that leads to them is
// `precise`: the compiler may not reorder it, and fuses only where `fma` says so.
float exact_dot(vec3 a, vec3 b, float start) {
    precise float sum = fma(a.x, b.x, fma(a.y, b.y, fma(a.z, b.z, start)));
    return sum;
}

vec3 transform_point(mat3x4 rows, vec3 p) {
    return vec3(exact_dot(rows[0].xyz, p, rows[0].w), exact_dot(rows[1].xyz, p, rows[1].w),
                exact_dot(rows[2].xyz, p, rows[2].w));
}

vec3 transform_vector(mat3x4 rows, vec3 v) {
    return vec3(exact_dot(rows[0].xyz, v, 0.0), exact_dot(rows[1].xyz, v, 0.0), exact_dot(rows[2].xyz, v, 0.0));
}

// Like `normalize`, but zero stays zero.
vec3 unit(vec3 v) {
    precise vec3 scaled = v * inversesqrt(max(exact_dot(v, v, 0.0), 1e-36));
    return scaled;
}

// Octahedral encoding (Meyer et al., "On floating-point normal vectors", 2010).
uint pack_normal(vec3 n) {
    vec2 p = n.xy / max(abs(n.x) + abs(n.y) + abs(n.z), 1e-20);
    vec2 signs = mix(vec2(-1.0), vec2(1.0), greaterThanEqual(p, vec2(0.0)));
    return packSnorm2x16(n.z < 0.0 ? (1.0 - abs(p.yx)) * signs : p);
}

vec3 unpack_normal(uint bits) {
    vec2 p = unpackSnorm2x16(bits);
    float z = 1.0 - abs(p.x) - abs(p.y);
    float fold = max(-z, 0.0);
    return normalize(vec3(p + mix(vec2(fold), vec2(-fold), greaterThanEqual(p, vec2(0.0))), z));
}

// An instance's block of the pose buffer, in 16-byte words. `pose.comp` writes it.
const uint POSE_BOUNDS = 0u; // a sphere around all its vertices
const uint POSE_ANCHOR = 1u; // the centre of its rest bounds, and its scale
const uint POSE_MORPHS = 2u; // where its active morphs start, and how many there are
const uint POSE_JOINTS = 3u; // three rows for each joint; then a word for each active morph
