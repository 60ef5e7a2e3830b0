#version 460
#include "vertex_stage.glsl"

void main() {
    emit_vertex(BODY_PLANE);
}
