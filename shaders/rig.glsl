// One model's skeleton and clips, and the instances that use them. The structs are those of
// src/render/layout.rs.

struct Trs {
    vec3 translation;
    vec4 rotation;
    vec3 scale;
};

// Nodes are sorted into levels, so that all a node depends on is in the levels before its own.
struct Node {
    Trs rest;
    vec3 constraint_axis;
    float constraint_weight;
    uint parent;
    uint constraint;
    uint constraint_source;
    uint swing; // or NONE
};
const uint UNCONSTRAINED = 0u, COPY_ROTATION = 1u, COPY_ROLL = 2u, AIM = 3u;

struct Joint {
    mat3x4 node_from_bind;
    vec4 bounds; // a sphere, in bind space, around the vertices that it moves
    uint node;
};

struct Track {
    uint first_time; // in `keys`, as is the next
    uint first_value;
    uint key_count;
    uint interpolation;
};
const uint STEP = 0u, LINEAR = 1u, CUBIC = 2u;

struct Morph {
    float weight;
    uint fixed_weight; // whether the user has set it, so that clips may not
    float reach;       // its longest delta
    uint table;
    uint first_block;
    uint block_count;
};

// A joint of a spring.
struct Swing {
    vec3 tail;
    float hit_radius;
    vec3 gravity;
    float stiffness;
    float drag;
    uint center;
    uint first_collider;
    uint collider_count;
};

struct Collider {
    vec3 from;
    float radius;
    vec3 to; // or a plane's normal
    uint shape;
    uint node;
};
const uint OUTSIDE_CAPSULE = 0u, INSIDE_CAPSULE = 1u, PLANE = 2u;

struct Instance {
    vec4 rotation;
    vec3 translation;
    float scale;
    float time_offset;
    uint pose;
    uint first_tail;
};

// A node while its instance is being posed: first its own transform, then its place in the model.
struct Posed {
    mat3x4 matrix;
    vec4 rotation; // in its parent
};

struct Tail {
    vec3 now;
    vec3 before;
    vec4 turn; // what the swing adds to the node's rotation
};

layout(push_constant) uniform Troupe {
    vec3 rest_center;
    float time;
    float duration;
    uint first_track; // three for each node, then one for each morph
    uint first_instance;
    uint instance_count;
    uint node_count;
    uint level_count;
    uint joint_count;
    uint morph_count;
    uint springs;
    float step_seconds;
} troupe;
const uint NO_SPRINGS = 0u, APPLY_SPRINGS = 1u, STEP_SPRINGS = 2u, RESTART_SPRINGS = 3u;

layout(set = 0, binding = 0) readonly buffer Nodes { Node nodes[]; };
layout(set = 0, binding = 1) readonly buffer Levels { uint level_ends[]; };
layout(set = 0, binding = 2) readonly buffer Offsets { Trs offsets[]; };
layout(set = 0, binding = 3) readonly buffer Joints { Joint joints[]; };
layout(set = 0, binding = 4) readonly buffer Tracks { Track tracks[]; };
layout(set = 0, binding = 5) readonly buffer Keys { float keys[]; };
layout(set = 0, binding = 6) readonly buffer Morphs { Morph morphs[]; };
layout(set = 0, binding = 7) readonly buffer Swings { Swing swings[]; };
layout(set = 0, binding = 8) readonly buffer Colliders { Collider colliders[]; };
layout(set = 0, binding = 9) readonly buffer Instances { Instance instances[]; };
layout(set = 0, binding = 10) coherent buffer Scratch { Posed scratch[]; };
layout(set = 0, binding = 11) buffer Tails { Tail tails[]; };
layout(set = 0, binding = 12) writeonly buffer Poses { uvec4 poses[]; };
