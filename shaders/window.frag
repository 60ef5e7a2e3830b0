#version 460
// The finished picture, stretched over its part of a window.

uniform sampler2D shown;

layout(push_constant) uniform WindowConstants {
    vec2 corner;
    vec2 size;
} push;

layout(location = 0) out vec4 color;

void main() {
    color = textureLod(shown, (gl_FragCoord.xy - push.corner) / push.size, 0.0);
}
