#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
// Finds the triangles that own a sample, by rasterising depth the way that the hardware will.
// A workgroup takes one cluster, for a few instances: it skins and projects the points, lists the few
// triangles that may cover a sample, and then shares those out among its threads.
#include "prelude.glsl"
#include "skinning.glsl"

layout(local_size_x = CLUSTER_SIZE) in;
const uint INSTANCES_PER_GROUP = 4u;

// Solid parts compete for each sample. The others run afterwards, and only test against the winners.
const bool OCCLUDES = PHASE == 0u;
// A wider triangle would hold its thread up, and is worth drawing unseen. At most `VIEWPORT_MARGIN`.
const int MAX_SPAN = 24 * SUBPIXELS;
// The hardware rounds depth differently, so both triangles stay when their depths are this close, in
// units of the last place.
const uint TIE = 32u;
// In place of x, for a point that has no place on the grid; y then says whether it is behind the eye.
const int IRREGULAR = 1 << 30;
// Vulkan's standard sample positions.
const ivec2 SAMPLE_POSITIONS[4] = {ivec2(96, 32), ivec2(224, 96), ivec2(32, 160), ivec2(160, 224)};

MASKS;
VISIBILITY;

// By instance, side and point. A candidate is numbered the same way, with a triangle for the point.
const uint SLOTS = INSTANCES_PER_GROUP * 2u * CLUSTER_SIZE;
shared ivec2 places[SLOTS];
shared float depths[SLOTS];
shared uint candidates[SLOTS];
shared uint candidate_count;
shared uint visible_poses[INSTANCES_PER_GROUP];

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

uvec3 slots_of(uint first_slot, uint corners) {
    return first_slot + ((uvec3(corners) >> uvec3(0, 8, 16)) & 0xFFu);
}

int cross2(ivec2 u, ivec2 v) {
    return u.x * v.y - u.y * v.x;
}

const uint DROP = 0u, KEEP = 1u, RASTERISE = 2u;

// `facing` is the sign of the area of the triangles that are drawn, or 0 for both.
uint classify(uvec3 slots, int facing) {
    ivec2 a = places[slots.x], b = places[slots.y], c = places[slots.z];
    ivec2 low = min(a, min(b, c)), high = max(a, max(b, c));
    if (high.x == IRREGULAR) return low == ivec2(IRREGULAR, 1) ? DROP : KEEP;

    // Samples lie on a square grid, one to four times as fine as the pixels. Most triangles miss it.
    const int PITCH = SUBPIXELS / int(SAMPLES);
    ivec2 first = (max(low, ivec2(0, push.rows.x * SUBPIXELS)) + PITCH / 2 - 1) & -PITCH;
    ivec2 last = min(high, ivec2(view.size.x, push.rows.y) * SUBPIXELS) - PITCH / 2;
    if (first.x > last.x || first.y > last.y) return DROP;

    int span = max(high.x - low.x, high.y - low.y);
    if (span > MAX_SPAN) {
        // Clipping may move its corners a little, so only a clear case is dropped.
        vec2 u = vec2(b - a), v = vec2(c - a);
        return (u.x * v.y - u.y * v.x) * float(facing) < -16.0 * float(span) ? DROP : KEEP;
    }
    int area = cross2(b - a, c - a);
    return area == 0 || area * facing < 0 ? DROP : RASTERISE;
}

// Returns whether the triangle is known to stay.
bool visit(uint sample_index, uint depth, uint triangle) {
    if (depth + TIE < uint(visibility[sample_index] >> 32)) return false;
    if (!OCCLUDES) return true;
    // Whichever of two near-equal triangles comes second sees the other here, or one between them.
    uint64_t rival = atomicMax(visibility[sample_index], uint64_t(depth) << 32 | triangle);
    if (uint(rival >> 32) + TIE - depth > 2u * TIE) return false;
    keep(uint(rival));
    return true;
}

