#version 460
// Resolves the visibility buffer, once it has been shaded.
#include "lib/visibility.glsl"
#include "lib/resolving.glsl"

Sample sample_at(ivec2 pixel, int index) {
    uint64_t value = visibility[pixel_index(clamp(pixel, ivec2(0, view.rows.x), ivec2(view.size.x, view.rows.y) - 1)) * SAMPLES + index];
    return Sample(uint(value), depth_in(value));
}

vec4 probed_sample(vec4 color, ivec2 pixel, int index) {
    if (PROBE != SHOW_OCCLUDED) return color;
    uint at = pixel_index(pixel) * SAMPLES + index;
    return mix(greyed(color), vec4(1.0, 0.0, 0.0, 1.0), 0.6 * float(seen[at / 32u] >> at % 32u & 1u));
}

void main() {
    resolve(pixel_in(FROM_LIGHT ? group_index() : listed_tile(group_index())));
}
