#version 460
// Builds the depth pyramid from the visibility buffer: a workgroup for each tile of its top level.
#include "lib/visibility.glsl"
#include "lib/pyramid.glsl"

const uint SIDE = PYRAMID_TILE / 2u;
layout(local_size_x = SIDE * SIDE) in;

shared uint farthest[SIDE][SIDE];

void main() {
    uvec2 size = pyramid_size(), own = uvec2(gl_LocalInvocationIndex % SIDE, gl_LocalInvocationIndex / SIDE);
    if (group_index() >= size.x * size.y) return;
    uvec2 tile = uvec2(group_index() % size.x, group_index() / size.x) * SIDE + own;
    uint depth = NONE;
    for (int corner = 0; corner < 4; corner++) {
        ivec2 pixel = ivec2(2u * tile) + ivec2(corner & 1, view.rows.x + (corner >> 1));
        uint first = pixel_index(min(pixel, ivec2(view.size.x, view.rows.y) - 1)) * SAMPLES;
        for (int index = 0; index < SAMPLES; index++) depth = min(depth, depth_in(visibility[first + index]));
    }
    pyramid[pyramid_index(0u, tile)] = farthest[own.y][own.x] = depth;
    for (uint level = 1u; level < PYRAMID_LEVELS; level++) {
        barrier();
        uint gap = 1u << (level - 1u);
        if ((own.x | own.y) % (2u * gap) != 0u) continue;
        depth = min(min(depth, farthest[own.y][own.x + gap]), min(farthest[own.y + gap][own.x], farthest[own.y + gap][own.x + gap]));
        pyramid[pyramid_index(level, tile >> level)] = farthest[own.y][own.x] = depth;
    }
}
