// The band in squares, of which a workgroup takes one. In `culled`, only those that hold something are binned and resolved.
#include "lib/view.glsl"

HOST const uint TILE_SIDE = 16u;

HOST struct TileCounts {
    uvec3 groups; // of a dispatch over the listed tiles
    uint listed;
    uvec3 layer_groups; // of `bin.comp` over the layers
};
// The listed tiles, and then a flag for every tile.
buffer Tiles { TileCounts tile_counts; uint tiles[]; };

uvec2 tiles_in_band() {
    return (uvec2(view.size.x, view.rows.y - view.rows.x) + TILE_SIDE - 1u) / TILE_SIDE;
}

// This thread's pixel in a tile. It can lie outside the band.
ivec2 pixel_in(uint tile) {
    uvec2 corner = uvec2(tile % tiles_in_band().x, tile / tiles_in_band().x) * TILE_SIDE;
    return ivec2(corner + uvec2(gl_LocalInvocationIndex % TILE_SIDE, view.rows.x + gl_LocalInvocationIndex / TILE_SIDE));
}

bool is_within(ivec2 pixel, ivec2 rows) {
    return pixel.x < view.size.x && pixel.y >= rows.x && pixel.y < rows.y;
}

void list_tile_of(ivec2 pixel) {
    uint tile = uint(pixel.y - view.rows.x) / TILE_SIDE * tiles_in_band().x + uint(pixel.x) / TILE_SIDE;
    uint flag = tiles_in_band().x * tiles_in_band().y + tile;
    if (tiles[flag] != 0u || atomicExchange(tiles[flag], 1u) != 0u) return;
    uint index = atomicAdd(tile_counts.listed, 1u);
    tiles[index] = tile;
    atomicMax(tile_counts.groups.x, min(index + 1u, MAX_GROUPS));
    if (index % MAX_GROUPS == 0u) atomicMax(tile_counts.groups.y, index / MAX_GROUPS + 1u);
    if (index == 0u) tile_counts.groups.z = 1u;
}

// The tile at a place in the list; past its end, one that is below the band.
uint listed_tile(uint index) {
    return index < tile_counts.listed ? tiles[index] : tiles_in_band().x * tiles_in_band().y;
}
