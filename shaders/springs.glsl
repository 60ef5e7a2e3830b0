// VRMC_springBone 1.0, in the model's space, so that an instance's scale does not change its motion.

vec3 collide(vec3 tail, float hit_radius, Collider collider, mat3x4 model_from_node) {
    vec3 from = transform_point(model_from_node, collider.from);
    if (collider.shape == PLANE) {
        vec3 normal = unit(transform_vector(model_from_node, collider.to));
        return tail - normal * min(dot(tail - from, normal) - hit_radius, 0.0);
    }
    vec3 along = transform_point(model_from_node, collider.to) - from;
    vec3 outward = tail - from - along * clamp(dot(tail - from, along) / max(dot(along, along), 1e-20), 0.0, 1.0);
    float apart = length(outward);
    float allowed = collider.shape == INSIDE_CAPSULE ? min(apart, collider.radius - hit_radius) : max(apart, collider.radius + hit_radius);
    return tail + unit(outward) * (allowed - apart);
}

// Moves the tail one step on. `model_from_node` is where the clip has put the node; `posed` is where
// this instance's nodes start in `scratch`.
Tail step_tail(Swing swing, Tail tail, mat3x4 model_from_node, vec4 instance_rotation, uint posed) {
    mat3x4 model_from_center = swing.center == NONE ? IDENTITY : scratch[posed + swing.center].matrix;
    vec3 head = origin_of(model_from_node), bone = transform_vector(model_from_node, swing.tail);
    vec3 next = head + bone;
    if (troupe.springs == STEP_SPRINGS) {
        vec3 inertia = transform_vector(model_from_center, tail.now - tail.before) * (1.0 - swing.drag);
        vec3 pull = unit(bone) * swing.stiffness + rotate(conjugate(instance_rotation), swing.gravity);
        next = transform_point(model_from_center, tail.now) + inertia + pull * troupe.step_seconds;
        next = head + unit(next - head) * length(bone);
        for (uint i = 0u; i < swing.collider_count; i++) {
            Collider collider = colliders[swing.first_collider + i];
            next = collide(next, swing.hit_radius, collider, scratch[posed + collider.node].matrix);
            next = head + unit(next - head) * length(bone);
        }
    }
    vec3 stored = untransform_vector(model_from_center, next - origin_of(model_from_center));
    vec4 toward = arc(unit(swing.tail), unit(untransform_vector(model_from_node, next - head)));
    return Tail(stored, troupe.springs == STEP_SPRINGS ? tail.now : stored, toward);
}
