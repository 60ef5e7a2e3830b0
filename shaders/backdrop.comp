#version 460
// Finishes the pixels in which nothing has been drawn, and lists the tiles of the others.
#include "lib/visibility.glsl"
#include "lib/bins.glsl"
#include "lib/finishing.glsl"

void main() {
    if (LAYERED && thread_index() == 0u) tile_counts.layer_groups = folded(div_ceil(layer_count, BIN_THREADS));
    // Row by row, which is the order of memory.
    ivec2 pixel = ivec2(thread_index() % view.size.x, view.rows.x + thread_index() / view.size.x);
    if (!is_within(pixel, view.rows)) return;
    uint drawn = LAYERED ? first_layers[pixel_index(pixel)] : 0u;
    for (int index = 0; index < SAMPLES; index++) drawn |= depth_in(visibility[pixel_index(pixel) * SAMPLES + index]);
    if (drawn != 0u) {
        list_tile_of(pixel);
    } else if (is_within(pixel, push.rows)) {
        if (HOSTED) merge_depth(pixel, 0u);
        finish(pixel, vec4(0.0));
    }
}
