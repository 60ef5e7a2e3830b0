#version 460
// For a frozen cull camera: notes each triangle that it sees.
#include "lib/visibility.glsl"

HOST const uint FREEZE_THREADS = 256u;
layout(local_size_x = FREEZE_THREADS) in;

void note(uint64_t id) {
    atomicOr(seen[seen_bit(id) / 32u], 1u << seen_bit(id) % 32u);
}

void main() {
    uint pixel = thread_index();
    if (pixel >= pixel_index(ivec2(0, view.rows.y))) return;
    for (int index = 0; index < SAMPLES; index++) {
        if (visibility[pixel * SAMPLES + index] != 0ul) note(id_in(visibility[pixel * SAMPLES + index]));
    }
    for (uint layer = LAYERED ? first_layers[pixel] : 0u; layer != 0u; layer = layers[layer - 1u].next) {
        note(packUint2x32(layers[layer - 1u].order));
    }
}
