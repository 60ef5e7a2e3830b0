#version 460
// Tells each draw how many instances it has, now that the lists are known.
#include "lib/common.glsl"
#include "lib/lists.glsl"
#include "lib/shared_vertices.glsl"
#include "lib/tally.glsl"
#include "lib/variant.glsl"

HOST const uint DRAW_COUNTS_THREADS = 64u;
layout(local_size_x = DRAW_COUNTS_THREADS) in;

layout(push_constant) uniform DrawCountsConstants {
    uint command_count;
} push;

// A VkDrawIndexedIndirectCommand, and what its count follows from.
HOST struct DrawCommand {
    uint index_count;
    uint instance_count;
    uint first_index;
    int vertex_offset;
    uint first_instance;
    uint list;             // in `list_counts`
    uint vertices_skinned; // for it alone, in each instance
    Stretch stretch;
};
buffer DrawCommands { DrawCommand draw_commands[]; };

void main() {
    if (thread_index() >= push.command_count) return;
    DrawCommand command = draw_commands[thread_index()];
    uint count = instances_in(command.stretch, list_counts[command.list]);
    draw_commands[thread_index()].instance_count = count;
    if (!FROM_LIGHT) count_work(count * (command.index_count / 3u), count * command.vertices_skinned);
}
