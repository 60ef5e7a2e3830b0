#version 460
// Poses the listed instances of one model, whatever their clips: writes their joint matrices and active morphs.
#define WRITES_POSES
#include "lib/hierarchy.glsl"
#include "lib/lists.glsl"
#include "lib/spring_state.glsl"

layout(push_constant) uniform PoseConstants {
    Lists lists;
    uint max_troop_bits;
} push;

HOST struct Joint {
    mat3x4 node_from_bind;
    uint node;
    uint level_count; // how many levels of detail use it
};

HOST struct Morph {
    float reach; // its longest delta
    uint table;
    uint first_block;
    uint block_count;
};

readonly buffer Joints { Joint joints[]; };
readonly buffer Morphs { Morph morphs[]; };

vec4 swung(uint member, uint swing, mat3x4 model_from_node) {
    return last_swing(troop[member].row, rig.swing_count, swing);
}

// The instance at this place in all the lists together.
Member listed_member(uint index) {
    for (uint level = 0u; level < LEVELS; level++) {
        uint count = list_length(push.lists, level);
        if (index < count) return member_of(listed_row(push.lists, level, index), level);
        index -= count;
    }
    return Member(0u, NONE, Playhead(0u, 0.0), 0u);
}

float morph_weight(Member member, uint morph) {
    uint set = appearance_at(member.appearance).morphs;
    if (set != 0u && records[member.appearance + set + morph].x != 0u) return record_word(member.appearance + set + morph).y;
    uint at = CLIP_NODES + WORDS_PER_NODE * rig.node_count + morph;
    float sum = 0.0;
    for (uint index = 0u; index < (MIXES ? blends[troop_member()].layer_count : 1u); index++) {
        Playing playing = MIXES ? playing_layer(index) : Playing(member.playhead, 1.0, 0u);
        uvec4 word = records[playing.playhead.record + at];
        // A wave of the arm must not wipe the face.
        if ((playing.mask & MASK_BITS) != 0u && word.xy == records[clocks[REST_CLIP].record + at].xy) continue;
        float own = sample_track(playing.playhead, word.y, uintBitsToFloat(word), false).x;
        bool adds = (playing.mask & IS_ADDITIVE) != 0u;
        sum = adds ? sum + playing.weight * (own - uintBitsToFloat(word.x)) : playing.weight >= 1.0 ? own : mix(sum, own, playing.weight);
    }
    return sum;
}

// Moves the morphs whose weight is not 0 to the front of the list, in order, and completes the pose.
void finish_pose(Member member, uint pose, vec4 anchor) {
    uint count = 0u;
    float reach = 0.0;
    for (uint index = 0u; MORPHS && index < rig.morph_count; index++) {
        float weight = pose_word(active_morphs(pose) + index).x;
        if (weight == 0.0) continue;
        Morph morph = morphs[index];
        poses[active_morphs(pose) + count++] = uvec4(floatBitsToUint(weight), morph.table, morph.first_block, morph.block_count);
        reach += abs(weight) * morph.reach;
    }
    poses[pose + POSE_ANCHOR] = floatBitsToUint(anchor);
    poses[pose + POSE_STATE] = uvec4(count, floatBitsToUint(reach), member.appearance, 0u);
}

void write_pose(Member member) {
    if (READS_OUT_OF_BOUNDS && troop_lane() == 0u && joints[joints.length()].node == NONE) return;
    Instance instance = instances[member.row];
    mat3x4 world_from_model = affine(instance.translation, instance.rotation, vec3(instance.scale));
    uint pose = member.row * rig.pose_words;
    for (uint index = troop_lane(); index < rig.joint_count; index += troop_stride()) {
        if (member.level >= joints[index].level_count) continue;
        mat3x4 model_from_node = scratch[posed_index(troop_member(), joints[index].node)].matrix;
        mat3x4 rows = compose(world_from_model, compose(model_from_node, joints[index].node_from_bind));
        for (uint row = 0u; row < 3u; row++) poses[pose + POSE_JOINTS + 3u * index + row] = floatBitsToUint(rows[row]);
        if (DUAL_QUATERNIONS) joint_rotations[rotation_index(pose, index)] = rotation_in(rows);
    }
    if (troop_lane() == 0u) finish_pose(member, pose, vec4(transform_point(world_from_model, rig.rest_center), instance.scale));
}

void main() {
    uint total = 0u;
    for (uint level = 0u; level < LEVELS; level++) total += list_length(push.lists, level);
    // Only the GPU knows how many are left after culling. Few are best spread over many workgroups.
    troop_bits = min(uint(findMSB(max(div_ceil(total, gl_NumWorkGroups.x), 1u) * 2u - 1u)), push.max_troop_bits);

    for (uint first = gl_WorkGroupID.x << troop_bits; first < total; first += gl_NumWorkGroups.x << troop_bits) {
        if (troop_lane() == 0u) troop[troop_member()] = listed_member(first + troop_member());
        barrier();
        Member member = troop[troop_member()];
        for (uint morph = troop_lane(); MORPHS && member.level != NONE && morph < rig.morph_count; morph += troop_stride()) {
            poses[active_morphs(member.row * rig.pose_words) + morph].x = floatBitsToUint(morph_weight(member, morph));
        }
        walk_hierarchy();
        if (member.level != NONE) write_pose(member);
        troop_barrier();
    }
}
