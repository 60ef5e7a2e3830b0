// Walks the skeletons of a troop: the few instances that one workgroup poses side by side. A skeleton has
// only a few nodes at each depth, so one instance alone would leave most threads idle.
//
// The shader that includes this defines `swung`, and fills `troop` in.
#include "lib/mixing.glsl"
#include "lib/poses.glsl"
#include "lib/variant.glsl"

HOST const uint TROOP_THREADS = 256u, MAX_TROOP = 32u;
layout(local_size_x = TROOP_THREADS) in;

#define Constraint uint
HOST const Constraint UNCONSTRAINED = 0u, COPY_ROTATION = 1u, COPY_ROLL = 2u, AIM = 3u;

// Nodes are sorted by depth, so that all a node depends on comes at a lesser depth than its own.
HOST struct Node {
    vec4 rest_rotation;
    vec3 constraint_axis;
    float constraint_weight;
    uint parent;
    uint level_count; // how many levels of detail need it
    uint swing;       // or NONE
    uint constraint;
    uint constraint_source;
};

// A node while its instance is being posed: first its own transform, then its place in the model.
HOST struct Posed {
    mat3x4 matrix;
    vec4 rotation; // in its parent
};

readonly buffer Nodes { Node nodes[]; };
readonly buffer Depths { uint depth_ends[]; };
coherent buffer Scratch { Posed scratch[]; };

struct Member {
    uint row;
    uint level; // NONE for a place in the troop that nobody takes
    Playhead playhead;
    uint appearance;
};
shared Member troop[MAX_TROOP];

// A troop has 1 << `troop_bits` places. Neighbouring threads take one node of several members, so that
// they read the same tracks.
uint troop_bits;

// Each thread works for one member, on every `troop_stride()`th node from `troop_lane()` on.
#define troop_member() (gl_LocalInvocationIndex & ((1u << troop_bits) - 1u))
#define troop_lane() (gl_LocalInvocationIndex >> troop_bits)
#define troop_stride() (TROOP_THREADS >> troop_bits)

#ifndef is_posed
#define is_posed(member, node) (member.level < nodes[node].level_count)
#endif

// For each member, its layers that count, from the bottom up. The first is its clip, or a layer that hides that.
struct Blend {
    uint layer_count;
    uint pose; // in place of the first layer; or 0
    uint turns;
    uint turn_count;
};
shared Blend blends[MIXES ? MAX_TROOP : 1u];
shared Playing playing_layers[MIXES ? MAX_TROOP * (MAX_LAYERS + 1u) : 1u];
#define playing_layer(index) playing_layers[(index) * MAX_TROOP + troop_member()]

// For this thread's place in the troop. The playhead is that of the layer that shows most.
Member member_of(uint row, uint level) {
    Instance instance = instances[row];
    Member member = Member(row, level, playhead_of(instance), appearance_record(instance));
    if (!MIXES) return member;
    Mix own = Mix(0u, 0u, 0u, 0u);
    if ((instance.epoch & IS_MIXED) != 0u) own = mixes[row];
    if (own.pose != 0u) member.playhead = Playhead(clocks[REST_CLIP].record, 0.0);
    playing_layer(0u) = Playing(member.playhead, 1.0, 0u);
    uint count = 1u, first = own.layers & ((1u << LAYER_COUNT_SHIFT) - 1u);
    for (uint index = 0u; index < own.layers >> LAYER_COUNT_SHIFT; index++) {
        Playing playing = playing_of(clip_layers[first + index]);
        if (is_whole(playing) && playing.weight >= 0.5) member.playhead = playing.playhead;
        if (is_whole(playing) && playing.weight >= 1.0) count = own.pose = 0u;
        if (playing.weight > 0.0) playing_layer(count++) = playing;
    }
    blends[troop_member()] = Blend(count, own.pose, own.turns, own.turn_count);
    return member;
}

uint posed_index(uint member, uint node) {
    return ((gl_WorkGroupID.x * rig.node_count + node) << troop_bits) + member;
}

void troop_barrier() {
    groupMemoryBarrier();
    barrier();
}

// The rotation that the springs add to a node, which the clip has put at `model_from_node`.
vec4 swung(uint member, uint swing, mat3x4 model_from_node);

// A translation, a rotation and a scale.
mat3x4 transform_at(uint at) {
    return mat3x4(record_word(at), record_word(at + 1u), record_word(at + 2u));
}

mat3x4 sample_clip(Playhead playhead, uint node) {
    uint at = playhead.record + CLIP_NODES + WORDS_PER_NODE * node;
    uvec4 tracks = records[at + 3u];
    return mat3x4(sample_track(playhead, tracks.x, record_word(at), false), sample_track(playhead, tracks.y, record_word(at + 1u), true),
                  sample_track(playhead, tracks.z, record_word(at + 2u), false));
}

