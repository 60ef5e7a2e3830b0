#version 460
// Shades an opaque body, or inks its hull.
#include "lib/fragment_stage.glsl"
#include "lib/shading.glsl"

layout(location = 0) out vec4 color_and_guide;

void main() {
    Surface surface = surface_here();
    if (!keeps(ALPHA, surface.albedo.a, push.blending.cutoff)) discard;
    color_and_guide = shade_opaque(surface);
}
