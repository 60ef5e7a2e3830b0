#version 460
// The software rasteriser, for small triangles (after Karis et al., "A deep dive into Nanite", 2021).
//
// A workgroup takes one meshlet, for several instances. It culls the meshlet for all of them at once. For
// each that is left it skins the points, picks the few triangles that may cover a sample, and shares those
// out among its threads. Large triangles are queued for raster_large.comp.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#include "lib/rasterising.glsl"
#include "lib/culling.glsl"
#include "lib/guide.glsl"
#include "lib/tally.glsl"

const uint THREADS = MESHLET_POINTS;
layout(local_size_x = THREADS) in;

// One thread draws a triangle whose box has at most this many pixels.
const int MAX_SMALL_PIXELS = 48;
// In place of x, for a point that is not on the subpixel grid. Its y then names the planes that it is outside.
const int UNSNAPPED = 1 << 30;

shared uint visible_rows[MAX_INSTANCES_PER_GROUP];
shared uint visible_count;
// The body's points, then the hull's. Each place is an `ivec2`, in one word for one load.
shared int64_t places[2u * MESHLET_POINTS];
shared float depths[2u * MESHLET_POINTS];
// A triangle's three slots in those, below its place in the meshlet.
shared uint candidates[2u * MESHLET_TRIANGLES];
shared uint candidate_count;

// A linearly skinned point is a mean of points in its joints' boxes, so it lies between those.
bool may_be_seen(DrawRange range, Meshlet meshlet, uint pose) {
    if (UNDER_HAIR && closeness_of(pose) == 0.0) return false;
    vec4 anchor = pose_word(pose + POSE_ANCHOR);
    vec2 room = room_for_line(range.line, has(range, DRAWS_HULL) ? hull_thickness(range) : 0.0, anchor.xyz, anchor.w);
    float morph_reach = MORPHS && meshlet.morphs != 0u ? pose_word(pose + POSE_STATE).y : 0.0;
    if (DUAL_QUATERNIONS) room.x += greatest_bulge(meshlet, pose, morph_reach);
    Footprint footprint = NO_FOOTPRINT;
    uint i = 0u;
    do {
        JointBox box = joint_boxes[meshlet.first_box + i];
        add_box(footprint, joint_matrix(pose, box.joint), box.center, box.half_size + morph_reach, room);
    } while (++i < meshlet.box_count);
    if (PROBE == SHOW_OCCLUDED) return is_in_view(footprint) && is_hidden(footprint);
    return is_in_view(footprint) && (push.occluders == 0u || UNDER_HAIR || !is_hidden(footprint));
}

// A bit for each plane of the frustum that a point is outside.
int outcode(vec4 point) {
    vec2 beyond = point.xy - 2.0 * view.center * point.w;
    return int(point.x < 0.0) | int(point.y < 0.0) << 1 | int(beyond.x > 0.0) << 2 | int(beyond.y > 0.0) << 3 | int(point.z >= point.w) << 4
         | int(ORTHOGRAPHIC && point.z <= 0.0) << 5;
}

int outcode(ivec2 place) {
    return place.x == UNSNAPPED ? place.y : outcode(vec4(place, 0.5, 1.0));
}

void place_point(uint slot, vec3 position) {
    Projected projected = project(position);
    places[slot] = packInt2x32(projected.snapped ? ivec2(projected.point.xy) : ivec2(UNSNAPPED, outcode(projected.point)));
    depths[slot] = projected.point.z;
}

ivec2 place_in(uint slot) {
    return unpackInt2x32(places[slot]);
}

uvec3 slots_of(uint candidate) {
    return uvec3(candidate) >> uvec3(0, 8, 16) & 0xFFu;
}

// Whether a sample lies in the box, wherever the picture's edges are. Under MSAA each byte of a word does
// the sum for one sample, in pairs of subpixels.
bool holds_sample(ivec2 low, ivec2 high) {
    if (!MSAA) return all(lessThanEqual((SUBPIXELS / 2 - low) & (SUBPIXELS - 1), high - low));
    const uint EACH = 0x01010101u, TOP_BITS = 0x80808080u;
    uvec2 samples = uvec2(TOP_BITS);
    for (int index = 0; index < SAMPLES; index++) samples |= uvec2(SUBPIXELS / 2 + sample_offset(index)) / 2u << 8 * index;
    uvec2 first = uvec2((low + 1) >> 1), count = min(uvec2(high >> 1) + 1u - first, 128u);
    uvec2 to_sample = (samples - (first & 127u) * EACH) & ~TOP_BITS, is_within = count * EACH + ~TOP_BITS - to_sample;
    return (is_within.x & is_within.y & TOP_BITS) != 0u;
}

