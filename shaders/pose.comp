#version 460
// Poses one instance a workgroup: samples its clip, walks the hierarchy a level at a time, and writes
// its joint matrices and active morphs. To step the springs, it stops after the walk.
#include "common.glsl"
#include "variant.glsl"
#include "rotation.glsl"
#include "rig.glsl"
#include "springs.glsl"

layout(local_size_x = 64) in;
const uint THREADS = gl_WorkGroupSize.x;
// Without constraints and springs, the shader is a fraction of the size.
const bool AVATAR = PHASE == 1u;

shared float weights[THREADS];
shared uint radius_bits;

vec4 element(Track track, uint index, uint width) {
    vec4 value = vec4(0.0);
    for (uint i = 0u; i < width; i++) value[i] = keys[track.first_value + index * width + i];
    return value;
}

// As `Track::sample` in src/model/animation.rs.
vec4 sample_track(uint index, float time, uint width, vec4 untracked) {
    Track track = tracks[troupe.first_track + index];
    if (track.key_count == 0u) return untracked;
    uint key = 0u;
    for (uint count = track.key_count; count > 1u; count -= count / 2u) {
        if (keys[track.first_time + key + count / 2u] <= time) key += count / 2u;
    }
    if (track.interpolation == STEP) return element(track, key, width);
    uint next = min(key + 1u, track.key_count - 1u);
    float start = keys[track.first_time + key], span = keys[track.first_time + next] - start;
    float t = span > 0.0 ? clamp((time - start) / span, 0.0, 1.0) : 0.0;
    if (track.interpolation == LINEAR) {
        vec4 from = element(track, key, width), to = element(track, next, width);
        return width == 4u ? slerp(unit_quaternion(from), unit_quaternion(to), t) : mix(from, to, t);
    }
    vec4 tangents = element(track, 3u * key + 2u, width) * (1.0 - t) - element(track, 3u * next, width) * t;
    return mix(element(track, 3u * key + 1u, width), element(track, 3u * next + 1u, width), t * t * (3.0 - 2.0 * t))
         + tangents * span * t * (1.0 - t);
}

// Until the walk reaches a node, its matrix holds its translation and scale.
Posed sample_node(uint node, float time) {
    Trs rest = nodes[node].rest, offset = offsets[node];
    vec3 translation = sample_track(3u * node, time, 3u, vec4(rest.translation, 0.0)).xyz + offset.translation;
    vec4 rotation = turn(unit_quaternion(sample_track(3u * node + 1u, time, 4u, rest.rotation)), offset.rotation);
    vec3 scale = sample_track(3u * node + 2u, time, 3u, vec4(rest.scale, 0.0)).xyz * offset.scale;
    return Posed(mat3x4(vec4(translation, 0.0), vec4(scale, 0.0), vec4(0.0)), rotation);
}

// VRMC_node_constraint 1.0.
vec4 constrained_rotation(Node node, vec3 translation, mat3x4 parent, Posed source) {
    vec4 rest = node.rest.rotation, source_rest = nodes[node.constraint_source].rest.rotation;
    vec4 target;
    if (node.constraint == COPY_ROTATION) {
        target = turn(rest, turn(conjugate(source_rest), source.rotation));
    } else if (node.constraint == COPY_ROLL) {
        vec4 own = turn(conjugate(rest), turn(turn(source.rotation, conjugate(source_rest)), rest));
        target = turn(rest, turn(conjugate(arc(node.constraint_axis, rotate(own, node.constraint_axis))), own));
    } else {
        vec3 to_source = untransform_vector(parent, origin_of(source.matrix) - transform_point(parent, translation));
        target = turn(arc(rotate(rest, node.constraint_axis), unit(to_source)), rest);
    }
    return slerp(rest, target, node.constraint_weight);
}

