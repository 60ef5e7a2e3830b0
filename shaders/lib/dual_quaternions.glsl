// Dual-quaternion skinning (Kavan et al., "Geometric skinning with approximate dual quaternion blending", 2008).
//
// The blend is the same about any origin, so this takes the vertex as the origin of bind space, and its linearly
// skinned place as that of the world. A joint's translation is then the small step from that place to where its
// whole matrix takes the vertex. So scale needs no pivot, and no large number is ever multiplied.
#include "lib/geometry.glsl"
#include "lib/poses.glsl"

vec3 exact_rotate(vec4 q, vec3 v) {
    precise vec3 turned = fma(vec3(2.0), exact_cross(q.xyz, fma(q.www, v, exact_cross(q.xyz, v))), v);
    return turned;
}

float exact_dot(vec4 a, vec4 b) {
    precise float last = a.w * b.w;
    return exact_dot(a.xyz, b.xyz, last);
}

// `linear` is the weighted sum of the joints' matrices.
mat3x4 blend_dual_quaternions(Vertex vertex, uint pose, mat3x4 linear) {
    vec4 first = joint_rotations[rotation_index(pose, influence_of(vertex, 0u).joint)];
    precise vec4 real = vec4(0.0), dual = vec4(0.0);
    precise mat3 stretch = mat3(0.0);
    precise float variance = 0.0;
    for (uint i = 0u; i < influence_count(vertex); i++) {
        Influence influence = influence_of(vertex, i);
        vec4 q = joint_rotations[rotation_index(pose, influence.joint)];
        // No rotation leads to a joint that is flat, or from a joint to its mirror image.
        if (q.w == 0.0 || (q.w < 0.0) != (first.w < 0.0)) return linear;
        mat3x4 rows = joint_matrix(pose, influence.joint);
        precise mat3x4 difference = rows - linear;
        vec3 step = transform_point(difference, vertex.position);
        // The shorter way round.
        vec4 share = vec4(exact_dot(q, first) < 0.0 ? -influence.weight : influence.weight);
        real = fma(share, q, real);
        dual = fma(share, vec4(fma(q.www, step, exact_cross(step, q.xyz)), -exact_dot(step, q.xyz, 0.0)), dual);
        variance = fma(influence.weight, exact_dot(step, step, 0.0), variance);
        for (int axis = 0; axis < 3; axis++) {
            vec3 column = vec3(rows[0][axis], rows[1][axis], rows[2][axis]);
            stretch[axis] = fma(vec3(influence.weight), exact_rotate(vec4(-q.xyz, q.w), column), stretch[axis]);
        }
    }
    precise float inverse_length = inversesqrt(exact_dot(real, real));
    real *= inverse_length;
    precise vec3 bulge = (real.w * dual.xyz - dual.w * real.xyz + exact_cross(real.xyz, dual.xyz)) * inverse_length;
    // Culling relies on the bulge being within the steps' standard deviation. That of two joints always is, and
    // more of them pass it only when they are turned so far apart that their blend means little.
    float squared = exact_dot(bulge, bulge, 0.0);
    if (squared > variance) bulge *= sqrt(variance / squared);

    mat3 turned = mat3(exact_rotate(real, stretch[0]), exact_rotate(real, stretch[1]), exact_rotate(real, stretch[2]));
    precise mat3x4 blend = mat3x4(transpose(turned));
    for (int row = 0; row < 3; row++) {
        blend[row].w = linear[row].w + exact_dot(linear[row].xyz - blend[row].xyz, vertex.position, bulge[row]);
    }
    return blend;
}

// The most that a meshlet's points bulge: their joints take them no farther from where any one matrix does.
float greatest_bulge(Meshlet meshlet, uint pose, float morph_reach) {
    mat3x4 first = joint_matrix(pose, joint_boxes[meshlet.first_box].joint);
    float greatest = 0.0;
    for (uint i = 1u; i < meshlet.box_count; i++) {
        JointBox box = joint_boxes[meshlet.first_box + i];
        mat3x4 difference = joint_matrix(pose, box.joint) - first;
        vec3 reach = (box.half_size + morph_reach) * mat3(abs(difference[0].xyz), abs(difference[1].xyz), abs(difference[2].xyz));
        greatest = max(greatest, length(abs(transform_point(difference, box.center)) + reach));
    }
    return greatest;
}
