#version 460
#include "vertex_stage.glsl"

void main() {
    emit_vertex(HULL_PLANE);
}
