#version 460
// Sorts what is to be shaded by material, so that each can have a dispatch with its own shader and textures.
// An item is one triangle in one pixel: the pixel above the samples that it has won, or a layer's index.
#define FILLS_BINS
#include "lib/visibility.glsl"
#include "lib/bins.glsl"
#include "lib/numbering.glsl"

layout(push_constant) uniform BinConstants {
    uint numbered_count;
    uint tile_count; // the workgroups after these take layers
    uint places;     // 0 to count, and 1 to place
} push;

// A workgroup takes a square of pixels, so that neighbouring items have the same triangles.
HOST const uint BIN_TILE = 16u;

uint bin_of(uint64_t id) {
    return find_number(uint(id >> TRIANGLE_BITS), 0u, push.numbered_count).bin;
}

void main() {
    begin_binning();
    uvec4 own_bins = uvec4(NONE), items, ranks;
    uint thread = gl_LocalInvocationIndex, across = div_ceil(view.size.x, BIN_TILE);
    if (group_index() < push.tile_count) {
        ivec2 pixel = ivec2(uvec2(group_index() % across, group_index() / across) * BIN_TILE + uvec2(thread % BIN_TILE, thread / BIN_TILE));
        pixel.y += view.rows.x;
        uint64_t values[4] = {0ul, 0ul, 0ul, 0ul};
        if (pixel.x < view.size.x && pixel.y < view.rows.y) {
            for (int index = 0; index < SAMPLES; index++) values[index] = visibility[pixel_index(pixel) * SAMPLES + index];
        }
        for (int index = 0; index < SAMPLES; index++) {
            uint won = 0u;
            for (int other = 0; other < SAMPLES; other++) {
                if (values[other] != 0ul && id_in(values[other]) == id_in(values[index])) won |= 1u << other;
            }
            items[index] = pixel_index(pixel) << 4 | won;
            if (findLSB(won) == index) own_bins[index] = bin_of(id_in(values[index]));
        }
    } else if (LAYERED) {
        items[0] = (group_index() - push.tile_count) * BIN_THREADS + thread;
        if (items[0] < min(layer_count, layers.length())) own_bins[0] = bin_of(packUint2x32(layers[items[0]].id));
    }

    for (int index = 0; index < SAMPLES; index++) {
        if (own_bins[index] != NONE) ranks[index] = count_in_bin(own_bins[index]);
    }
    claim_bins();
    for (int index = 0; index < SAMPLES; index++) {
        if (own_bins[index] != NONE && push.places != 0u) put_in_bin(own_bins[index], ranks[index], items[index]);
    }
}
