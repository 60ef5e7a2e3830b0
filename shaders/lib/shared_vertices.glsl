// The shared vertex buffer. It has three streams of 16-byte words, so that a draw reads only its own.

HOST const uint STREAMS = 3u;
const uint BODY_STREAM = 0u;    // position, normal
const uint HULL_STREAM = 1u;    // the hull's position, normal
const uint SURFACE_STREAM = 2u; // texture coordinates, source vertex

#ifdef WRITES_SHARED_VERTICES
writeonly
#else
readonly
#endif
buffer SharedVertices { uvec4 shared_vertices[]; };

// One draw range, for a stretch of the instances in its level's list.
HOST struct Stretch {
    uint range;
    uint first_listed;
    uint instance_count; // at most; the list may end sooner
    uint first_output;   // its first vertex in the shared vertex buffer
    uint first_group;    // the first of the skinning workgroups that it takes up
    uint flags;          // those of its range, for the sides that are drawn from it
};

// How many of the stretch's instances there are, in a list of this length.
uint instances_in(Stretch stretch, uint list_length) {
    return min(max(list_length, stretch.first_listed) - stretch.first_listed, stretch.instance_count);
}
