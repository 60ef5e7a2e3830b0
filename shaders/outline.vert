#version 460
#include "lib/vertex_stage.glsl"

void main() {
    emit_vertex(HULL_STREAM);
}
