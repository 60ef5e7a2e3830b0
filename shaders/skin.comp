#version 460
// Skins every vertex of one model's stretches in a batch into the shared vertex buffer.
#define WRITES_SHARED_VERTICES
#include "lib/lists.glsl"
#include "lib/shared_vertices.glsl"
#include "lib/sliders.glsl"

layout(push_constant) uniform SkinConstants {
    Sliders sliders;
    Lists lists;
    uint first_stretch;
    uint stretch_count;
    uint group_count;
    uint capacity; // of the shared vertex buffer
} push;

#include "lib/skinning.glsl"

// A thread keeps its vertex for several instances, which saves most of the reading.
HOST const uint SKIN_THREADS = 128u, SKIN_INSTANCES = 8u;
layout(local_size_x = SKIN_THREADS) in;

readonly buffer Stretches { Stretch stretches[]; };

Stretch stretch_of(uint group) {
    uint low = push.first_stretch;
    BINARY_SEARCH(low, push.stretch_count, stretches[middle].first_group <= group)
    return stretches[low];
}

void main() {
    if (group_index() >= push.group_count) return;
    Stretch stretch = stretch_of(group_index());
    DrawRange range = draw_ranges[stretch.range];
    range.flags = stretch.flags;
    uint group = group_index() - stretch.first_group, groups_per_instance = div_ceil(range.vertex_count, SKIN_THREADS);
    uint index = group % groups_per_instance * SKIN_THREADS + gl_LocalInvocationIndex;
    if (index >= range.vertex_count) return;

    Vertex vertex = vertices[range.first_vertex + index];
    uint first = group / groups_per_instance * SKIN_INSTANCES;
    uint end = min(first + SKIN_INSTANCES, instances_in(stretch, list_length(push.lists, range.level)));
    for (uint instance = first; instance < end; instance++) {
        uint pose = listed_row(push.lists, range.level, stretch.first_listed + instance) * rig.pose_words;
        Skinned skinned = skin(range, vertex, pose);
        uint at = stretch.first_output + instance * range.vertex_count + index, normal = pack_normal(skinned.normal);
        if (has(range, DRAWS_BODY)) shared_vertices[BODY_STREAM * push.capacity + at] = uvec4(floatBitsToUint(skinned.body), normal);
        if (has(range, DRAWS_HULL)) shared_vertices[HULL_STREAM * push.capacity + at] = uvec4(floatBitsToUint(skinned.hull), normal);
        if (has(range, READS_SURFACE)) {
            shared_vertices[SURFACE_STREAM * push.capacity + at] = uvec4(floatBitsToUint(vertex.uv), range.first_vertex + index, 0u);
        }
    }
}
