#version 460
// For bloom: a weighted mean of a rectangle of bilinear reads, which shrinks a picture or blurs it along one axis.
#include "lib/common.glsl"

HOST const uint BLUR_THREADS = 64u;
layout(local_size_x = BLUR_THREADS) in;

layout(push_constant) uniform BlurConstants {
    ivec2 size; // of the result
    ivec2 taps;
    vec2 spacing;  // between them, in pixels of the result
    float falloff; // of the Gaussian, from one to the next; 0 for a box
} push;

uniform sampler2D sharp;
writeonly uniform image2D blurred;

void main() {
    ivec2 pixel = ivec2(thread_index() % push.size.x, thread_index() / push.size.x);
    if (pixel.y >= push.size.y) return;
    vec4 sum = vec4(0.0);
    int tap = 0;
    do {
        vec2 offset = vec2(tap % push.taps.x, tap / push.taps.x) - 0.5 * vec2(push.taps - 1);
        vec3 color = textureLod(sharp, (vec2(pixel) + 0.5 + offset * push.spacing) / vec2(push.size), 0.0).rgb;
        sum += vec4(color, 1.0) * exp(-push.falloff * dot(offset, offset));
    } while (++tap < push.taps.x * push.taps.y);
    imageStore(blurred, pixel, sum / sum.a);
}