mat3x4 sample_layers(uint node) {
    Blend blend = blends[troop_member()];
    mat3x4 sum = blend.pose != 0u ? transform_at(blend.pose + 3u * node) : mat3x4(vec4(0.0), NO_ROTATION, vec4(0.0));
    for (uint index = uint(blend.pose != 0u); index < blend.layer_count; index++) {
        Playing playing = playing_layer(index);
        float weight = weight_on(playing, node);
        if (weight == 0.0) continue;
        mat3x4 own = sample_clip(playing.playhead, node);
        if ((playing.mask & IS_ADDITIVE) != 0u) {
            mat3x4 start = transform_at(playing.playhead.record + CLIP_NODES + WORDS_PER_NODE * node);
            vec4 turn = nlerp(NO_ROTATION, quat_mul(conjugate(start[1]), own[1]), weight);
            sum = mat3x4(sum[0] + weight * (own[0] - start[0]), quat_mul(sum[1], turn), sum[2] + weight * (own[2] - start[2]));
        } else {
            sum = weight >= 1.0 ? own : mat3x4(mix(sum[0], own[0], weight), nlerp(sum[1], own[1], weight), mix(sum[2], own[2], weight));
        }
    }
    return sum;
}

// Until the walk reaches a node, its matrix holds its translation and scale.
Posed sample_node(Member member, uint node) {
    mat3x4 own = MIXES ? sample_layers(node) : sample_clip(member.playhead, node);
    vec4 translation = own[0], rotation = own[1], scale = own[2];
    uint offsets = appearance_at(member.appearance).offsets;
    if (offsets != 0u) {
        uint at = member.appearance + offsets + 3u * node;
        translation += record_word(at);
        rotation = quat_mul(rotation, record_word(at + 1u));
        scale *= record_word(at + 2u);
    }
    return Posed(mat3x4(translation, scale, vec4(0.0)), rotation);
}

// VRMC_node_constraint 1.0.
vec4 constrained_rotation(Node node, vec3 translation, mat3x4 parent, Posed source) {
    vec4 rest = node.rest_rotation, source_rest = nodes[node.constraint_source].rest_rotation;
    vec4 target;
    if (node.constraint == COPY_ROTATION) {
        target = quat_mul(rest, quat_mul(conjugate(source_rest), source.rotation));
    } else if (node.constraint == COPY_ROLL) {
        vec4 own = quat_mul(conjugate(rest), quat_mul(quat_mul(source.rotation, conjugate(source_rest)), rest));
        target = quat_mul(rest, quat_mul(conjugate(arc(node.constraint_axis, rotate(own, node.constraint_axis))), own));
    } else {
        vec3 to_source = untransform_vector(parent, origin_of(source.matrix) - transform_point(parent, translation));
        target = quat_mul(arc(rotate(rest, node.constraint_axis), unit(to_source)), rest);
    }
    return slerp(rest, target, node.constraint_weight);
}

void place_node(uint member, uint index) {
    Node node = nodes[index];
    Posed own = scratch[posed_index(member, index)];
    vec3 translation = own.matrix[0].xyz, scale = own.matrix[1].xyz;
    mat3x4 parent = node.parent == NONE ? IDENTITY : scratch[posed_index(member, node.parent)].matrix;
    if (AVATAR && node.constraint != UNCONSTRAINED) {
        own.rotation = constrained_rotation(node, translation, parent, scratch[posed_index(member, node.constraint_source)]);
    }
    for (uint i = 0u; MIXES && i < blends[member].turn_count; i++) {
        uint turn = blends[member].turns + 3u * i;
        if (records[turn].x == index) own.rotation = turned(turn, instances[troop[member].row], parent, translation, own.rotation);
    }
    if (AVATAR && node.swing != NONE) {
        own.rotation = quat_mul(own.rotation, swung(member, node.swing, compose(parent, affine(translation, own.rotation, scale))));
    }
    scratch[posed_index(member, index)] = Posed(compose(parent, affine(translation, own.rotation, scale)), own.rotation);
}

// Leaves each node's place in its model in `scratch`.
void walk_hierarchy() {
    troop_barrier();
    Member member = troop[troop_member()];
    for (uint node = troop_lane(); node < rig.node_count; node += troop_stride()) {
        if (is_posed(member, node)) scratch[posed_index(troop_member(), node)] = sample_node(member, node);
    }
    uint first = 0u;
    for (uint depth = 0u; depth < rig.depth_count; depth++) {
        uint end = depth_ends[depth];
        troop_barrier();
        for (uint node = first + troop_lane(); node < end; node += troop_stride()) {
            if (is_posed(member, node)) place_node(troop_member(), node);
        }
        first = end;
    }
    troop_barrier();
}
