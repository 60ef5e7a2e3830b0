#version 460
#include "lib/ground.glsl"

layout(push_constant) uniform GroundConstants {
    Ground ground;
} push;

layout(location = 0) out vec4 premultiplied;

void main() {
    premultiplied = ground_color(push.ground, gl_FragCoord.xy);
}
