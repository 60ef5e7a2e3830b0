// The pose buffer: a block of 16-byte words for each row of the instance table. `pose.comp` writes it.

HOST struct Rig {
    vec3 rest_center;
    float extent; // the model's largest, at rest
    uint pose_words;
    uint node_count;
    uint depth_count;
    uint joint_count;
    uint morph_count;
    uint swing_count;
};
uniform Rigs { Rig rig; };

const uint POSE_ANCHOR = 0u; // the centre of its rest bounds, and its scale
const uint POSE_STATE = 1u;  // how many morphs are active, how far they reach, and its appearance
HOST const uint POSE_JOINTS = 2u; // three rows for each joint; then a word for each active morph

#ifdef WRITES_POSES
#define POSE_ACCESS coherent
#else
#define POSE_ACCESS readonly
#endif
// lavapipe takes as long over 64 bits as over 32, so shaders that have such integers load those.
#ifdef HAS_INT64
POSE_ACCESS buffer Poses { u64vec2 poses[]; };
uvec4 pose_bits(uint index) {
    u64vec2 halves = poses[index];
    return uvec4(unpackUint2x32(halves.x), unpackUint2x32(halves.y));
}
#else
POSE_ACCESS buffer Poses { uvec4 poses[]; };
#define pose_bits(index) poses[index]
#endif
// Only for DUAL_QUATERNIONS: see `rotation_in`.
POSE_ACCESS buffer JointRotations { vec4 joint_rotations[]; };

// A joint has three words in the pose buffer, and one rotation.
uint rotation_index(uint pose, uint joint) {
    return pose / 3u + joint;
}

vec4 pose_word(uint index) {
    return uintBitsToFloat(pose_bits(index));
}

mat3x4 joint_matrix(uint pose, uint joint) {
    uint at = pose + POSE_JOINTS + 3u * joint;
    return mat3x4(pose_word(at), pose_word(at + 1u), pose_word(at + 2u));
}

// The size of an instance's figure, in the world.
float figure_size(uint pose) {
    return rig.extent * pose_word(pose + POSE_ANCHOR).w;
}

uint active_morphs(uint pose) {
    return pose + POSE_JOINTS + 3u * rig.joint_count;
}
