#version 460
// Stands instances on the joints that carry them. It poses only the nodes that lead to such a joint.
#define is_posed(member, node) (member.level != NONE && (records[push.sockets + node / 128u][node / 32u % 4u] >> node % 32u & 1u) != 0u)

layout(push_constant) uniform AttachConstants {
    uint link_count;
    uint troop_bits;
    uint sockets; // in `records`, a bit for each node that is needed
} push;

#include "lib/hierarchy.glsl"
#include "lib/spring_state.glsl"

HOST struct Link {
    uint parent; // a row of `instances`
    uint node;
    uint child;  // a row of `carried` and `placed`
    uint unused;
};

readonly buffer Links { Link links[]; };
// The children's table, in which they stand on their joints; and its copy, in which they stand in the world.
readonly buffer Carried { Instance carried[]; };
writeonly buffer Placed { Instance placed[]; };

vec4 swung(uint member, uint swing, mat3x4 model_from_node) {
    return last_swing(troop[member].row, rig.swing_count, swing);
}

void place(Link link) {
    Instance parent = instances[link.parent], child = carried[link.child];
    mat3x4 model_from_node = scratch[posed_index(troop_member(), link.node)].matrix;
    vec4 rotation = unit_quaternion(rotation_in(model_from_node));
    vec3 in_model = origin_of(model_from_node) + rotate(rotation, child.translation);
    placed[link.child].rotation = normalize(quat_mul(parent.rotation, quat_mul(rotation, child.rotation)));
    placed[link.child].translation = parent.translation + parent.scale * rotate(parent.rotation, in_model);
    placed[link.child].scale = parent.scale * child.scale;
}

void main() {
    troop_bits = push.troop_bits;
    for (uint first = gl_WorkGroupID.x << troop_bits; first < push.link_count; first += gl_NumWorkGroups.x << troop_bits) {
        uint index = first + troop_member();
        if (troop_lane() == 0u) {
            troop[troop_member()].level = NONE;
            if (index < push.link_count) troop[troop_member()] = member_of(links[index].parent, 0u);
        }
        walk_hierarchy();
        if (troop_lane() == 0u && index < push.link_count) place(links[index]);
        troop_barrier();
    }
}
