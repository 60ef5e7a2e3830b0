#version 460
// Lists those instances of a wave that the nearer waves do not hide, each at its level of detail.
#define WRITES_LISTS
#include "lib/bins.glsl"
#include "lib/instance_bounds.glsl"
#include "lib/lod.glsl"

HOST const uint CULL_THREADS = 64u;
layout(local_size_x = CULL_THREADS) in;

layout(push_constant) uniform CullConstants {
    Lists lists;
    LineWidth line;
    uint first_rank; // of the wave, among the sorted instances
    uint end_rank;
    uint occluders;  // whether the depth pyramid holds any
} push;

shared uint counts[LEVELS];

void main() {
    uint thread = gl_LocalInvocationIndex, rank = push.first_rank + thread_index(), row, level = NONE, place;
    if (thread < LEVELS) counts[thread] = 0u;
    barrier();
    if (rank < min(push.end_rank, bins[BIN_THREADS - 1u].end)) {
        row = binned[rank];
        Instance instance = instances[row];
        Footprint footprint = footprint_of(instance, push.line);
        if (is_in_view(footprint) && (push.occluders == 0u || !is_hidden(footprint))) level = level_of_detail(instance);
    }
    if (level != NONE) place = atomicAdd(counts[level], 1u);
    barrier();
    if (thread < LEVELS && counts[thread] > 0u) counts[thread] = atomicAdd(list_counts[push.lists.first_count + thread], counts[thread]);
    barrier();
    if (level != NONE) listed_rows[level * push.lists.capacity + counts[level] + place] = row;
}
