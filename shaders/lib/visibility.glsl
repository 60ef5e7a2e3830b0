// The visibility buffer (Burns and Hunt 2013): for each sample of the band, the nearest triangle. And for
// each pixel, a list of the see-through triangles in front of that (Carpenter's A-buffer, 1984).
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#include "lib/depth_code.glsl"
#include "lib/view.glsl"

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

uint pixel_index(ivec2 pixel) {
    return uint((pixel.y - view.rows.x) * view.size.x + pixel.x);
}

// One see-through triangle in one pixel.
HOST struct Layer {
    uvec4 depths; // 0 at samples where it is not seen
    uvec2 id;     // once it is shaded, with the steps that it takes part in above it
    uint next;    // an index plus 1, or 0
    uint payload; // its pixel; once it is shaded, its colour
};

// The steps of a view, in order. The last four blend: see src/render/plan/calls.rs.
#define Step uint
HOST const Step TOON = 0u, OUTLINE = 1u, BLEND_SOLID = 2u, BLEND = 3u, BLEND_DEPTH = 4u, BLEND_OUTLINE = 5u;
// Beside a layer's steps: it writes depth in BLEND, and it loses a tie.
HOST const uint BLEND_WRITES_DEPTH = 64u, IS_HULL = 128u;
const uint STEPS_SHIFT = ID_BITS - 32u;

buffer Layers { Layer layers[]; };
// How many layers were wanted, and then each pixel's first.
buffer LayerHeads { uint layer_count; uint first_layers[]; };

// For a frozen cull camera: a bit for each triangle that it saw. Large scenes have to share bits.
// For SHOW_OCCLUDED: a bit for each sample of the band that something hidden would have covered.
HOST const uint SEEN_WORDS = 4194304u;
buffer Seen { uint seen[]; };

uint seen_bit(uint64_t id) {
    return uint(id % uint64_t(32u * SEEN_WORDS - 39u));
}
