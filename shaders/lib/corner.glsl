// The varyings at one corner of a triangle.
#include "lib/geometry.glsl"
#include "lib/material.glsl"
#include "lib/material_morphs.glsl"
#include "lib/poses.glsl"
#include "lib/varyings.glsl"

vec3 label_color(uint number) {
    return 0.55 + 0.45 * cos(6.2831853 * (fract(float(number) * 0.618034) + vec3(0.0, 0.33, 0.67)));
}

vec3 weights_color(Vertex vertex) {
    vec3 color = vec3(0.0);
    for (uint i = 0u; i < influence_count(vertex); i++) {
        Influence influence = influence_of(vertex, i);
        color += influence.weight * label_color(influence.joint);
    }
    return color;
}

// What the instance's active morphs do to a vertex's look. Its list has a count, and then for each morph where its
// table is, and the ten numbers of a `Paint`.
void paint(inout vec2 uv, inout vec4 color, uint list, uint pose) {
    vec4 term = vec4(0.0);
    for (uint at = list + 1u; at < list + 1u + 11u * tables[list]; at += 11u) {
        float weight = weight_of(tables[at], pose);
        if (weight == 0.0) continue;
        uv += weight * uintBitsToFloat(uvec2(tables[at + 1u], tables[at + 2u]));
        color *= mix(vec4(1.0), numbers_at(at + 3u), weight);
        term += weight * numbers_at(at + 7u);
    }
    color = clamp(color + term, 0.0, 1.0);
}

Varyings corner_varyings(vec3 position, vec3 normal, vec2 uv, uint vertex, uint pose) {
    Detail detail = Detail(vec4(1.0), vec3(0.5), 0u, vec2(0.0), NONE);
    if (DETAILED) detail = details[vertex];
    if (PAINTED && detail.paints != NONE) paint(uv, detail.color, detail.paints, pose);
    if (SHADING == SHOW_WEIGHTS) detail.color.rgb = weights_color(vertices[vertex]);
    if (SHADING == SHOW_MESHLETS) detail.color.rgb = label_color(detail.meshlet);
    vec3 to_light = vec3(0.0);
    if (SHADING == STEPS) {
        vec4 anchor = pose_word(pose + POSE_ANCHOR);
        to_light = anchor.xyz + material.steps_light * anchor.w - position;
    }
    return Varyings(normal, vec4(uv, detail.second_uv), detail.color, position, to_light, detail.curvatures);
}
