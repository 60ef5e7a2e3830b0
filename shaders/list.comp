#version 460
// Lists every instance of one model, for the pipelines that cull none: a workgroup for each level of
// detail. The rows stay in order, or coplanar and blended surfaces would flicker.
#define WRITES_LISTS
#include "lib/lod.glsl"

const uint THREADS = 256u;
layout(local_size_x = THREADS) in;

layout(push_constant) uniform ListConstants {
    Lists lists;
    uint row_count;
} push;

shared uint wanted_bits[THREADS / 32u];

void main() {
    uint level = gl_WorkGroupID.x, thread = gl_LocalInvocationIndex, count = 0u;
    for (uint first = 0u; first < push.row_count; first += THREADS) {
        uint row = first + thread;
        if (thread < THREADS / 32u) wanted_bits[thread] = 0u;
        barrier();
        bool wanted = row < push.row_count && instances[row].clip != NONE && level_of_detail(instances[row]) == level;
        if (wanted) atomicOr(wanted_bits[thread / 32u], 1u << thread % 32u);
        barrier();
        for (uint word = 0u; word < THREADS / 32u; word++) {
            uint before = bitCount(wanted_bits[word] & ((1u << thread % 32u) - 1u));
            if (wanted && word == thread / 32u) listed_rows[level * push.lists.capacity + count + before] = row;
            count += bitCount(wanted_bits[word]);
        }
        barrier();
    }
    if (thread == 0u) list_counts[push.lists.first_count + level] = count;
}
