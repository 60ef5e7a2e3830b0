// One model's instance table, and the records that its rows point to.
#include "lib/common.glsl"

HOST struct Instance {
    vec4 rotation;
    vec3 translation;
    float scale;
    float time_offset;
    uint clip;       // in `clocks`; NONE in a row that is not in use
    uint appearance; // in `records`; NONE for the one that the model's instances share
    uint epoch;      // how often it has teleported and two flags, below how often the row has been taken
};
HOST const uint TELEPORT_BITS = 16u;
// It has a `Mix`; and it stands on another's joint.
HOST const uint TELEPORTS = 0x3FFFu, IS_MIXED = 0x4000u, IS_ATTACHED = 0x8000u;
HOST const uint REST_CLIP = 0u;

// Where a clip's record is, and the frame's time within the clip.
HOST struct Clock {
    uint record;
    float time;
    int second; // the frame's time itself, for layers
    float fraction;
};

// A clip's record, in 16-byte words. Tracks follow, and are found by their distance from its start.
HOST const uint CLIP_MIN = 0u;   // the box around the model through the whole clip; then its duration
HOST const uint CLIP_MAX = 1u;   // then where its loop jumps are: three rows for each spring joint
HOST const uint CLIP_STRETCH = 2u; // how many times its size at rest the clip makes anything, at most; then how far dual quaternions bulge out of the box; then 1 if starting again jolts its springs
HOST const uint CLIP_NODES = 3u; // for each node its translation, rotation, scale and their tracks; then a word for each morph
HOST const uint WORDS_PER_NODE = 4u;
// Where the first three words of a clip's record stand for every pose of the instances that are mixed.
HOST const uint ENVELOPE = 1u;

// An appearance's record. Its first word is this; a bit for each part follows, set if it is shown.
HOST struct Appearance {
    uint morphs;  // the distance to a word for each morph, whether it is set and its weight; or 0
    uint offsets; // the distance to a translation, rotation and scale for each node; or 0
    float reach;  // how far it can take the model out of a clip's box, before the clip's stretch
    uint unused;
};

readonly buffer Instances { Instance instances[]; };
readonly buffer Clocks { Clock clocks[]; };
// The first word says where the shared appearance is.
readonly buffer Records { uvec4 records[]; };

vec4 record_word(uint index) {
    return uintBitsToFloat(records[index]);
}

uint appearance_record(Instance instance) {
    return instance.appearance == NONE ? records[0].x : instance.appearance;
}

Appearance appearance_at(uint record) {
    uvec4 word = records[record];
    return Appearance(word.x, word.y, uintBitsToFloat(word.z), 0u);
}

bool shows_part(uint appearance, uint part) {
    return (records[appearance + 1u + part / 128u][part / 32u % 4u] >> part % 32u & 1u) != 0u;
}
