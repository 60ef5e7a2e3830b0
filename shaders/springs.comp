#version 460
// Moves every instance's springs one step on, by the Verlet rule of VRMC_springBone 1.0.
//
// They swing in the model's space, so that an instance's scale and distance from the origin do not change
// their motion. As the instance moves through the world, their tails are left behind in that space.
#define RUNS_UP
#include "lib/hierarchy.glsl"
#include "lib/spring_state.glsl"

layout(push_constant) uniform SpringsConstants {
    uint row_count;
    uint troop_bits;
    uint restart;
    float seconds; // of a step
    float share;   // of the way from where it last stepped to where it is now, that an instance goes in this step
} push;

// A joint of a spring.
HOST struct Swing {
    vec3 tail;
    float hit_radius;
    vec3 gravity;
    float stiffness;
    float drag;
    uint center;
    uint first_collider;
    uint collider_count;
    vec3 axis; // of its limit, or 0; see `SwingLimit` in src/model/avatar.rs
    float half_width;
    vec2 least;
    vec2 most;
};

#define Shape uint
HOST const Shape OUTSIDE_CAPSULE = 0u, INSIDE_CAPSULE = 1u, PLANE = 2u;

HOST struct Collider {
    vec3 from;
    float radius;
    vec3 to; // or a plane's normal
    uint shape;
    uint node;
};

readonly buffer Swings { Swing swings[]; };
readonly buffer Colliders { Collider colliders[]; };

// Nobody runs this many of their own lengths a second, or turns by a quarter in one step: they teleport.
const float TELEPORT_SPEED = 15.0, TELEPORT_HALF_COSINE = 0.707;

const float HIDDEN = 1e30; // in place of a tail's earlier place

// What a node does to a radius. A ball stays a ball, so under uneven scale it takes the largest.
float scale_of(mat3x4 rows) {
    vec3 squares = rows[0].xyz * rows[0].xyz + rows[1].xyz * rows[1].xyz + rows[2].xyz * rows[2].xyz;
    return sqrt(max(squares.x, max(squares.y, squares.z)));
}

// What has happened to a member since its last step.
struct Motion {
    vec4 rotation; // in the world
    vec4 turn;     // from its space then to its space now
    vec3 shift;
    bool restarts;
    bool looped;
};
shared Motion motions[MAX_TROOP];

Motion move_instance(Member member) {
    Instance instance = instances[member.row];
    Stepped last = stepped[member.row];
    Motion motion = Motion(instance.rotation, NO_ROTATION, vec3(0.0), push.restart != 0u || !has_stepped(instance, member.row), false);
    vec3 translation = instance.translation;
    if (!motion.restarts) {
        motion.looped = member.playhead.record == last.record
                     && member.playhead.time < last.clip_time - 0.5 * record_word(member.playhead.record + CLIP_MIN).w;
        vec4 rotation = last.rotation == instance.rotation ? last.rotation : slerp(last.rotation, instance.rotation, push.share);
        vec3 travel = (instance.translation - last.translation) * push.share;
        motion.turn = quat_mul(conjugate(rotation), last.rotation);
        motion.shift = rotate(conjugate(rotation), -travel) / instance.scale;
        bool jumped = length(motion.shift) > TELEPORT_SPEED * rig.extent * push.seconds || abs(motion.turn.w) < TELEPORT_HALF_COSINE;
        if (jumped || last.epoch != instance.epoch) {
            // A sudden stop would kick them too, so they feel the last step again.
            motion.turn = last.last_turn;
            motion.shift = last.last_shift;
        } else {
            motion.rotation = rotation;
            translation = last.translation + travel;
        }
    }
    stepped[member.row] = Stepped(motion.rotation, translation, member.playhead.time, motion.turn, motion.shift, instance.epoch, instance.clip,
                                  member.playhead.record);
    return motion;
}

vec3 nearest_on(vec3 from, vec3 along, vec3 point) {
    return from + along * clamp(dot(point - from, along) / max(dot(along, along), 1e-20), 0.0, 1.0);
}

vec3 collide(vec3 tail, float hit_radius, Collider collider, mat3x4 model_from_node) {
    vec3 from = transform_point(model_from_node, collider.from);
    collider.radius *= scale_of(model_from_node);
    if (collider.shape == PLANE) {
        vec3 normal = unit(transform_vector(model_from_node, collider.to));
        return tail - normal * min(dot(tail - from, normal) - hit_radius, 0.0);
    }
    vec3 along = transform_point(model_from_node, collider.to) - from;
    vec3 outward = tail - nearest_on(from, along, tail);
    float apart = length(outward);
    float allowed = collider.shape == INSIDE_CAPSULE ? min(apart, collider.radius - hit_radius) : max(apart, collider.radius + hit_radius);
    return tail + unit(outward) * (allowed - apart);
}

