#version 460
// Counts survivors. Phase 0 sums within each block of masks; phase 1, one workgroup, sums the blocks.
#include "prelude.glsl"
#include "survivors.glsl"

layout(local_size_x = BLOCK_SIZE) in;

writeonly MASK_OFFSETS;
BLOCK_OFFSETS;

const uint ROW = 16u;
shared uint values[BLOCK_SIZE];
shared uint row_sums[BLOCK_SIZE / ROW];

// The sum of `value` over the threads before this one.
uint sum_before(uint value) {
    uint thread = gl_LocalInvocationIndex, sum = 0u;
    values[thread] = value;
    barrier();
    for (uint i = thread - thread % ROW; i < thread; i++) sum += values[i];
    if (thread % ROW == ROW - 1u) row_sums[thread / ROW] = sum + value;
    barrier();
    for (uint row = 0u; row < thread / ROW; row++) sum += row_sums[row];
    return sum;
}

void sum_masks(uint block, uint thread) {
    Run run = run_of(block);
    uint index = (block - run.first_group) * BLOCK_SIZE + thread;
    ivec4 counts = index < run.instance_count * run.cluster_count ? bitCount(mask_of(run, index)) : ivec4(0);
    uint count = uint(counts.x + counts.y + counts.z + counts.w);
    uint before = sum_before(count);
    mask_offsets[block * BLOCK_SIZE + thread] = before;
    if (thread == BLOCK_SIZE - 1u) block_offsets[block] = before + count;
}

// Turns each block's count into its offset, and puts the total after the last.
void sum_blocks(uint thread) {
    uint share = (push.group_count + BLOCK_SIZE - 1u) / BLOCK_SIZE;
    uint first = thread * share, end = min(first + share, push.group_count), count = 0u;
    for (uint block = first; block < end; block++) count += block_offsets[block];
    uint offset = sum_before(count);
    for (uint block = first; block < end; block++) {
        uint in_block = block_offsets[block];
        block_offsets[block] = offset;
        offset += in_block;
    }
    if (thread == BLOCK_SIZE - 1u) block_offsets[push.group_count] = offset;
}

void main() {
    if (PHASE == 1u) {
        sum_blocks(gl_LocalInvocationIndex);
    } else if (group_index() < push.group_count) {
        sum_masks(group_index(), gl_LocalInvocationIndex);
    }
}
