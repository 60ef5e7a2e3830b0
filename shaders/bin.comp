#version 460
// Sorts what is to be shaded by material, so that each can have a dispatch with its own shader and textures.
// An item is one triangle in one pixel: the pixel above the samples that it has won, or a layer's index.
// A workgroup takes a tile, so that neighbouring items have the same triangles; or with LAYERED, some layers.
#define FILLS_BINS
#include "lib/visibility.glsl"
#include "lib/bins.glsl"
#include "lib/numbering.glsl"
#include "lib/tiles.glsl"

layout(push_constant) uniform BinConstants {
    uint numbered_count;
    uint places; // 0 to count, and 1 to place
} push;

// This thread's items, with their bins and their ranks in those.
uint item_count = 0u;
uvec4 items, item_bins, item_ranks;

void add_item(uint item, uint64_t id) {
    uint bin = find_number(uint(id >> TRIANGLE_BITS), 0u, push.numbered_count).bin;
    items = uvec4(item, items.xyz);
    item_bins = uvec4(bin, item_bins.xyz);
    item_ranks = uvec4(count_in_bin(bin), item_ranks.xyz);
    item_count++;
}

void add_samples(uint pixel) {
    uint64_t ids[4];
    uint left = 0u;
    for (int index = 0; index < SAMPLES; index++) {
        uint64_t value = visibility[pixel * SAMPLES + index];
        ids[index] = id_in(value);
        left |= uint(value != 0ul) << index;
    }
    while (left != 0u) {
        uint64_t id = (left & 1u) != 0u || !MSAA ? ids[0] : (left & 2u) != 0u ? ids[1] : (left & 4u) != 0u ? ids[2] : ids[3];
        uint won = 0u;
        for (int index = 0; index < SAMPLES; index++) won |= uint(ids[index] == id) << index & left;
        add_item(pixel << 4 | won, id);
        left &= ~won;
    }
}

void main() {
    begin_binning();
    if (LAYERED) {
        if (thread_index() < min(layer_count, layers.length())) add_item(thread_index(), packUint2x32(layers[thread_index()].order));
    } else {
        ivec2 pixel = pixel_in(listed_tile(group_index()));
        if (is_within(pixel, view.rows)) add_samples(pixel_index(pixel));
    }
    claim_bins();
    if (push.places * item_count > 0u) do {
        put_in_bin(item_bins.x, item_ranks.x, items.x);
        items.xyz = items.yzw;
        item_bins.xyz = item_bins.yzw;
        item_ranks.xyz = item_ranks.yzw;
    } while (--item_count > 0u);
}
