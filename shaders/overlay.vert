#version 460
// imgui's triangles.

struct OverlayVertex {
    float x;
    float y;
    float u;
    float v;
    uint color;
};

layout(set = 0, binding = 0) readonly buffer OverlayVertices { OverlayVertex overlay_vertices[]; };
layout(push_constant) uniform Overlay { vec2 scale; vec2 offset; } overlay;

layout(location = 0) out vec2 v_uv;
layout(location = 1) out vec4 v_color;

void main() {
    OverlayVertex vertex = overlay_vertices[gl_VertexIndex];
    v_uv = vec2(vertex.u, vertex.v);
    v_color = unpackUnorm4x8(vertex.color);
    gl_Position = vec4(vec2(vertex.x, vertex.y) * overlay.scale + overlay.offset, 0.0, 1.0);
}
