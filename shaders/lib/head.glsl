// Light that goes by the head as a whole, and not by the normals of its mesh. An artist draws a face and its hair
// as one round shape, so a nose or a lip casts no blotch.
#include "lib/guide.glsl"
#include "lib/poses.glsl"
#include "lib/surface.glsl"

// The material's head in the world, as the instance that is being shaded holds it.
Head posed_head() {
    Head head = material.head;
    mat3x4 rows = joint_matrix(shaded_pose, head.joint);
    vec3 up = transform_vector(rows, head.up);
    return Head(transform_point(rows, head.center), head.radius * length(up), unit(transform_vector(rows, head.forward)), head.joint, unit(up));
}

// What stands for N.L on a face: the normals of a cylinder round the head's axis, under the light laid level.
vec3 face_facing(Surface surface, vec3 to_light) {
    Head head = posed_head();
    mat3x2 level = transpose(mat2x3(cross(head.up, head.forward), head.forward));
    // A light near the head's axis has no side. Its edge runs across the face instead, so that nothing flips as it passes over.
    vec2 light = level * to_light;
    float sideways = min(length(light) / 0.6, 1.0), from_above = sign(dot(to_light, head.up));
    light /= max(length(light), 1e-6);
    vec3 facing;
    for (int i = 0; i < 3; i++) {
        vec3 outward = (surface.positions[i] - head.center) / head.radius;
        float height = dot(outward, head.up) + 0.15;
        if (FACE_SHADING == BY_MAP) {
            // The map says how far round to the character's left the light goes before a texel falls into shadow.
            mat3x4 uvs = surface.uvs;
            for (int column = 0; column < 3 && light.x < 0.0; column++) uvs[column].x = 1.0 - uvs[column].x;
            facing[i] = 2.0 * read(face_map, FACE_MAP, uvs, i).r - 1.0 + light.y;
        } else {
            // How far forward it is hardly counts, so the edge runs straight over nose and lips. It curves in
            // toward the chin and the crown.
            vec2 place = level * outward;
            float side = clamp(place.x * (1.1 + 0.45 * height * height), -1.0, 1.0);
            facing[i] = dot(light, vec2(side, sqrt(1.0 - side * side) * clamp(4.0 * place.y, -1.0, 1.0)));
        }
        facing[i] = mix(0.7 + 0.5 * from_above * height, facing[i], sideways);
    }
    return facing;
}

// 0 where the jaw shades the neck. Artists draw that shadow whatever the light, so it always falls mostly downward.
float clear_of_jaw(Surface surface, vec3 to_light) {
    Head head = posed_head();
    vec3 jaw = head.center + head.radius * (0.25 * head.forward - 0.55 * head.up);
    vec3 falling = -unit(0.6 * (to_light - head.up * dot(to_light, head.up)) + 0.25 * head.forward + 0.8 * head.up), clearance;
    for (int i = 0; i < 3; i++) {
        // A cone, so that the shadow ends below the chin.
        vec3 offset = (surface.positions[i] - jaw) / head.radius;
        float along = dot(offset, falling);
        clearance[i] = length(offset - along * falling) - 0.72 + 0.35 * along * along;
    }
    return clamp(clearance.x / max(spread(clearance), 1e-6) + 0.5, 0.0, 1.0);
}

// The ring of light on hair: a band round the head that leans toward the eye, cut up by the strands.
float hair_highlight(Surface surface) {
    Head head = posed_head();
    vec3 up = unit(head.up + 0.3 * (dot(head.up, surface.to_eye) * head.up - surface.to_eye) * dot(head.up, surface.to_eye));
    mat3x2 level = transpose(mat2x3(cross(head.up, head.forward), head.forward));
    vec3 inside;
    for (int i = 0; i < 3; i++) {
        vec3 outward = unit(surface.positions[i] - head.center);
        vec2 around = level * outward;
        float turn = atan(around.x, around.y);
        vec2 teeth = abs(2.0 * fract(turn * vec2(11.0, 29.0) / 3.14159265) - 1.0);
        float strands = teeth.y * teeth.y * (0.4 + teeth.x);
        float height = dot(mix(outward, surface.normals[i], 0.05), up) - material.hair_highlight.y;
        // It thins to nothing toward the silhouette.
        float width = material.hair_highlight.z * (0.2 + strands) * (1.6 * dot(outward, surface.to_eye) - 0.5);
        inside[i] = width - abs(height + 0.4 * width);
    }
    float on_skull = 1.0 - smoothstep(1.5, 1.9, distance(surface.positions[0], head.center) / head.radius);
    return clamp(inside.x / max(spread(inside), 1e-6) + 0.5, 0.0, 1.0) * on_skull * closeness_of(shaded_pose);
}

// The share of a brow or an eye that shows through hair. From behind, none does.
float shown_through_hair() {
    Head head = posed_head();
    return material.shown_through_hair * closeness_of(shaded_pose) * smoothstep(0.0, 0.5, dot(head.forward, ORTHOGRAPHIC ? -view.forward : unit(view.eye - head.center)));
}