// A sample exactly on an edge belongs to the triangle only if that is a top or a left edge.
int edge_threshold(ivec2 edge) {
    return edge.y < 0 || (edge.y == 0 && edge.x > 0) ? 0 : 1;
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
    ivec2 low = min(a, min(b, c)), high = max(a, max(b, c));

    bool stays = false;
    for (uint s = 0u; s < SAMPLES; s++) {
        ivec2 offset = SAMPLES == 1u ? ivec2(SUBPIXELS / 2) : SAMPLE_POSITIONS[s];
        ivec2 first = max((low - offset + SUBPIXELS - 1) >> SUBPIXEL_BITS, ivec2(0, push.rows.x));
        ivec2 last = min((high - offset) >> SUBPIXEL_BITS, ivec2(view.size.x, push.rows.y) - 1);
        if (first.x > last.x) continue;
        // One loop, not two: the threads of a wave then wait only for the largest box among them.
        for (ivec2 pixel = first; pixel.y <= last.y;) {
            ivec2 p = pixel * SUBPIXELS + offset - a;
            ivec2 edges = ivec2(cross2(ab, p), cross2(ca, p));
            if (all(greaterThanEqual(ivec3(edges, area - edges.x - edges.y), thresholds))) {
                float depth = depth_a + dot(slopes, vec2(edges));
                uint sample_index = uint((pixel.y - push.rows.x) * view.size.x + pixel.x) * SAMPLES + s;
                if (visit(sample_index, floatBitsToUint(depth), triangle)) stays = true;
            }
            pixel = pixel.x < last.x ? ivec2(pixel.x + 1, pixel.y) : ivec2(first.x, pixel.y + 1);
        }
    }
    if (stays) keep(triangle);
}

// The number of a candidate's bit in the masks.
uint triangle_of(uint candidate, uint first_mask, uint masks_per_instance) {
    const uint BITS = 2u * CLUSTER_SIZE;
    return (first_mask + candidate / BITS * masks_per_instance) * BITS + candidate % BITS;
}

void main() {
    if (group_index() >= push.group_count) return;
    uint thread = gl_LocalInvocationIndex;
    Run run = run_of(group_index());
    uint group = group_index() - run.first_group;
    uint first_instance = group / run.cluster_count * INSTANCES_PER_GROUP;
    uint first_mask = run.first_output + first_instance * run.cluster_count + group % run.cluster_count;
    Cluster cluster = clusters[run.first_cluster + group % run.cluster_count];
    bool has_hull = (run.flags & HULL) != 0u;

    if (thread < INSTANCES_PER_GROUP) {
        uint instance = first_instance + thread;
        uint pose = instance < run.instance_count ? instance_poses[run.first_instance + instance] : NONE;
        visible_poses[thread] = pose != NONE && in_frustum(run, pose) ? pose : NONE;
    }
    if (thread == 0u) candidate_count = 0u;
    barrier();

    if (thread < cluster.point_count) {
        Vertex stored = vertices[tables[cluster.first_point + thread]];
        for (uint i = 0u; i < INSTANCES_PER_GROUP; i++) {
            uint pose = visible_poses[i];
            if (pose == NONE) continue;
            Vertex vertex = stored;
            morph(vertex, pose);
            mat3x4 world_from_bind = blend_joints(vertex, pose);
            vec3 position = transform_point(world_from_bind, vertex.position);
            place(2u * i * CLUSTER_SIZE + thread, position);
            if (has_hull) {
                vec3 hull = hull_position(run, vertex, world_from_bind, position, pose_word(pose + POSE_ANCHOR).w);
                place((2u * i + 1u) * CLUSTER_SIZE + thread, hull);
            }
        }
    }
    barrier();

    if (thread < cluster.triangle_count) {
        uint corners = tables[cluster.first_corner + thread];
        int body_facing = (run.flags & TWO_SIDED) != 0u ? 0 : -1;
        for (uint side = 0u; side < 2u * INSTANCES_PER_GROUP; side++) {
            bool hull = side % 2u == 1u;
            if (visible_poses[side / 2u] == NONE || (hull && !has_hull)) continue;
            uint verdict = classify(slots_of(side * CLUSTER_SIZE, corners), hull ? 1 : body_facing);
            uint candidate = side * CLUSTER_SIZE + thread;
            if (verdict == KEEP) keep(triangle_of(candidate, first_mask, run.cluster_count));
            if (verdict == RASTERISE) candidates[atomicAdd(candidate_count, 1u)] = candidate;
        }
    }
    barrier();

    for (uint i = thread; i < candidate_count; i += CLUSTER_SIZE) {
        uint candidate = candidates[i];
        uint corners = tables[cluster.first_corner + candidate % CLUSTER_SIZE];
        rasterise(slots_of(candidate - candidate % CLUSTER_SIZE, corners), triangle_of(candidate, first_mask, run.cluster_count));
    }
}
