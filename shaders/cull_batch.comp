#version 460
// Writes the indirect commands for one batch of survivors: the skinning dispatch, then a draw for each run.
#include "prelude.glsl"
#include "survivors.glsl"

layout(local_size_x = 64) in;

readonly BLOCK_OFFSETS;
writeonly COMMANDS;

// How many of this batch's survivors come before the block.
uint before(uint block) {
    return min(max(block_offsets[block], push.first_survivor) - push.first_survivor, push.capacity / 3u);
}

void write(uint command, uvec3 words) {
    for (uint i = 0u; i < 5u; i++) commands[5u * command + i] = i < 3u ? words[i] : 0u;
}

void main() {
    uint run = group_index() * gl_WorkGroupSize.x + gl_LocalInvocationIndex;
    if (run >= push.run_count) return;
    if (run == 0u) write(0u, uvec3((before(push.group_count) + SURVIVORS_PER_GROUP - 1u) / SURVIVORS_PER_GROUP, 1u, 1u));
    uint first = before(runs[push.first_run + run].first_group);
    uint end = before(run + 1u < push.run_count ? runs[push.first_run + run + 1u].first_group : push.group_count);
    write(1u + run, uvec3(3u * (end - first), 1u, 3u * first));
}
