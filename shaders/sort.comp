#version 460
// Sorts those of a model's instances that are in the frustum by distance, roughly, with the nearest first.
#define FILLS_BINS
#include "lib/bins.glsl"
#include "lib/instance_bounds.glsl"

layout(push_constant) uniform SortConstants {
    LineWidth line;
    uint row_count;
    uint places; // 0 to count, and 1 to place
} push;

// Each bin is 5% farther than the one before, from 16 times the near plane's distance on.
uint bin_at(float depth) {
    if (ORTHOGRAPHIC) depth = exp2(-22.0) / max(1.0 - depth, exp2(-22.0));
    return uint(clamp(FROM_LIGHT ? (0.75 - depth) * 512.0 : 14.0 * (-log2(depth) - 4.0), 0.0, float(BIN_THREADS - 1u)));
}

void main() {
    begin_binning();
    uint row = thread_index(), bin = NONE, rank;
    if (row < push.row_count && instances[row].clip != NONE) {
        Footprint footprint = footprint_of(instances[row], push.line);
        if (is_in_view(footprint)) bin = bin_at(footprint.nearest);
    }
    if (bin != NONE) rank = count_in_bin(bin);
    claim_bins();
    if (bin != NONE && push.places != 0u) put_in_bin(bin, rank, row);
}
