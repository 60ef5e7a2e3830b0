#version 460
#include "ground.glsl"

layout(location = 0) out vec2 v_offset;

const vec2 CORNERS[6] = {vec2(-1, -1), vec2(-1, 1), vec2(1, 1), vec2(-1, -1), vec2(1, 1), vec2(1, -1)};

void main() {
    v_offset = CORNERS[gl_VertexIndex];
    gl_Position = clip_position(ground.center + ground.radius * vec3(v_offset.x, 0.0, v_offset.y));
}