// Most of a crowd's triangles end here: they lie between the samples, or face the wrong way.
void pick(uint candidate, int winding) {
    uvec3 slots = slots_of(candidate);
    ivec2 a = place_in(slots.x), b = place_in(slots.y), c = place_in(slots.z);
    ivec2 low = min(a, min(b, c)), high = max(a, max(b, c)), u = b - a, v = c - a;
    bool area_overflows = max(high.x - low.x, high.y - low.y) >= 1 << 15 || high.x == UNSNAPPED;
    if (area_overflows || (holds_sample(low, high) && (u.x * v.y - u.y * v.x) * winding >= 0)) {
        candidates[atomicAdd(candidate_count, 1u)] = candidate;
    }
}

// Returns false if the queue is full. A subgroup claims its places at once, as atomics on one address take turns.
bool enqueue(Source source, ivec4 box) {
    uvec2 own = uvec2(tiles_of(box).x * tiles_of(box).y, 1u), before = subgroupExclusiveAdd(own), total = subgroupAdd(own);
    uvec2 start = uvec2(0u);
    if (subgroupElect()) {
        start = unpackUint2x32(atomicAdd(queue_ends[push.job].counts, packUint2x32(total)));
        atomicMax(queue_ends[push.job].groups.x, min(div_ceil(start.x + total.x, TILES_PER_GROUP), MAX_GROUPS));
    }
    start = subgroupBroadcastFirst(start) + before;
    if (start.y >= jobs[push.job].queue_capacity) return false;
    uint place = (source.meshlet << 1 | source.side) << TRIANGLE_BITS | source.triangle;
    queue[jobs[push.job].first_queued + start.y] = Queued(start.x, source.range, source.row, place, uvec2(box.xz | box.yw << 16));
    return true;
}

// Like `draw_pixel` for each pixel of the box. Few samples are covered, and a subgroup would wait for each
// thread's in turn, so this first finds them all. A small triangle's edge functions add up exactly.
void draw_opaque(Triangle triangle, uint64_t id, ivec4 box) {
    const int PIXELS_AT_ONCE = 32 / SAMPLES;
    int width = box.z - box.x + 1, pixel_count = width * (box.w - box.y + 1), column = 0;
    vec3 start = edges_at(triangle, center_of(box.xy)), edges = start, least[4];
    vec3 to_next = float(SUBPIXELS) * triangle.step_x, to_next_row = float(SUBPIXELS) * triangle.step_y - float(width - 1) * to_next;
    for (int index = 0; index < SAMPLES; index++) least[index] = ceil(triangle.least) - edges_at_sample(triangle, vec3(0.0), index);

    int first = 0;
    do {
        uint covered = 0u;
        for (int bit = 0; bit < min(pixel_count - first, PIXELS_AT_ONCE) * SAMPLES; bit += SAMPLES) {
            uint coverage = 0u;
            for (int index = 0; index < SAMPLES; index++) coverage |= uint(all(greaterThanEqual(edges, least[index]))) << index;
            covered |= coverage << bit;
            column = column + 1 < width ? column + 1 : 0;
            edges += column > 0 ? to_next : to_next_row;
        }
        if (covered != 0u) do {
            int bit = findLSB(covered), index = bit & (SAMPLES - 1);
            ivec2 step = place_in_box(first + (bit >> (MSAA ? 2 : 0)), width);
            vec2 moved = vec2(step * SUBPIXELS + sample_offset(index));
            float depth = depth_at(triangle, start + moved.x * triangle.step_x + moved.y * triangle.step_y);
            draw_sample(pixel_index(box.xy + step) * SAMPLES + index, encode_depth(depth), id);
        } while ((covered &= covered - 1u) != 0u);
    } while ((first += PIXELS_AT_ONCE) < pixel_count);
}