// The edge of a panel runs along `across`, and gives way only `outward`. A knee can pop through it in one step, so
// what is a little way outside of it lifts it too.
vec3 collide_panel(vec3 tail, Swing swing, vec3 across, vec3 outward, Collider collider, mat3x4 model_from_node) {
    vec3 from = transform_point(model_from_node, collider.from), along = transform_point(model_from_node, collider.to) - from;
    collider.radius *= scale_of(model_from_node);
    vec3 on_edge = tail + across * clamp(dot(nearest_on(from, along, tail) - tail, across), -swing.half_width, swing.half_width);
    vec3 apart = on_edge - nearest_on(from, along, on_edge);
    float height = dot(apart, outward), reach = collider.radius + swing.hit_radius;
    float room = reach * reach - dot(apart, apart) + height * height;
    return room > 0.0 && height > -3.0 * reach ? tail + outward * max(sqrt(room) - height, 0.0) : tail;
}

// The nearest direction that a swing's limit allows, in its node's space.
vec3 limited(vec3 direction, Swing swing) {
    vec3 rest = unit(swing.tail), turn = cross(rest, direction);
    mat2x3 axes = mat2x3(swing.axis, cross(rest, swing.axis));
    turn = axes * clamp(unit(turn) * atan(length(turn), dot(rest, direction)) * axes, swing.least, swing.most);
    return rest * cos(length(turn)) + cross(unit(turn), rest) * sin(length(turn));
}

// Where a tail's earlier place is, now that the clip or the instance has moved on.
vec3 carried(vec3 place, uint member, uint swing) {
    if (motions[member].looped) {
        uint record = troop[member].playhead.record, at = record + records[record + CLIP_MAX].w + 3u * swing;
        place = transform_point(mat3x4(record_word(at), record_word(at + 1u), record_word(at + 2u)), place);
    }
    // A spring with a centre feels only what moves within that.
    return swings[swing].center == NONE ? rotate(motions[member].turn, place) + motions[member].shift : place;
}

vec4 swung(uint member, uint index, mat3x4 model_from_node) {
    Swing swing = swings[index];
    swing.hit_radius *= scale_of(model_from_node);
    uint own = troop[member].row * rig.swing_count + index;
    mat3x4 model_from_center = swing.center == NONE ? IDENTITY : scratch[posed_index(member, swing.center)].matrix;
    vec3 head = origin_of(model_from_node), bone = transform_vector(model_from_node, swing.tail);
    vec3 next = head + bone, now;
    // A bone that a clip has hidden starts from rest when it shows again.
    if (bone == vec3(0.0)) {
        tails[own] = Tail(vec3(0.0), vec3(HIDDEN), NO_ROTATION);
        return NO_ROTATION;
    }
    bool restarts = motions[member].restarts || tails[own].before.x == HIDDEN;
    if (!restarts) {
        now = carried(tails[own].now, member, index);
        vec3 inertia = transform_vector(model_from_center, now - carried(tails[own].before, member, index)) * (1.0 - swing.drag);
        vec3 pull = unit(bone) * swing.stiffness + rotate(conjugate(motions[member].rotation), swing.gravity);
        next = transform_point(model_from_center, now) + inertia + pull * push.seconds;
        next = head + unit(next - head) * length(bone);
        vec3 across = unit(transform_vector(model_from_node, swing.axis));
        for (uint i = 0u; i < swing.collider_count; i++) {
            Collider collider = colliders[swing.first_collider + i];
            mat3x4 model_from_collider = scratch[posed_index(member, collider.node)].matrix;
            if (swing.half_width > 0.0 && collider.shape == OUTSIDE_CAPSULE) {
                // A knee would come through the middle of a long one.
                bool is_long = length(bone) > 2.0 * (collider.radius + swing.hit_radius);
                for (float share = is_long ? 0.5 : 1.0; share <= 1.0; share += 0.25) {
                    vec3 along = unit(next - head);
                    next = collide_panel(head + along * share * length(bone), swing, across, unit(cross(across, along)), collider, model_from_collider);
                }
            } else {
                next = collide(next, swing.hit_radius, collider, model_from_collider);
            }
            next = head + unit(next - head) * length(bone);
        }
        if (swing.axis != vec3(0.0)) {
            vec3 allowed = limited(unit(untransform_vector(model_from_node, next - head)), swing);
            next = head + transform_vector(model_from_node, allowed * length(swing.tail));
        }
    }
    vec3 stored = untransform_vector(model_from_center, next - origin_of(model_from_center));
    vec4 rotation = arc(unit(swing.tail), unit(untransform_vector(model_from_node, next - head)));
    tails[own] = Tail(stored, restarts ? stored : now, rotation);
    return rotation;
}

void main() {
    troop_bits = push.troop_bits;
    for (uint first = gl_WorkGroupID.x << troop_bits; first < push.row_count; first += gl_NumWorkGroups.x << troop_bits) {
        uint place = gl_LocalInvocationIndex, row = first + place;
        if (troop_lane() == 0u) {
            troop[place].level = NONE;
            if (row < push.row_count && instances[row].clip != NONE && (instances[row].clip != REST_CLIP || (instances[row].epoch & IS_MIXED) != 0u)) {
                troop[place] = member_of(row, 0u);
                motions[place] = move_instance(troop[place]);
            } else if (row < push.row_count) {
                stepped[row].clip = NONE;
            }
        }
        walk_hierarchy();
    }
}
