#version 460
#include "common.glsl"

layout(set = 0, binding = 0, rgba8) writeonly uniform image2DMS target;

void fill(ivec2 pixel, vec4 color) {
    for (int index = 0; index < 4; index++) imageStore(target, pixel, index, color);
}

#include "clear.glsl"