void rasterise(DrawRange range, Source source, uvec3 slots) {
    ivec2 a = place_in(slots.x), b = place_in(slots.y), c = place_in(slots.z);
    ivec2 low = min(a, min(b, c)), high = max(a, max(b, c));
    int inset = MSAA ? 32 : SUBPIXELS / 2; // from a pixel's edge to its nearest sample
    ivec4 whole = ivec4(low + inset - 1, high - inset) >> SUBPIXEL_BITS, band = ivec4(0, view.rows.x, view.size.x - 1, view.rows.y - 1);
    ivec4 box = ivec4(max(whole.xy, band.xy), min(whole.zw, band.zw));
    bool unsnapped = high.x == UNSNAPPED;
    if (unsnapped) box = (outcode(a) & outcode(b) & outcode(c)) == 0 ? band : ivec4(0, 0, -1, -1);
    // Each early return would hold a mask of threads, and an AMD chip has no scalar registers left for those.
    bool draws = box.x <= box.z && box.y <= box.w;
    if (draws && (unsnapped || (whole.z - whole.x + 1) * (whole.w - whole.y + 1) > MAX_SMALL_PIXELS)) {
        // The second half of the queue is kept for the triangles that cannot be drawn here.
        bool has_room = unsnapped || 2u * unpackUint2x32(queue_ends[push.job].counts).y < jobs[push.job].queue_capacity;
        bool queued = has_room && enqueue(source, box);
        if (!queued) tally.queue_was_short = 1u;
        draws = !queued && !unsnapped;
    }

    Triangle triangle = set_up(vec4(a, depths[slots.x], 1.0), vec4(b, depths[slots.y], 1.0), vec4(c, depths[slots.z], 1.0));
    if (!draws || !is_drawn(triangle, range, source.side)) return;
    Identity identity = identify(range, source);
    if (!(CUTS || LAYERED || FROZEN)) {
        draw_opaque(triangle, identity.id, box);
        return;
    }
    for (ivec2 pixel = box.xy; pixel.y <= box.w; pixel = pixel.x < box.z ? pixel + ivec2(1, 0) : ivec2(box.x, pixel.y + 1)) {
        draw_pixel(triangle, identity, pixel);
    }
}

uint range_of(uint group) {
    uint low = jobs[push.job].first_range;
    BINARY_SEARCH(low, jobs[push.job].range_count, first_groups[middle] <= group)
    return low;
}

void main() {
    if (group_index() >= jobs[push.job].group_count) return;
    // lavapipe gives each core one stretch of the workgroups, whose costs differ by mesh. A prime deals them out evenly.
    uint dealt = ON_CPU ? uint(group_index() * 2654435761ul % jobs[push.job].group_count) : group_index();
    uint thread = gl_LocalInvocationIndex, range_index = range_of(dealt);
    DrawRange range = draw_ranges[range_index];
    uint group = dealt - first_groups[range_index], meshlet_index = group % range.meshlet_count;
    Meshlet meshlet = meshlets[range.first_meshlet + meshlet_index];

    if (thread == 0u) visible_count = 0u;
    barrier();
    uint instances_per_group = jobs[push.job].instances_per_group, listed = group / range.meshlet_count * instances_per_group + thread;
    if (thread < instances_per_group && listed < list_length(push.lists, range.level)) {
        uint row = listed_row(push.lists, range.level, listed);
        if (may_be_seen(range, meshlet, row * rig.pose_words)) visible_rows[atomicAdd(visible_count, 1u)] = row;
    }
    barrier();
    uint instance_count = visible_count;
    if (instance_count == 0u) return;

    Vertex vertex = vertices[tables[meshlet.first_point + min(thread, meshlet.point_count - 1u)]];
    uint own_triangles[MESHLET_TRIANGLES / THREADS];
    for (uint i = 0u; i < own_triangles.length(); i++) {
        uint triangle = i * THREADS + thread;
        own_triangles[i] = triangle < meshlet.triangle_count ? tables[meshlet.first_corner + triangle] | triangle << 24 : NONE;
    }
    bool has_point = thread < meshlet.point_count, has_hull = has(range, DRAWS_HULL);
    if (!FROM_LIGHT && PROBE == UNPROBED && thread == 0u) {
        count_work(instance_count * meshlet.triangle_count * (has_hull ? 2u : 1u), instance_count * meshlet.point_count);
    }

    // A processor is faster with the test at the end. There it would cost the Steam Deck's chip too many registers.
    for (uint left = instance_count; ON_CPU || left > 0u; left--) {
        uint row = visible_rows[left - 1u];
        Skinned skinned;
        if (has_point) skinned = skin(range, vertex, row * rig.pose_words);
        // The last instance's triangles are done with the points only now.
        barrier();
        if (has_point) {
            place_point(thread, skinned.body);
            if (has_hull) place_point(MESHLET_POINTS + thread, skinned.hull);
        }
        if (thread == 0u) candidate_count = 0u;
        barrier();

        for (uint i = 0u; i < own_triangles.length(); i++) {
            if (own_triangles[i] == NONE) continue;
            pick(own_triangles[i], drawn_winding(range, 0u));
            if (has_hull) pick(own_triangles[i] + MESHLET_POINTS * 0x010101u, drawn_winding(range, 1u));
        }
        barrier();

        uint index = thread, count = candidate_count;
        do {
            uvec3 slots = slots_of(candidates[index]);
            if (index < count) rasterise(range, Source(range_index, row, meshlet_index, candidates[index] >> 24, slots.x / MESHLET_POINTS), slots);
        } while ((index += THREADS) < count);
        if (ON_CPU && left == 1u) break;
    }
}
