#version 460
// Finishes a picture whose samples the hardware has resolved.
#include "lib/finishing.glsl"

uniform sampler2D color_target;

void main() {
    ivec2 pixel = pixel_in(group_index());
    if (is_within(pixel, push.rows)) finish(pixel, texelFetch(color_target, pixel, 0));
}
