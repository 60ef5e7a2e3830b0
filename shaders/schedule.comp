#version 460
// Sizes the dispatches of one model's raster jobs for the instances in a wave's lists: a workgroup a job.
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#include "lib/geometry.glsl"
#include "lib/jobs.glsl"
#include "lib/lists.glsl"

const uint THREADS = 64u;
layout(local_size_x = THREADS) in;

layout(push_constant) uniform ScheduleConstants {
    Lists lists;
    uint first_job;
    uint enough_groups; // with more than this many, each takes several instances, which spreads its start-up cost
} push;

shared uint meshlet_total;
shared uint group_counts[THREADS];

void main() {
    uint job = push.first_job + gl_WorkGroupID.x, thread = gl_LocalInvocationIndex;
    uint first = jobs[job].first_range, count = jobs[job].range_count;
    if (thread == 0u) meshlet_total = 0u;
    barrier();
    // Each thread takes a run of the ranges.
    uint share = div_ceil(count, THREADS), from = first + min(thread * share, count), to = min(from + share, first + count);
    for (uint range = from; range < to; range++) {
        atomicAdd(meshlet_total, draw_ranges[range].meshlet_count * list_length(push.lists, draw_ranges[range].level));
    }
    barrier();
    uint instances_per_group = clamp(meshlet_total / push.enough_groups, 1u, MAX_INSTANCES_PER_GROUP), own = 0u;
    for (uint range = from; range < to; range++) {
        first_groups[range] = own;
        own += draw_ranges[range].meshlet_count * div_ceil(list_length(push.lists, draw_ranges[range].level), instances_per_group);
    }
    group_counts[thread] = own;
    barrier();
    uint before = 0u;
    for (uint other = 0u; other < thread; other++) before += group_counts[other];
    for (uint range = from; range < to; range++) first_groups[range] += before;
    if (thread == THREADS - 1u) {
        jobs[job].groups = folded(before + own);
        jobs[job].group_count = before + own;
        jobs[job].instances_per_group = instances_per_group;
        queue_ends[job] = QueueEnd(uvec3(0u, 1u, 1u), 0ul);
    }
}
