#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
// Finds the triangles that own a sample, by rasterising depth the way that the hardware will.
//
// A workgroup takes one cluster, for a few instances in turn: it skins and projects the points, picks
// the few triangles that may cover a sample, and shares those out among its threads. Shared memory is
// kept small, because it is what limits how many workgroups run at once.
#include "prelude.glsl"
#include "skinning.glsl"

layout(local_size_x = CLUSTER_SIZE) in;
const uint MAX_INSTANCES_PER_GROUP = 16u;

// Solid parts compete for each sample. The others run afterwards, and only test against the winners.
const bool OCCLUDES = PHASE == 0u;
// The hardware rounds depth differently, so both triangles stay when their depths are this close, in
// units of the last place.
const int TIE = 16;
// In place of x, for a point that has no place on the grid; y then says whether it is behind the eye.
const int IRREGULAR = 1 << 30;
// Samples lie on a square grid this fine. With four to a pixel, every fourth place along a row has one.
const int PITCH = SUBPIXELS / int(SAMPLES);

MASKS;
VISIBILITY;

// The body's points, then the hull's. Triangles are numbered the same way, here and in the masks.
const uint SLOTS = 2u * CLUSTER_SIZE;
shared ivec2 places[SLOTS];
shared float depths[SLOTS];
shared uint candidates[SLOTS / 4u]; // a byte each
shared uint candidate_count;
shared uint visible_poses[MAX_INSTANCES_PER_GROUP];

void keep(uint triangle) {
    atomicOr(masks[triangle >> 5], 1u << (triangle & 31u));
}

bool in_frustum(Run run, uint pose) {
    vec4 sphere = pose_word(pose + POSE_BOUNDS);
    float farthest = distance(sphere.xyz, view.eye) + sphere.w;
    float hull = run.hull_width * pose_word(pose + POSE_ANCHOR).w + run.hull_pixels * view.pixel_size * farthest;
    float reach = sphere.w + hull * hull_thickness(run);
    bool inside = true;
    for (uint i = 0u; i < 4u; i++) inside = inside && dot(view.sides[i], vec4(sphere.xyz, 1.0)) >= -reach;
    return inside;
}

void place(uint slot, vec3 position) {
    Projected p = project(position);
    ivec2 irregular = ivec2(IRREGULAR, !FROM_LIGHT && p.clip.z < view.near);
    places[slot] = p.regular ? ivec2(p.snapped) + view.size * (SUBPIXELS / 2) + push.sample_error : irregular;
    depths[slot] = p.depth;
}

void place_point(Run run, Vertex vertex, uint pose, uint slot) {
    float scale = pose_word(pose + POSE_ANCHOR).w;
    morph(vertex, pose);
    mat3x4 world_from_bind = blend_joints(vertex, pose);
    vec3 position = transform_point(world_from_bind, vertex.position);
    place(slot, position);
    if ((run.flags & HULL) != 0u) place(CLUSTER_SIZE + slot, hull_position(run, vertex, world_from_bind, position, scale));
}

int cross2(ivec2 u, ivec2 v) {
    return u.x * v.y - u.y * v.x;
}

// The triangle's box within the band, starting on the samples' grid.
ivec4 sample_box(ivec2 low, ivec2 high) {
    ivec2 first = (max(low, ivec2(0, push.rows.x * SUBPIXELS)) + PITCH / 2 - 1) & -PITCH;
    return ivec4(first + PITCH / 2, min(high, ivec2(view.size.x, push.rows.y) * SUBPIXELS));
}

const uint DROP = 0u, KEEP = 1u, RASTERISE = 2u;

// `facing` is the sign of the area of the triangles that are drawn, or 0 for both.
uint classify(uvec3 slots, int facing) {
    ivec2 a = places[slots.x], b = places[slots.y], c = places[slots.z];
    ivec2 low = min(a, min(b, c)), high = max(a, max(b, c));
    if (high.x == IRREGULAR) return low == ivec2(IRREGULAR, 1) ? DROP : KEEP;
    ivec4 box = sample_box(low, high);
    if (box.x > box.z || box.y > box.w) return DROP;

    int span = max(high.x - low.x, high.y - low.y);
    if (span > push.max_span * SUBPIXELS) {
        // It would hold its thread up, and is drawn unseen. Clipping may move its corners a little, so
        // it must clearly face away to be dropped.
        vec2 u = vec2(b - a), v = vec2(c - a);
        return (u.x * v.y - u.y * v.x) * float(facing) < -16.0 * float(span) ? DROP : KEEP;
    }
    int area = cross2(b - a, c - a);
    return area == 0 || area * facing < 0 ? DROP : RASTERISE;
}

void sort_triangle(uint slot, uvec3 slots, int facing, uint first_triangle) {
    uint verdict = classify(slots, facing);
    if (verdict == KEEP) keep(first_triangle + slot);
    if (verdict == RASTERISE) {
        uint index = atomicAdd(candidate_count, 1u);
        atomicOr(candidates[index / 4u], slot << index % 4u * 8u);
    }
}

// A sample exactly on an edge belongs to the triangle only if that is a top or a left edge.
int edge_threshold(ivec2 edge) {
    return edge.y < 0 || (edge.y == 0 && edge.x > 0) ? 0 : 1;
}

