#version 460
#include "common.glsl"

layout(set = 0, binding = 0, rgba8) writeonly uniform image2D target;

void fill(ivec2 pixel, vec4 color) {
    imageStore(target, pixel, color);
}

#include "clear.glsl"