void place_node(uint index, Instance instance, uint posed) {
    Node node = nodes[index];
    Posed own = scratch[posed + index];
    vec3 translation = own.matrix[0].xyz, scale = own.matrix[1].xyz;
    mat3x4 parent = node.parent == NONE ? IDENTITY : scratch[posed + node.parent].matrix;
    if (AVATAR && node.constraint != UNCONSTRAINED) {
        own.rotation = constrained_rotation(node, translation, parent, scratch[posed + node.constraint_source]);
    }
    if (AVATAR && node.swing != NONE && troupe.springs != NO_SPRINGS) {
        Tail tail = tails[instance.first_tail + node.swing];
        if (troupe.springs != APPLY_SPRINGS) {
            mat3x4 animated = compose(parent, affine(translation, own.rotation, scale));
            tail = step_tail(swings[node.swing], tail, animated, instance.rotation, posed);
            tails[instance.first_tail + node.swing] = tail;
        }
        own.rotation = turn(own.rotation, tail.turn);
    }
    scratch[posed + index] = Posed(compose(parent, affine(translation, own.rotation, scale)), own.rotation);
}

// Lists the morphs whose weight is not 0, in order. Returns how far they can move a vertex.
float list_morphs(uint pose, float time, uint thread) {
    uint list = pose + POSE_JOINTS + 3u * troupe.joint_count, count = 0u;
    float reach = 0.0;
    for (uint first = 0u; MORPHS && first < troupe.morph_count; first += THREADS) {
        uint in_turn = min(troupe.morph_count - first, THREADS);
        Morph morph = morphs[first + min(thread, in_turn - 1u)];
        if (thread < in_turn && morph.fixed_weight == 0u) {
            morph.weight = sample_track(3u * troupe.node_count + first + thread, time, 1u, vec4(morph.weight)).x;
        }
        weights[thread] = morph.weight;
        barrier();
        for (uint i = 0u; i < in_turn; i++) {
            if (weights[i] == 0.0) continue;
            if (i == thread) poses[list + count] = uvec4(floatBitsToUint(morph.weight), morph.table, morph.first_block, morph.block_count);
            reach += abs(weights[i]) * morphs[first + i].reach;
            count++;
        }
        barrier();
    }
    if (thread == 0u) poses[pose + POSE_MORPHS] = uvec4(list, count, 0u, 0u);
    return reach;
}

void write_pose(Instance instance, uint posed, float time, uint thread) {
    float morph_reach = list_morphs(instance.pose, time, thread);
    mat3x4 world_from_model = affine(instance.translation, instance.rotation, vec3(instance.scale));
    vec3 center = transform_point(world_from_model, troupe.rest_center);
    float radius = 0.0;
    for (uint index = thread; index < troupe.joint_count; index += THREADS) {
        Joint joint = joints[index];
        mat3x4 rows = compose(world_from_model, compose(scratch[posed + joint.node].matrix, joint.node_from_bind));
        for (uint row = 0u; row < 3u; row++) poses[instance.pose + POSE_JOINTS + 3u * index + row] = floatBitsToUint(rows[row]);
        // A skinned vertex is a mean of points in its joints' spheres, so it is in any sphere around those.
        float stretch = length(vec3(length(rows[0].xyz), length(rows[1].xyz), length(rows[2].xyz)));
        radius = max(radius, distance(transform_point(rows, joint.bounds.xyz), center) + stretch * (joint.bounds.w + morph_reach));
    }
    atomicMax(radius_bits, floatBitsToUint(radius));
    barrier();
    if (thread == 0u) {
        poses[instance.pose + POSE_BOUNDS] = uvec4(floatBitsToUint(center), radius_bits);
        poses[instance.pose + POSE_ANCHOR] = floatBitsToUint(vec4(center, instance.scale));
    }
}

void main() {
    if (group_index() >= troupe.instance_count) return;
    uint thread = gl_LocalInvocationIndex;
    Instance instance = instances[troupe.first_instance + group_index()];
    uint posed = group_index() * troupe.node_count;
    float time = troupe.time + instance.time_offset;
    if (time >= troupe.duration) time -= troupe.duration;

    if (thread == 0u) radius_bits = 0u;
    for (uint node = thread; node < troupe.node_count; node += THREADS) scratch[posed + node] = sample_node(node, time);
    uint first = 0u;
    for (uint level = 0u; level < troupe.level_count; level++) {
        groupMemoryBarrier();
        barrier();
        uint end = level_ends[level];
        for (uint node = first + thread; node < end; node += THREADS) place_node(node, instance, posed);
        first = end;
    }
    groupMemoryBarrier();
    barrier();
    if (troupe.springs <= APPLY_SPRINGS) write_pose(instance, posed, time, thread);
}
