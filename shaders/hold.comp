#version 460
// Copies a live frame's picture to the one that is shown, unless the frame lacked room for something. The CPU hears
// of that two frames later, and a picture that stands still for so long is better than one with holes.
#include "lib/common.glsl"
#include "lib/tally.glsl"

HOST const uint HOLD_THREADS = 128u;
layout(local_size_x = HOLD_THREADS) in;

layout(push_constant) uniform HoldConstants {
    ivec2 size;
    // The most of each count in the tally with which a picture is shown.
    uint layers;
    uint queue_was_short;
} push;

layout(rgba8) uniform readonly image2D picture;
layout(rgba8) uniform writeonly image2D shown;

void main() {
    ivec2 pixel = ivec2(thread_index() % push.size.x, thread_index() / push.size.x);
    if (pixel.y >= push.size.y || tally.layers > push.layers || tally.queue_was_short > push.queue_was_short) return;
    imageStore(shown, pixel, imageLoad(picture, pixel));
}
