#version 460
// Lays the picture over a host's colour and depth. What the host hides has been left out of it already.
#include "lib/srgb.glsl"

layout(push_constant) uniform CompositeConstants {
    uint is_linear;
} push;

uniform sampler2D picture;
// As the host counts depth: its own, or the picture's where that is nearer.
uniform sampler2D merged_depth;

layout(location = 0) out vec4 premultiplied;

void main() {
    premultiplied = texelFetch(picture, ivec2(gl_FragCoord.xy), 0);
    if (premultiplied.a == 0.0) discard;
    if (push.is_linear != 0u) premultiplied.rgb = decode_srgb(premultiplied.rgb / premultiplied.a) * premultiplied.a;
    gl_FragDepth = texelFetch(merged_depth, ivec2(gl_FragCoord.xy), 0).r;
}
