#version 460
// Skins every vertex of a batch of runs into the shared vertex buffer.
#include "prelude.glsl"
#define WRITES_SKINNED
#include "skinning.glsl"

layout(local_size_x = 128) in;
// A thread keeps its vertex for this many instances, which saves most of the reading.
const uint INSTANCES_PER_GROUP = 8u;

void main() {
    if (group_index() >= push.group_count) return;
    Run run = run_of(group_index());
    uint group = group_index() - run.first_group;
    uint groups_per_instance = (run.vertex_count + gl_WorkGroupSize.x - 1u) / gl_WorkGroupSize.x;
    uint index = group % groups_per_instance * gl_WorkGroupSize.x + gl_LocalInvocationIndex;
    if (index >= run.vertex_count) return;

    Vertex vertex = vertices[run.first_vertex + index];
    uint first = group / groups_per_instance * INSTANCES_PER_GROUP;
    for (uint instance = first; instance < min(first + INSTANCES_PER_GROUP, run.instance_count); instance++) {
        Skinned result = skin(run, vertex, run.first_vertex + index, instance_poses[run.first_instance + instance]);
        store(run, run.first_output + instance * run.vertex_count + index, result);
    }
}
