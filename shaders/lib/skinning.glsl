// From a stored vertex to its final positions, on the body and on the hull. Every pipeline and the shadows
// use these functions, which is why they all agree.
#include "lib/dual_quaternions.glsl"
#include "lib/geometry.glsl"
#include "lib/instances.glsl"
#include "lib/material_morphs.glsl"
#include "lib/poses.glsl"
#include "lib/view.glsl"

// Adds the instance's active morphs. Each has a table with a pair of words for every 32 vertices: a bit
// for each that it moves, and where their deltas start.
void morph(inout Vertex vertex, uint pose) {
    if (!MORPHS || vertex.morph_index == NONE) return;
    uint count = pose_bits(pose + POSE_STATE).x, bit = 1u << (vertex.morph_index & 31u);
    precise vec4 hull = vec4(vertex.outline_normal, float((vertex.morph_index & STARTS_HIDDEN) == 0u)); // with its size
    for (uint i = 0u; i < count; i++) {
        uvec4 active_morph = pose_bits(active_morphs(pose) + i); // weight, table, first block, block count
        uint block = ((vertex.morph_index & ~STARTS_HIDDEN) >> 5) - active_morph.z;
        if (block >= active_morph.w) continue;
        uint moved = tables[active_morph.y + 2u * block];
        if ((moved & bit) == 0u) continue;
        uint at = tables[active_morph.y + 2u * block + 1u] + 8u * bitCount(moved & (bit - 1u));
        vec3 weight = vec3(uintBitsToFloat(active_morph.x));
        precise vec3 position = fma(weight, uintBitsToFloat(uvec3(tables[at], tables[at + 1u], tables[at + 2u])), vertex.position);
        precise vec3 normal = fma(weight, uintBitsToFloat(uvec3(tables[at + 3u], tables[at + 4u], tables[at + 5u])), vertex.normal);
        vertex.position = position;
        vertex.normal = normal;
        hull = fma(weight.x * vec4(2.0, 2.0, 2.0, 1.0), vec4(unpackSnorm2x16(tables[at + 6u]), unpackSnorm2x16(tables[at + 7u])), hull);
    }
    // A part that is hidden by shrinking it to nearly nothing must not stay as a dot of ink.
    precise float share = float(vertex.line & 0xFFFFu) * clamp(fma(hull.w, 8.0, -0.2), 0.0, 1.0);
    vertex.line = (vertex.line & 0xFFFF0000u) | uint(share);
    vertex.outline_normal = hull.xyz;
}

void add_joint(inout mat3x4 sum, uint pose, uint joint, float weight) {
    mat3x4 rows = joint_matrix(pose, joint);
    precise mat3x4 added = mat3x4(fma(vec4(weight), rows[0], sum[0]), fma(vec4(weight), rows[1], sum[1]), fma(vec4(weight), rows[2], sum[2]));
    sum = added;
}

// An instance can hide a part that others show. And a mirror turns triangles inside out, so a model that
// can come to be mirrored has them in both windings, of which each instance shows one.
bool is_switched_off(DrawRange range, Vertex vertex, uint pose, mat3x4 world_from_bind) {
    uint handedness = vertex.round_normal >> 30;
    bool mirrored = exact_dot(exact_cross(world_from_bind[1].xyz, world_from_bind[2].xyz), world_from_bind[0].xyz, 0.0) < 0.0;
    return !shows_part(pose_bits(pose + POSE_STATE).z, range.part) || (handedness != 0u && mirrored != (handedness == 2u));
}

// The blend of a vertex's joints. Loads are what skinning waits for, and weights come largest first.
mat3x4 blend_joints(DrawRange range, Vertex vertex, uint pose) {
    mat3x4 sum = mat3x4(0.0);
    add_joint(sum, pose, vertex.joints.x & 0xFFFFu, vertex.weights.x);
    if (vertex.weights.y > 0.0) add_joint(sum, pose, vertex.joints.x >> 16, vertex.weights.y);
    if (vertex.weights.z > 0.0) add_joint(sum, pose, vertex.joints.y & 0xFFFFu, vertex.weights.z);
    if (vertex.weights.w > 0.0) add_joint(sum, pose, vertex.joints.y >> 16, vertex.weights.w);
    if (MANY_WEIGHTS && has_many_weights(vertex)) {
        for (uint i = 2u; i < influence_count(vertex); i++) {
            Influence influence = influence_of(vertex, i);
            add_joint(sum, pose, influence.joint, influence.weight);
        }
    }
    if (DUAL_QUATERNIONS && vertex.weights.y > 0.0) sum = blend_dual_quaternions(vertex, pose, sum);
    if ((SWITCHED && is_switched_off(range, vertex, pose, sum)) || (ITEM_MORPHS && morphs_hide(range.part, pose))) {
        // It shrinks to a point, and so covers nothing.
        vec3 point = pose_word(pose + POSE_ANCHOR).xyz;
        sum = mat3x4(0.0, 0.0, 0.0, point.x, 0.0, 0.0, 0.0, point.y, 0.0, 0.0, 0.0, point.z);
    }
    return sum;
}

