// What an instance plays on top of its clip: weighted layers, a pose of the caller's own, and turns of single joints.
// src/render/store/posing.rs does the same on the CPU.
#include "lib/clips.glsl"

layout(constant_id = 50) const bool MIXES = false; // some instance of the model IS_MIXED

HOST const uint MAX_LAYERS = 8u;

// A clip with a clock and a weight of its own.
HOST struct ClipLayer {
    uint clip;      // in `clocks`, below a stamp that only the host reads
    uint mask;      // in `records`, a weight for each node; or 0. The flags are above it
    int anchor;     // a whole second of the frames' time
    float time;     // in the clip, at the anchor
    float speed;
    float duration; // of the clip
    uint weights;   // before its fade, and above that after it
    uint fade;      // in milliseconds: its start from the anchor, and above that its length
};
HOST const uint MASK_BITS = 0x0FFFFFFFu, PLAYS_ONCE = 0x10000000u, IS_ADDITIVE = 0x20000000u;
// In cycles. A layer that is meant to be at its start may be a hair before it, which is not its end.
HOST const float LOOP_SLACK = 0.00001;

// One for each row of the instance table that IS_MIXED.
HOST struct Mix {
    uint layers;     // the first, and from LAYER_COUNT_SHIFT on how many
    uint turns;      // in `records`
    uint turn_count;
    uint pose;       // in `records`, a translation, rotation and scale for each node, in place of its clip; or 0
};
HOST const uint LAYER_COUNT_SHIFT = 28u;

// Three words of `records`.
HOST struct JointTurn {
    uint node;
    uint looks;
    float limit;   // of a look, in radians
    float weight;
    vec4 rotation; // about the model's axes; for a look, from +Z ahead and +Y up to the node's axes
    vec3 target;   // in the world
};

readonly buffer Mixes { Mix mixes[]; };
readonly buffer ClipLayers { ClipLayer clip_layers[]; };

// A layer at the frame's time.
struct Playing {
    Playhead playhead;
    float weight;
    uint mask;
};

Playing playing_of(ClipLayer layer) {
    Clock clock = clocks[layer.clip & 0xFFFFu];
    int seconds = clock.second - layer.anchor;
    float time = layer.time + layer.speed * clock.fraction;
    if ((layer.mask & PLAYS_ONCE) != 0u || layer.duration <= 0.0) {
        time = clamp(time + layer.speed * float(seconds), 0.0, layer.duration);
    } else {
        // Whole cycles overflow out of the product, so it stays smooth however long the layer has played.
        float rate = layer.speed / layer.duration;
        float cycles = sign(rate) * float(uint(fract(abs(rate)) * 4294967296.0) * uint(seconds)) / 4294967296.0;
        time = max(fract(cycles + time / layer.duration + LOOP_SLACK) - LOOP_SLACK, 0.0) * layer.duration;
    }
    vec2 weights = unpackUnorm2x16(layer.weights);
    float since = 1000.0 * (float(seconds) + clock.fraction) - float(bitfieldExtract(int(layer.fade), 0, 16));
    float done = layer.fade >> 16 == 0u ? 1.0 : since / float(layer.fade >> 16);
    float weight = done >= 1.0 ? weights.y : mix(weights.x, weights.y, smoothstep(0.0, 1.0, done));
    return Playing(Playhead(clock.record, time), weight, layer.mask);
}

// Whether it blends the whole body toward its clip.
bool is_whole(Playing playing) {
    return (playing.mask & (MASK_BITS | IS_ADDITIVE)) == 0u;
}

float weight_on(Playing playing, uint node) {
    uint mask = playing.mask & MASK_BITS;
    return mask == 0u ? playing.weight : playing.weight * record_word(mask + node / 4u)[node % 4u];
}

// Along the shorter arc, though not at an even speed, which takes no trigonometry.
vec4 nlerp(vec4 from, vec4 to, float t) {
    return normalize(mix(from, dot(from, to) < 0.0 ? -to : to, t));
}

// What a turn makes of a node's rotation in its parent.
vec4 turned(uint turn, Instance instance, mat3x4 parent, vec3 translation, vec4 rotation) {
    vec4 header = record_word(turn), own = record_word(turn + 1u);
    if (records[turn].y == 0u) {
        vec4 frame = unit_quaternion(rotation_in(parent));
        return quat_mul(quat_mul(conjugate(frame), quat_mul(nlerp(NO_ROTATION, own, header.w), frame)), rotation);
    }
    vec3 target = rotate(conjugate(instance.rotation), record_word(turn + 2u).xyz - instance.translation) / instance.scale;
    vec4 gaze = quat_mul(rotation, own);
    vec3 way = rotate(conjugate(gaze), unit(untransform_vector(parent, target - transform_point(parent, translation))));
    // To the side and then up, so that the head stays level.
    vec2 angles = vec2(way.xz == vec2(0.0) ? 0.0 : atan(way.x, way.z), asin(clamp(way.y, -1.0, 1.0)));
    angles *= 0.5 * header.w * min(header.z / max(length(angles), 1e-9), 1.0);
    vec4 look = quat_mul(vec4(0.0, sin(angles.x), 0.0, cos(angles.x)), vec4(-sin(angles.y), 0.0, 0.0, cos(angles.y)));
    return normalize(quat_mul(quat_mul(gaze, look), conjugate(own)));
}
