#version 460
// The software rasteriser, for the triangles that raster.comp has queued. Each is cut into tiles, and a
// team of threads draws a tile, so that a near triangle holds nobody up.
#include "lib/rasterising.glsl"

const uint THREADS = 128u, TEAM = THREADS / TILES_PER_GROUP;
layout(local_size_x = THREADS) in;

shared vec4 corners[TILES_PER_GROUP][3];

// The queued triangle that has this tile.
Queued find_tile(uint tile, uint queued_count) {
    uint low = jobs[push.job].first_queued;
    BINARY_SEARCH(low, queued_count, queue[middle].first_tile <= tile)
    return queue[low];
}

// Whether the triangle can reach into the box: each edge must have the box's innermost corner inside it.
bool touches(Triangle triangle, ivec4 box) {
    vec2 half_size = 0.5 * vec2((box.zw - box.xy + 1) * SUBPIXELS);
    vec3 edges = edges_at(triangle, vec2(box.xy * SUBPIXELS) + half_size);
    return all(greaterThan(edges + abs(triangle.step_x) * half_size.x + abs(triangle.step_y) * half_size.y, vec3(0.0)));
}

void main() {
    uint team = gl_LocalInvocationIndex / TEAM, lane = gl_LocalInvocationIndex % TEAM;
    uvec2 ends = unpackUint2x32(queue_ends[push.job].counts);
    for (uint first = gl_WorkGroupID.x * TILES_PER_GROUP; first < ends.x; first += gl_NumWorkGroups.x * TILES_PER_GROUP) {
        Queued queued = find_tile(first + team, min(ends.y, jobs[push.job].queue_capacity));
        Source source = Source(queued.range, queued.row, queued.place >> TRIANGLE_BITS >> 1, queued.place % MESHLET_TRIANGLES, queued.place >> TRIANGLE_BITS & 1u);
        DrawRange range = draw_ranges[source.range];
        if (lane < 3u) {
            Skinned skinned = skin(range, vertices[vertices_of(range, source.meshlet, source.triangle)[lane]], source.row * rig.pose_words);
            corners[team][lane] = project(source.side == 0u ? skinned.body : skinned.hull).point;
        }
        barrier();
        Triangle triangle = set_up(corners[team][0], corners[team][1], corners[team][2]);
        barrier();

        ivec4 whole = ivec4(queued.pixels.xxyy >> uvec4(0, 16, 0, 16) & 0xFFFFu);
        int tile = int(first + team - queued.first_tile), across = tiles_of(whole).x;
        ivec2 corner = whole.xy + TILE * ivec2(tile % across, tile / across);
        ivec4 box = ivec4(corner, min(corner + TILE - 1, whole.zw));
        if (box.y > box.w || !is_drawn(triangle, range, source.side) || !touches(triangle, box)) continue;

        Identity identity = identify(range, source);
        ivec2 size = box.zw - box.xy + 1;
        for (int index = int(lane); index < size.x * size.y; index += int(TEAM)) {
            draw_pixel(triangle, identity, box.xy + place_in_box(index, size.x));
        }
    }
}
