// The visibility buffer (Burns and Hunt 2013): for each sample of the band, the nearest opaque triangle.
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#define HAS_INT64
#include "lib/layers.glsl"

// Every meshlet of every instance has a number, in the order in which `--pipeline compute` draws. A
// sample holds its depth above that number and the triangle's place in the meshlet. So the greatest
// value is the nearest triangle, and of two at one depth the later wins, as on the hardware.
HOST const uint NUMBER_BITS = 30u;
const uint TRIANGLE_BITS = 8u, ID_BITS = NUMBER_BITS + TRIANGLE_BITS;

buffer Visibility { uint64_t visibility[]; };

uint64_t id_of(uint number, uint triangle) {
    return uint64_t(number) << TRIANGLE_BITS | triangle;
}

uint64_t id_in(uint64_t value) {
    return value & ((1ul << ID_BITS) - 1ul);
}

uint depth_in(uint64_t value) {
    return uint(value >> ID_BITS);
}

// For a frozen cull camera: a bit for each triangle that it saw. Large scenes have to share bits.
// For SHOW_OCCLUDED: a bit for each sample of the band that something hidden would have covered.
HOST const uint SEEN_WORDS = 4194304u;
buffer Seen { uint seen[]; };

uint seen_bit(uint64_t id) {
    return uint(id % uint64_t(32u * SEEN_WORDS - 39u));
}
