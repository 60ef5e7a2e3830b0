#version 460
// Screens the blurred glow over the picture. Alpha stays as it is, so a cut-out figure gets no halo.
#include "lib/common.glsl"

HOST const uint BLOOM_THREADS = 128u;
layout(local_size_x = BLOOM_THREADS) in;

layout(push_constant) uniform BloomConstants {
    ivec2 size;
    float strength;
} push;

uniform sampler2D blurred;
layout(rgba8) uniform image2D picture;

void main() {
    ivec2 pixel = ivec2(thread_index() % push.size.x, thread_index() / push.size.x);
    if (pixel.y >= push.size.y) return;
    vec3 glow = min(push.strength * textureLod(blurred, (vec2(pixel) + 0.5) / vec2(push.size), 0.0).rgb, 1.0);
    if (all(lessThan(glow, vec3(0.5 / 255.0)))) return;
    vec4 color = imageLoad(picture, pixel);
    imageStore(picture, pixel, vec4(color.rgb + glow * (color.a - color.rgb), color.a));
}
