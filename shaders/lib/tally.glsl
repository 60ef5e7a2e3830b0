// What the GPU counts during a frame, for the CPU to read afterwards.

HOST struct Tally {
    uvec2 triangles; // that the camera's rasteriser took in, low word first
    uvec2 vertices;  // that were skinned for it
    uint layers;     // the most see-through fragments in one band
    uint queue_was_short; // whether a large triangle found no place in its queue
};
buffer Tallies { Tally tally; };

// In two words, as not every device has 64-bit atomics.
#define ADD_WIDE(sum, amount) if (atomicAdd(sum.x, amount) > ~(amount)) atomicAdd(sum.y, 1u)

void count_work(uint triangles, uint vertices) {
    ADD_WIDE(tally.triangles, triangles);
    ADD_WIDE(tally.vertices, vertices);
}
