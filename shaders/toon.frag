#version 460
// Shades a body, or inks a hull.
#include "lib/fragment_stage.glsl"
#include "lib/shading.glsl"

layout(location = 0) out vec4 premultiplied;

void main() {
    Surface surface = surface_here();
    if (!keeps(ALPHA, surface.albedo.a, push.cutoff)) discard;
    premultiplied = probed(shade(surface));
}
