// What the stages of the toon and outline pipelines share.
#include "lib/blending.glsl"
#include "lib/lists.glsl"
#include "lib/shared_vertices.glsl"
#include "lib/sliders.glsl"

layout(push_constant) uniform CallConstants {
    Sliders sliders;
    Stretch stretch;
    Lists lists;
    uint capacity; // of the shared vertex buffer
    uint material_number;
    Blending blending;
} push;

layout(location = 0) VARYING vec3 v_normal;
layout(location = 1) VARYING vec4 v_uvs;
layout(location = 2) VARYING vec4 v_color;
layout(location = 3) VARYING vec3 v_position;
layout(location = 4) VARYING vec3 v_to_light;
layout(location = 5) VARYING vec3 v_curvatures;
layout(location = 6) flat VARYING uint v_pose;
layout(location = 7) VARYING float v_nan_position; // only for SHOW_NAN
