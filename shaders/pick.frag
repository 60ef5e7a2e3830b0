#version 460
// Says whose a pixel is.
#include "lib/fragment_stage.glsl"
#include "lib/instances.glsl"

// The item, counted from 1; the row, that row's epoch, and the distance along the view.
layout(location = 0) out uvec4 picked;

void main() {
    if (!keeps(ALPHA, surface_here().albedo.a, push.blending.cutoff)) discard;
    uint row = v_pose / rig.pose_words;
    picked = uvec4(push.stretch.range + 1u, row, instances[row].epoch, floatBitsToUint(dot(v_position - view.eye, view.forward)));
}
