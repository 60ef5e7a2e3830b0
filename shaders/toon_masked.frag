#version 460
// Like toon.frag, with a cut that is as smooth as the samples allow. It is a shader of its own because one
// that so much as mentions the sample mask must set it, and loses early depth tests.
#include "lib/fragment_stage.glsl"
#include "lib/shading.glsl"

layout(location = 0) out vec4 color_and_guide;

void main() {
    Surface surface = surface_here();
    gl_SampleMask[0] = int(kept_samples(surface, push.blending.cutoff));
    color_and_guide = shade_opaque(surface);
}
