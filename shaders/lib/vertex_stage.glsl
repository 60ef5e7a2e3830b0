// The vertex stage of the toon and outline pipelines, which differ only in the stream that they read.
#define VARYING out
#include "lib/call.glsl"
#include "lib/corner.glsl"
#include "lib/probes.glsl"
#include "lib/rotation.glsl"
#include "lib/skinning.glsl"

invariant gl_Position;

// Somewhere near where a vertex belongs: with its heaviest joint, or failing that as it was bound.
vec3 stand_in_position(Vertex vertex, uint pose) {
    vec3 position = transform_point(joint_matrix(pose, influence_of(vertex, 0u).joint), vertex.position);
    Instance instance = instances[pose / rig.pose_words];
    return is_finite(position) ? position : instance.translation + instance.scale * rotate(instance.rotation, vertex.position);
}

void emit_vertex(uint stream) {
    DrawRange range = draw_ranges[push.stretch.range];
    vec3 position, normal;
    uint pose = listed_row(push.lists, range.level, push.stretch.first_listed + gl_InstanceIndex) * rig.pose_words;
    uvec3 surface = uvec3(0u);
    if (SKIN_IN_VERTEX) {
        if (stream == BODY_STREAM) range.flags &= ~DRAWS_HULL;
        uint index = range.first_vertex + gl_VertexIndex;
        Skinned skinned = skin(range, vertices[index], pose);
        position = skinned.hull;
        normal = skinned.normal;
        surface = uvec3(floatBitsToUint(vertices[index].uv), index);
    } else {
        uint index = push.stretch.first_output + gl_InstanceIndex * range.vertex_count + gl_VertexIndex;
        uvec4 word = shared_vertices[stream * push.capacity + index];
        position = uintBitsToFloat(word.xyz);
        normal = unpack_normal(word.w);
        if (SURFACE_IS_READ) surface = shared_vertices[SURFACE_STREAM * push.capacity + index].xyz;
    }

    if (PROBE == SHOW_NAN) {
        v_nan_position = float(!is_finite(position));
        if (!is_finite(position)) position = stand_in_position(vertices[surface.z], pose);
    }
    gl_Position = clip_position(position);
    Varyings corner = corner_varyings(position, normal, uintBitsToFloat(surface.xy), surface.z, pose);
    v_normal = corner.normal;
    v_uvs = corner.uvs;
    v_color = corner.color;
    v_position = corner.position;
    v_to_light = corner.to_light;
    v_curvatures = corner.curvatures;
    v_pose = pose;
}