// Sample number `cell.x` from `corner.x` on, in row number `cell.y` from `corner.y` on. Vulkan's
// standard positions put a pixel's four samples in rows of their own, at x = 96, 224, 32 and 160.
ivec2 sample_at(ivec2 corner, ivec2 cell) {
    int y = corner.y + cell.y * PITCH;
    int phase = SAMPLES == 1u ? SUBPIXELS / 2 : int(0xA020E060u >> ((y >> 3) & 24));
    return ivec2(corner.x + ((phase - corner.x) & (SUBPIXELS - 1)) + cell.x * SUBPIXELS, y);
}

// Returns whether the triangle is known to stay; cull_mark.comp finds the outright winners.
bool visit(ivec2 at, float depth, uint triangle) {
    uint index = uint(at.y - push.rows.x * SUBPIXELS) / PITCH * view.size.x + (at.x >> SUBPIXEL_BITS);
    int own = floatBitsToInt(depth);
    if (int(visibility[index] >> 32) - own > TIE) return false;
    if (!OCCLUDES) return true;
    // Whichever of two near-equal triangles comes second meets the other here, or one between them.
    uint64_t rival = atomicMax(visibility[index], uint64_t(own) << 32 | triangle);
    if (abs(int(rival >> 32) - own) > TIE) return false;
    keep(uint(rival));
    return true;
}

void rasterise(uvec3 slots, uint triangle) {
    ivec2 a = places[slots.x];
    int area = cross2(places[slots.y] - a, places[slots.z] - a);
    if (area < 0) slots.yz = slots.zy;
    area = abs(area);
    ivec2 b = places[slots.y], c = places[slots.z];
    ivec2 ab = b - a, ca = a - c;
    ivec3 thresholds = ivec3(edge_threshold(ab), edge_threshold(ca), edge_threshold(c - b));
    float depth_a = depths[slots.x];
    vec2 slopes = (vec2(depths[slots.z], depths[slots.y]) - depth_a) / float(area);
    ivec4 box = sample_box(min(a, min(b, c)), max(a, max(b, c)));
    int columns = ((box.z - box.x) >> SUBPIXEL_BITS) + 1, cells = columns * ((box.w - box.y) / PITCH + 1);

    bool stays = false;
    ivec2 next = ivec2(0);
    for (int first = 0; first < cells && (OCCLUDES || !stays); first += 32) {
        // Coverage comes first, so that a wave waits for memory once for each sample, not for each cell.
        uint covered = 0u;
        for (int bit = 0; bit < min(cells - first, 32); bit++) {
            ivec2 at = sample_at(box.xy, next);
            ivec2 edges = ivec2(cross2(ab, at - a), cross2(ca, at - a));
            bool inside = at.x <= box.z && all(greaterThanEqual(ivec3(edges, area - edges.x - edges.y), thresholds));
            covered |= uint(inside) << bit;
            next = next.x + 1 < columns ? ivec2(next.x + 1, next.y) : ivec2(0, next.y + 1);
        }
        for (; covered != 0u && (OCCLUDES || !stays); covered &= covered - 1u) {
            int cell = first + findLSB(covered), row = int((float(cell) + 0.5) / float(columns));
            ivec2 at = sample_at(box.xy, ivec2(cell - row * columns, row));
            if (visit(at, depth_a + dot(slopes, vec2(cross2(ab, at - a), cross2(ca, at - a))), triangle)) stays = true;
        }
    }
    if (stays) keep(triangle);
}

void main() {
    if (group_index() >= push.group_count) return;
    uint thread = gl_LocalInvocationIndex;
    Run run = run_of(group_index());
    uint group = group_index() - run.first_group;
    uint group_count = run.cluster_count * ((run.instance_count - 1u) / push.instances_per_group + 1u);
    if (view.last_is_nearer != 0u) group = group_count - 1u - group;
    uint cluster_index = group % run.cluster_count;
    Cluster cluster = clusters[run.first_cluster + cluster_index];
    uint first_instance = group / run.cluster_count * push.instances_per_group;
    uint instance_count = min(push.instances_per_group, run.instance_count - first_instance);

    if (thread < instance_count) {
        uint pose = instance_poses[run.first_instance + first_instance + thread];
        visible_poses[thread] = in_frustum(run, pose) ? pose : NONE;
    }
    uint point = tables[cluster.first_point + min(thread, cluster.point_count - 1u)];
    uvec3 corners = corners_of(cluster, min(thread, cluster.triangle_count - 1u));
    barrier();

    for (uint i = 0u; i < instance_count; i++) {
        uint pose = visible_poses[i];
        if (pose == NONE) continue;
        uint first_triangle = (run.first_output + (first_instance + i) * run.cluster_count + cluster_index) * SLOTS;
        if (thread < cluster.point_count) place_point(run, vertices[point], pose, thread);
        if (thread < SLOTS / 4u) candidates[thread] = 0u;
        if (thread == 0u) candidate_count = 0u;
        barrier();

        if (thread < cluster.triangle_count) {
            sort_triangle(thread, corners, (run.flags & TWO_SIDED) != 0u ? 0 : -1, first_triangle);
            int hull_facing = (run.flags & INSIDE_OUT) != 0u ? -1 : 1;
            if ((run.flags & HULL) != 0u) sort_triangle(CLUSTER_SIZE + thread, CLUSTER_SIZE + corners, hull_facing, first_triangle);
        }
        barrier();

        for (uint index = thread; index < candidate_count; index += CLUSTER_SIZE) {
            uint slot = candidates[index / 4u] >> index % 4u * 8u & 0xFFu;
            rasterise((slot & CLUSTER_SIZE) + corners_of(cluster, slot % CLUSTER_SIZE), first_triangle + slot);
        }
        barrier();
    }
}
