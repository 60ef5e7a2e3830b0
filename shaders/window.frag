#version 460
// The finished picture, stretched over its part of a window.

uniform sampler2D shown;

layout(push_constant) uniform WindowConstants {
    vec2 corner;
    vec2 size;
    // The side of the checkerboard's squares behind what is transparent, in pixels; 0 for none.
    float square;
} push;

layout(location = 0) out vec4 color;

void main() {
    color = textureLod(shown, (gl_FragCoord.xy - push.corner) / push.size, 0.0);
    if (push.square > 0.0) {
        ivec2 cell = ivec2((gl_FragCoord.xy - push.corner) / push.square);
        color = vec4(color.rgb + (((cell.x + cell.y) & 1) == 0 ? 0.8 : 0.6) * (1.0 - color.a), 1.0);
    }
}
