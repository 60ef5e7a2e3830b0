#version 460
// Like toon.frag, for a see-through surface: it goes into its pixel's list, to be blended in order.
#include "lib/fragment_stage.glsl"
#include "lib/layer_shading.glsl"

layout(early_fragment_tests) in;

void main() {
    vec2 slopes = vec2(dFdxFine(gl_FragCoord.z), dFdyFine(gl_FragCoord.z)) / float(SUBPIXELS);
    Layer layer = shaded_layer(push.blending, surface_here(), gl_FrontFacing || INK != NO_INK, gl_FragCoord.z);
    for (int index = 0; index < SAMPLES; index++) {
        bool is_covered = !MSAA || (gl_SampleMaskIn[0] >> index & 1) != 0;
        if (is_covered) layer.depths[index] = encode_depth(gl_FragCoord.z + dot(slopes, vec2(sample_offset(index))));
    }
    bool matters = layer.payload != 0u || (layer.order.x & HIDES_HULLS) != 0u;
    if (matters && !(UNDER_HAIR && closeness_of(shaded_pose) == 0.0)) add_layer(ivec2(gl_FragCoord.xy), layer);
}
