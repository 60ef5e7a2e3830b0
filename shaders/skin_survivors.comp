#version 460
// Skins one batch of survivors into the shared vertex buffer, a thread a triangle, and writes their
// indices. Each triangle has room for three vertices, and fills those that no neighbour has.
#include "prelude.glsl"
#define WRITES_SKINNED
#include "skinning.glsl"
#include "survivors.glsl"

layout(local_size_x = SURVIVORS_PER_GROUP) in;

readonly MASK_OFFSETS;
readonly BLOCK_OFFSETS;
writeonly SURVIVOR_INDICES;

shared uint corner_vertices[3u * SURVIVORS_PER_GROUP];

// The position of set bit number `rank`.
uint nth_bit(uvec4 mask, uint rank) {
    uint word = 0u;
    for (; word < 3u && rank >= bitCount(mask[word]); word++) rank -= bitCount(mask[word]);
    uint bits = mask[word];
    for (; rank > 0u; rank--) bits &= bits - 1u;
    return 32u * word + findLSB(bits);
}

uvec3 vertices_of(Run run, Cluster cluster, uint triangle) {
    if ((run.flags & (BODY | SURFACE)) == 0u) {
        // A plain hull has no seams, so more of its triangles share each vertex.
        uvec3 points = cluster.first_point + corners_of(cluster, triangle);
        return uvec3(tables[points.x], tables[points.y], tables[points.z]);
    }
    uint at = 3u * (cluster.first_triangle + triangle);
    return run.first_vertex + uvec3(indices[at], indices[at + 1u], indices[at + 2u]);
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    uint survivor = push.first_survivor + gl_GlobalInvocationID.x;
    bool exists = gl_GlobalInvocationID.x < push.capacity / 3u && survivor < block_offsets[push.group_count];
    Run run;
    uint rank, pose;
    if (exists) {
        uint block = 0u;
        for (uint count = push.group_count; count > 1u; count -= count / 2u) {
            if (block_offsets[block + count / 2u] <= survivor) block += count / 2u;
        }
        rank = survivor - block_offsets[block];
        uint at = block * BLOCK_SIZE;
        for (uint stride = BLOCK_SIZE / 2u; stride > 0u; stride /= 2u) {
            if (mask_offsets[at + stride] <= rank) at += stride;
        }
        rank -= mask_offsets[at];

        run = run_of(block);
        uint index = at - run.first_group * BLOCK_SIZE;
        pose = instance_poses[run.first_instance + index / run.cluster_count];
        Cluster cluster = clusters[run.first_cluster + index % run.cluster_count];
        uvec3 own = vertices_of(run, cluster, nth_bit(mask_of(run, index), rank));
        for (uint corner = 0u; corner < 3u; corner++) corner_vertices[3u * thread + corner] = own[corner];
    }
    barrier();
    if (!exists) return;

    // The `rank` threads before this one hold the same cluster of the same instance.
    uint first_of_group = 3u * (gl_GlobalInvocationID.x - thread);
    for (uint corner = 3u * thread; corner < 3u * thread + 3u; corner++) {
        uint vertex = corner_vertices[corner];
        uint owner = 3u * (thread - min(rank, thread));
        while (corner_vertices[owner] != vertex) owner++;
        survivor_indices[first_of_group + corner] = first_of_group + owner;
        if (owner == corner) store(run, first_of_group + corner, skin(run, vertices[vertex], vertex, pose));
    }
}
