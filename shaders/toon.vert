#version 460
#include "lib/vertex_stage.glsl"

void main() {
    emit_vertex(BODY_STREAM);
}
