// Quaternions, and affine transforms as three rows.
#include "lib/common.glsl"

const vec4 NO_ROTATION = vec4(0.0, 0.0, 0.0, 1.0);
const mat3x4 IDENTITY = mat3x4(1.0);

vec4 unit_quaternion(vec4 q) {
    return dot(q, q) > 1e-30 ? normalize(q) : NO_ROTATION;
}

vec4 conjugate(vec4 q) {
    return vec4(-q.xyz, q.w);
}

// `second` after `first`.
vec4 quat_mul(vec4 second, vec4 first) {
    return vec4(second.w * first.xyz + first.w * second.xyz + cross(second.xyz, first.xyz),
                second.w * first.w - dot(second.xyz, first.xyz));
}

vec3 rotate(vec4 q, vec3 v) {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

vec4 slerp(vec4 from, vec4 to, float t) {
    float cosine = dot(from, to);
    if (cosine < 0.0) to = -to;
    // Nearly equal rotations, as most pairs of keys are, need no trigonometry.
    if (abs(cosine) > 0.9995) return normalize(mix(from, to, t));
    float angle = acos(abs(cosine));
    return normalize(sin((1.0 - t) * angle) * from + sin(t * angle) * to);
}

// The shortest rotation between two unit vectors.
vec4 arc(vec3 from, vec3 to) {
    float w = 1.0 + dot(from, to);
    vec3 any_axis = abs(from.x) > abs(from.z) ? vec3(-from.y, from.x, 0.0) : vec3(0.0, -from.z, from.y);
    return unit_quaternion(w < 1e-6 ? vec4(any_axis, 0.0) : vec4(cross(from, to), w));
}

mat3x4 affine(vec3 translation, vec4 q, vec3 scale) {
    return transpose(mat4x3(rotate(q, vec3(scale.x, 0.0, 0.0)), rotate(q, vec3(0.0, scale.y, 0.0)),
                            rotate(q, vec3(0.0, 0.0, scale.z)), translation));
}

// `outer` after `inner`.
mat3x4 compose(mat3x4 outer, mat3x4 inner) {
    return mat4(inner) * outer;
}

vec3 origin_of(mat3x4 rows) {
    return vec3(rows[0].w, rows[1].w, rows[2].w);
}

// The vector that `rows` takes to `v`; zero if `rows` flattens space.
vec3 untransform_vector(mat3x4 rows, vec3 v) {
    mat3 linear = transpose(mat3(rows));
    return abs(determinant(linear)) > 1e-30 ? inverse(linear) * v : vec3(0.0);
}

// The rotation that is left of a transform without its stretch, or 0 if it flattens space. A mirror is taken
// through the origin, and makes w negative.
vec4 rotation_in(mat3x4 rows) {
    mat3 m = transpose(mat3(rows));
    m /= max(length(m[0]) + length(m[1]) + length(m[2]), 1e-18);
    float handedness = sign(determinant(m));
    if (!(abs(determinant(m)) > 1e-9)) return vec4(0.0);
    m *= handedness;
    // The polar decomposition, by Newton's method with scaling (Higham, 1986). Without uneven scale, one step does it.
    for (int i = 0; i < 8; i++) {
        m *= pow(determinant(m), -1.0 / 3.0);
        mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])), change = cofactors - m;
        m += 0.5 * change;
        if (dot(change[0], change[0]) + dot(change[1], change[1]) + dot(change[2], change[2]) < 1e-6) break;
    }
    // Each of these is a multiple of the quaternion, and the largest is the most exact.
    vec3 spin = vec3(m[1].z - m[2].y, m[2].x - m[0].z, m[0].y - m[1].x);
    float trace = m[0].x + m[1].y + m[2].z;
    mat3 outer = m + transpose(m) + mat3(1.0 - trace);
    vec4 q = vec4(spin, 1.0 + trace);
    for (int axis = 0; axis < 3; axis++) {
        vec4 other = vec4(outer[axis], spin[axis]);
        if (dot(other, other) > dot(q, q)) q = other;
    }
    q = normalize(q.w < 0.0 ? -q : q);
    return handedness * vec4(q.xyz, max(q.w, 1e-12));
}
