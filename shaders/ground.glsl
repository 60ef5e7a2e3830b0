// A disc under the scene, for shadows to fall on.
#include "common.glsl"
#include "variant.glsl"
#include "view.glsl"

layout(push_constant) uniform Ground {
    vec3 center;
    float radius;
    vec3 lit_color; // sRGB-encoded, as is the next
    vec3 shadow_color;
} ground;
