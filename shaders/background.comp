#version 460
// Puts an image under the picture, and the background's colour under that.
#include "lib/common.glsl"

HOST const uint BACKGROUND_THREADS = 128u;
layout(local_size_x = BACKGROUND_THREADS) in;

layout(push_constant) uniform BackgroundConstants {
    vec4 color;
    ivec2 size;
} push;

uniform sampler2D background;
layout(rgba8) uniform image2D picture;

void main() {
    ivec2 pixel = ivec2(thread_index() % push.size.x, thread_index() / push.size.x);
    if (pixel.y >= push.size.y) return;
    vec4 drawn = imageLoad(picture, pixel);
    if (drawn.a == 1.0) return;
    // It keeps its shape and covers the picture, so two of its sides may be cut off.
    vec2 texels = vec2(textureSize(background, 0)), across = texels / vec2(push.size);
    float stride = min(across.x, across.y);
    vec2 at = 0.5 + (vec2(pixel) + 0.5 - 0.5 * vec2(push.size)) * stride / texels;
    vec4 image = textureLod(background, at, log2(stride) - 0.5);
    vec4 behind = vec4(image.rgb, 1.0) * image.a + push.color * (1.0 - image.a);
    imageStore(picture, pixel, drawn + behind * (1.0 - drawn.a));
}
