#version 460
// For the shadows of surfaces that alpha cuts.
#include "lib/fragment_stage.glsl"

void main() {
    if (!keeps(ALPHA, surface_here().albedo.a, push.blending.cutoff)) discard;
}
