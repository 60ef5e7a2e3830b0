#version 460
// Lists those of a model's instances whose boxes reach into a view of one pixel.
#define WRITES_LISTS
#include "lib/instance_bounds.glsl"
#include "lib/lod.glsl"

HOST const uint PICK_LIST_THREADS = 64u;
layout(local_size_x = PICK_LIST_THREADS) in;

layout(push_constant) uniform PickListConstants {
    Lists lists;
    LineWidth line;
    uint row_count;
} push;

void main() {
    uint row = thread_index();
    if (row >= push.row_count || instances[row].clip == NONE || !is_in_view(footprint_of(instances[row], push.line))) return;
    uint level = level_of_detail(instances[row]);
    listed_rows[level * push.lists.capacity + atomicAdd(list_counts[push.lists.first_count + level], 1u)] = row;
}
