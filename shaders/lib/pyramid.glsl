// The depth pyramid (Greene et al., "Hierarchical Z-buffer visibility", 1993): the farthest depth in each
// tile of the band, for tiles of 2, 4, 8, 16 and 32 pixels.
#include "lib/view.glsl"

HOST const uint PYRAMID_LEVELS = 5u, PYRAMID_TILE = 32u;

buffer Pyramid { uint pyramid[]; };

// In tiles of the top level.
uvec2 pyramid_size() {
    return (uvec2(view.size.x, view.rows.y - view.rows.x) + PYRAMID_TILE - 1u) / PYRAMID_TILE;
}

// The top level comes first, and each has four times the tiles of the one before.
uint pyramid_index(uint level, uvec2 tile) {
    uvec2 size = pyramid_size();
    uint finer = PYRAMID_LEVELS - 1u - level;
    return size.x * size.y * ((1u << 2u * finer) / 3u) + tile.y * (size.x << finer) + tile.x;
}
