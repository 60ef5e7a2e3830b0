#version 460
// For draws that write only depth, where alpha decides.
#include "lib/fragment_stage.glsl"

void main() {
    if (!keeps(ALPHA, surface_here().albedo.a, push.cutoff)) discard;
}
