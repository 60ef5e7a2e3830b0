#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
// Marks the triangle that has won each sample.
#include "prelude.glsl"

layout(local_size_x = 256) in;

MASKS;
readonly VISIBILITY;

void main() {
    uint index = group_index() * gl_WorkGroupSize.x + gl_LocalInvocationIndex;
    if (index >= uint(view.size.x * (push.rows.y - push.rows.x)) * SAMPLES) return;
    uint64_t winner = visibility[index];
    uint triangle = uint(winner), bit = 1u << (triangle & 31u);
    // A large triangle wins many samples, and a read is far cheaper than a contested atomic.
    if (winner != 0ul && (masks[triangle >> 5] & bit) == 0u) atomicOr(masks[triangle >> 5], bit);
}
