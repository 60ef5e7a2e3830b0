// What an opaque sample is, for the effects that look at its neighbours: a byte in place of its alpha, with its
// kind above the size of its figure.
#include "lib/poses.glsl"
#include "lib/view.glsl"

// A face has the kinds from FACE up: from wholly in shadow to wholly lit.
#define Kind uint
HOST const Kind INK_LINE = 0u, HAIR_INK = 1u, UNLINED = 2u, HAIR = 3u, LINED = 4u, LINED_HAIR = 5u, FACE = 6u;
const float FACE_STEPS = 9.0;

// A shaded sample.
struct Sample {
    uint color; // with the guide in place of alpha
    uint depth; // 0 where nothing was drawn
};

// Sizes go in half octaves.
float guide_of(Kind kind, float figure) {
    return float(kind << 4 | uint(clamp(2.0 * log2(figure / view.smallest_figure) + 0.5, 0.0, 15.0))) / 255.0;
}

// Where faces differ in the colour of their shadow, the lowest bits of a face's red, green and blue say which it has.
HOST const uint FACE_SHADOWS = 8u;

vec3 with_face_shadow(vec3 color) {
    uvec3 levels = uvec3(round(255.0 * clamp(color, 0.0, 1.0)));
    uint index = FACE_SHADOW - 1u;
    return FACE_SHADOW == 0u ? color : vec3(levels & 254u | uvec3(index) >> uvec3(0, 1, 2) & 1u) / 255.0;
}

uint face_shadow_of(Sample it) {
    return FACE_SHADOW == 0u ? 0u : it.color & 1u | it.color >> 7 & 2u | it.color >> 14 & 4u;
}

Kind kind_of(Sample it) {
    return it.depth == 0u ? INK_LINE : it.color >> 28;
}

float figure_of(Sample it) {
    return view.smallest_figure * exp2(0.5 * float(it.color >> 24 & 15u));
}

bool is_hair(Kind kind) {
    return kind < FACE && kind % 2u == 1u;
}

bool is_lined(Kind kind) {
    return kind == LINED || kind == LINED_HAIR;
}

// From 0 for a figure that is too small in the picture for fine detail, to 1.
float closeness(float figure, float distance) {
    return smoothstep(120.0, 300.0, figure / pixel_at(distance));
}

float closeness_of(uint pose) {
    return closeness(figure_size(pose), dot(pose_word(pose + POSE_ANCHOR).xyz - view.eye, view.forward));
}
