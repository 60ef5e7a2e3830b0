// What the springs keep from one step to the next. `springs.comp` writes it.
#include "lib/instances.glsl"

// The end of one swinging bone: in the model's space, or in that of its spring's centre.
HOST struct Tail {
    vec3 now;
    vec3 before;
    vec4 rotation; // what the swing adds to the node's own
};

// One instance at its last step.
HOST struct Stepped {
    vec4 rotation;
    vec3 translation;
    float clip_time;
    vec4 last_turn; // how that step moved it, in its own space
    vec3 last_shift;
    uint epoch;
    uint clip;
    uint record; // of the clip that `clip_time` is in
};

buffer Tails { Tail tails[]; };
buffer SteppedInstances { Stepped stepped[]; };

// Whether the state is this instance's, and not that of one that had its row before.
bool has_stepped(Instance instance, uint row) {
    return stepped[row].epoch >> TELEPORT_BITS == instance.epoch >> TELEPORT_BITS && stepped[row].clip == instance.clip;
}

// What the last step has added to the rotation of one of an instance's `count` spring joints.
vec4 last_swing(uint row, uint count, uint swing) {
    return has_stepped(instances[row], row) ? tails[row * count + swing].rotation : vec4(0.0, 0.0, 0.0, 1.0);
}
