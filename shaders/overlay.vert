#version 460
// imgui's triangles.

HOST struct OverlayVertex {
    float x;
    float y;
    float u;
    float v;
    uint color;
};

readonly buffer OverlayVertices { OverlayVertex overlay_vertices[]; };

layout(push_constant) uniform OverlayConstants {
    vec2 scale;
    vec2 offset;
} push;

layout(location = 0) out vec2 v_uv;
layout(location = 1) out vec4 v_color;

void main() {
    OverlayVertex vertex = overlay_vertices[gl_VertexIndex];
    v_uv = vec2(vertex.u, vertex.v);
    v_color = unpackUnorm4x8(vertex.color);
    gl_Position = vec4(vec2(vertex.x, vertex.y) * push.scale + push.offset, 0.0, 1.0);
}
