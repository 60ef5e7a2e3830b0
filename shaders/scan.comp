#version 460
// Turns the bins' counts into their stretches of `binned`, and sizes a dispatch for each.
#include "lib/bins.glsl"
#include "lib/common.glsl"

layout(local_size_x = BIN_THREADS) in;

layout(push_constant) uniform ScanConstants {
    uint bin_count;
} push;

const uint ROW = 16u;
shared uint counts[BIN_THREADS];
shared uint row_sums[BIN_THREADS / ROW];

void main() {
    uint thread = gl_LocalInvocationIndex, total = 0u;
    for (uint first = 0u; first < push.bin_count; first += BIN_THREADS) {
        uint bin = first + thread, count = bin < push.bin_count ? bins[bin].end : 0u, before = 0u;
        counts[thread] = count;
        barrier();
        for (uint i = thread - thread % ROW; i < thread; i++) before += counts[i];
        if (thread % ROW == ROW - 1u) row_sums[thread / ROW] = before + count;
        barrier();
        for (uint row = 0u; row < BIN_THREADS / ROW; row++) {
            if (row == thread / ROW) before += total;
            total += row_sums[row];
        }
        if (bin < push.bin_count) bins[bin] = Bin(folded(div_ceil(count, ITEMS_PER_GROUP)), before, before);
    }
}
