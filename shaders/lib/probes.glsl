// The colours of the debug views that look for faults.
#include "lib/variant.glsl"

const vec4 NAN_COLOR = vec4(1.0, 0.0, 1.0, 1.0), NAN_POSITION_COLOR = vec4(0.0, 1.0, 1.0, 1.0);
// Each surface adds this: red is full after 4, green after 16 and blue after 64.
const vec4 OVERDRAW_STEP = vec4(64.0, 16.0, 4.0, 0.0) / 255.0;

// By its bits, as a compiler may take it that `isnan` is never true.
bool is_finite(vec3 v) {
    return all(notEqual(floatBitsToUint(v) & 0x7F800000u, uvec3(0x7F800000u)));
}

vec4 greyed(vec4 color) {
    return vec4(vec3(dot(color.rgb, vec3(0.3, 0.6, 0.1))), color.a);
}

// Of the triangle that is being shaded.
bool has_nan_position = false;

// What a debug view makes of a fragment's colour.
vec4 probed(vec4 color) {
    if (PROBE == SHOW_OVERDRAW) return OVERDRAW_STEP;
    if (PROBE != SHOW_NAN) return color;
    return has_nan_position ? NAN_POSITION_COLOR : is_finite(color.rgb + color.a) ? greyed(color) : NAN_COLOR;
}
