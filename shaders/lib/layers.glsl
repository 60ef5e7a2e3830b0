// For each pixel of the band, a list of the see-through triangles in it (Carpenter's A-buffer, 1984). Every
// pipeline fills the same lists, and lib/resolving.glsl sorts and blends them.
#include "lib/blending.glsl"
#include "lib/depth_code.glsl"
#include "lib/view.glsl"

// One see-through triangle in one pixel.
HOST struct Layer {
    uvec4 depths; // 0 at samples where it is not seen
    uvec2 order;  // its triangle; once it is shaded, its flags and then its place in the order of blending
    uint next;    // an index plus 1, or 0
    uint payload; // its pixel; once it is shaded, its premultiplied colour
};

buffer Layers { Layer layers[]; };
// How many layers were wanted, and then each pixel's first.
buffer LayerHeads { uint layer_count; uint first_layers[]; };

uint pixel_index(ivec2 pixel) {
    return uint((pixel.y - view.rows.x) * view.size.x + pixel.x);
}

void add_layer(ivec2 pixel, Layer layer) {
    uint index = atomicAdd(layer_count, 1u);
    if (index >= layers.length()) return;
    layer.next = atomicExchange(first_layers[pixel_index(pixel)], index + 1u);
    layers[index] = layer;
}
