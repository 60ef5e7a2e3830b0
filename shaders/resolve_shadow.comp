#version 460
// Writes the depths of the light's visibility buffer to the shadow map.
#include "lib/visibility.glsl"

HOST const uint RESOLVE_SHADOW_THREADS = 256u;
layout(local_size_x = RESOLVE_SHADOW_THREADS) in;

layout(r32f) writeonly uniform image2D shadow_depths;

void main() {
    uint index = thread_index();
    ivec2 pixel = ivec2(index % view.size.x, view.rows.x + index / view.size.x);
    if (pixel.y < view.rows.y) imageStore(shadow_depths, pixel, vec4(decode_depth(depth_in(visibility[index]))));
}
