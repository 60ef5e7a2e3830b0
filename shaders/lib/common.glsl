// Small helpers that every shader may use.
//
// The shaders' busiest loops test at their end, as lavapipe runs the body of any other loop once more, masked off.
// Only those do that leave no value behind or run equally often in all threads, as Mesa 22.3 gets the rest wrong.

HOST const uint NONE = 0xFFFFFFFFu;

// Every device takes this many workgroups along an axis. Longer dispatches are folded into two axes.
HOST const uint MAX_GROUPS = 65535u;
#define group_index() (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x)
#define thread_index() (group_index() * gl_WorkGroupSize.x + gl_LocalInvocationIndex)

uint div_ceil(uint dividend, uint divisor) {
    return (dividend + divisor - 1u) / divisor;
}

// Moves `low` on to the last of `count` elements for which `at_most` holds. That is an expression of `middle`,
// and holds for the elements up to some point.
#define BINARY_SEARCH(low, count, at_most) \
    for (uint left = count; left > 1u; left -= left / 2u) { \
        uint middle = low + left / 2u; \
        if (at_most) low = middle; \
    }

// The size of an indirect dispatch of at least this many workgroups.
uvec3 folded(uint groups) {
    uint rows = max(div_ceil(groups, MAX_GROUPS), 1u);
    return uvec3(div_ceil(groups, rows), rows, 1u);
}

// Affine transforms are stored as three rows, each a column of a mat3x4.
//
// Several shaders place the same vertex, and a difference in the last bit would open a crack. So all
// that leads to a position is `precise`: the compiler may not reorder it, and fuses only where `fma` says so.
float exact_dot(vec3 a, vec3 b, float start) {
    precise float sum = fma(a.x, b.x, fma(a.y, b.y, fma(a.z, b.z, start)));
    return sum;
}

vec3 exact_cross(vec3 a, vec3 b) {
    precise vec3 product = fma(a.yzx, b.zxy, -(a.zxy * b.yzx));
    return product;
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
