// The colours that single instances are multiplied by.
#include "lib/instances.glsl"
#include "lib/poses.glsl"

layout(constant_id = 51) const bool TINTED = false; // some instance of the model has a tint

HOST struct Tint {
    vec3 color;
    uint of_materials; // in `records`, a colour for each material; or 0
};
readonly buffer Tints { Tint tints[]; };

// In linear light.
vec3 tint_of(uint row, uint material_number) {
    Tint tint = tints[row];
    return tint.of_materials == 0u ? tint.color : tint.color * record_word(tint.of_materials + material_number).rgb;
}
