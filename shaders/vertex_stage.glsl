// The vertex stage of the toon and outline pipelines, which differ only in the plane that they read.
#include "prelude.glsl"
#include "skinning.glsl"
#include "look.glsl"
#define VARYING out
#include "varyings.glsl"

readonly SKINNED_BUFFER;

invariant gl_Position;

vec3 label_color(uint number) {
    return 0.55 + 0.45 * cos(6.2831853 * (fract(float(number) * 0.618034) + vec3(0.0, 0.33, 0.67)));
}

vec3 weights_color(Vertex vertex) {
    return vertex.weights.x * label_color(vertex.joints.x & 0xFFFFu) + vertex.weights.y * label_color(vertex.joints.x >> 16)
         + vertex.weights.z * label_color(vertex.joints.y & 0xFFFFu) + vertex.weights.w * label_color(vertex.joints.y >> 16);
}

void emit_vertex(uint plane) {
    const bool READS_SURFACE = TEXTURED || DETAILED || SHADING == STEPS;
    uvec4 place, surface = uvec4(0u);
    if (SKIN_IN_VERTEX) {
        Run run = runs[push.first_run];
        if (plane == BODY_PLANE) run.flags &= ~HULL;
        uint index = run.first_vertex + gl_VertexIndex;
        Skinned vertex = skin(run, vertices[index], index, instance_poses[run.first_instance + gl_InstanceIndex]);
        place = plane == BODY_PLANE ? vertex.body : vertex.hull;
        surface = vertex.surface;
    } else {
        uint index = push.first_vertex + gl_InstanceIndex * push.vertex_count + gl_VertexIndex;
        place = skinned[plane * push.capacity + index];
        if (READS_SURFACE) surface = skinned[SURFACE_PLANE * push.capacity + index];
    }

    vec3 position = uintBitsToFloat(place.xyz);
    gl_Position = clip_position(position);
    Detail detail = Detail(vec4(1.0), vec3(0.5), 0u, vec2(0.0));
    if (DETAILED) detail = details[surface.z];
    if (SHADING == SHOW_WEIGHTS) detail.color.rgb = weights_color(vertices[surface.z]);
    if (SHADING == SHOW_CLUSTERS) detail.color.rgb = label_color(detail.cluster);
    vec3 to_light = vec3(0.0);
    if (SHADING == STEPS) {
        vec4 anchor = pose_word(surface.w + POSE_ANCHOR);
        to_light = anchor.xyz + look.steps_light * anchor.w - position;
    }
    v_normal = unpack_normal(place.w);
    v_uvs = vec4(uintBitsToFloat(surface.xy), detail.second_uv);
    v_color = detail.color;
    v_position = position;
    v_to_light = to_light;
    v_curvatures = detail.curvatures;
}