// By the cofactor matrix, which is right under uneven scale; its sign is turned under a mirror.
vec3 transform_normal(mat3x4 rows, vec3 normal) {
    vec3 x = exact_cross(rows[1].xyz, rows[2].xyz);
    vec3 y = exact_cross(rows[2].xyz, rows[0].xyz);
    vec3 z = exact_cross(rows[0].xyz, rows[1].xyz);
    vec3 turned = unit(vec3(exact_dot(x, normal, 0.0), exact_dot(y, normal, 0.0), exact_dot(z, normal, 0.0)));
    return exact_dot(x, rows[0].xyz, 0.0) < 0.0 ? -turned : turned;
}

float hull_thickness(DrawRange range) {
    return has(range, HULL_BY_SLIDER) ? push.sliders.thickness : 1.0;
}

vec3 hull_position(DrawRange range, Vertex vertex, uint pose, mat3x4 world_from_bind, vec3 position) {
    if (EDGE_MORPHS && has(range, HULL_AS_AUTHORED)) {
        precise float in_model = range.line.in_model * edge_share(range.part, pose);
        // A hull of no width would still ink the surface's back, so it shrinks to a point.
        if (in_model == 0.0) return pose_word(pose + POSE_ANCHOR).xyz;
        range.line.in_model = in_model;
    }
    vec3 normal = has(range, HULL_BY_SHADING_NORMAL) ? vertex.normal : vertex.outline_normal;
    precise vec3 direction = transform_normal(world_from_bind, has(range, HULL_INSIDE_OUT) ? -normal : normal);
    if (has(range, HULL_OF_SHEET) && dot(normal, normal) < 4.0 * INNER_LENGTH * INNER_LENGTH) {
        precise vec3 ray = ORTHOGRAPHIC ? view.forward : position - view.eye;
        direction *= sign(exact_dot(direction, ray, 0.0));
    }
    vec3 clip = transform_point(view.clip_from_world, position);
    if (has(range, HULL_ACROSS_SCREEN)) {
        // The way that the normal points on the screen.
        vec3 along = transform_vector(view.clip_from_world, direction);
        precise vec2 across = unit(vec3(ORTHOGRAPHIC ? along.xy : fma(along.xy, vec2(clip.z), -(clip.xy * along.z)), 0.0)).xy;
        direction = fma(view.right, vec3(across.x), view.down * across.y);
    }
    float scale = pose_word(pose + POSE_ANCHOR).w, distance = max(clip.z, view.near);
    precise float pixel = pixel_at(clip.z);
    vec2 line = unpackUnorm2x16(vertex.line);
    precise float width = line.x * fma(line.y, -unpackUnorm4x8(range.flags)[HULL_TAPER_SHIFT / 8u], 1.0) * hull_thickness(range) * min(range.line.in_model * scale, range.line.in_pixels * pixel);
    // A part that is hidden by scaling it to nearly nothing must not stay as a dot of ink.
    precise vec3 reach = abs(world_from_bind[0].xyz) + abs(world_from_bind[1].xyz) + abs(world_from_bind[2].xyz);
    width = min(width, range.bind_size * (reach.x + reach.y + reach.z));
    precise vec3 widened = fma(direction, vec3(width), position);
    if (has(range, HULL_AS_AUTHORED)) return widened;

    // Away from the eye, which changes only the depth. A hull that has moved only across the screen, or
    // hardly at all, would otherwise fight with its own surface.
    precise float away = fma(range.hull_depth_offset, scale, has(range, HULL_ACROSS_SCREEN) ? max(width, pixel) : 0.25 * pixel);
    // Layers of hair or cloth lie closer than a wide line, whose hulls would break through and blacken them.
    if (has(range, HULL_OF_OPEN_SHELL)) away = fma(width, 2.0, away);
    // Its front faces are drawn too, and must stay behind a surface that is seen on a slant.
    if (has(range, HULL_OF_SHEET)) away = fma(width, 8.0, away);
    precise vec3 pushed = ORTHOGRAPHIC ? fma(view.forward, vec3(away), widened) : fma(widened - view.eye, vec3(away / distance), widened);
    return pushed;
}

vec3 round_normal(Vertex vertex) {
    return vec3((uvec3(vertex.round_normal) >> uvec3(0, 10, 20)) & 1023u) / 511.0 - 1.0;
}

struct Skinned {
    vec3 body;
    vec3 hull; // only if the range DRAWS_HULL
    vec3 normal;
};

Skinned skin(DrawRange range, Vertex vertex, uint pose) {
    morph(vertex, pose);
    mat3x4 world_from_bind = blend_joints(range, vertex, pose);
    vec3 position = transform_point(world_from_bind, vertex.position);
    vec3 normal = has(range, SHOW_OUTLINE_NORMAL) ? vertex.outline_normal : vertex.normal;
    if (range.round_normals > 0.0) normal = mix(normal, round_normal(vertex), range.round_normals);
    vec3 hull = has(range, DRAWS_HULL) ? hull_position(range, vertex, pose, world_from_bind, position) : position;
    return Skinned(position, hull, transform_normal(world_from_bind, normal));
}
