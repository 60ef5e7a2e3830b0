// How see-through surfaces are laid over one another.

// A shaded layer's flags. Above them, one UNDER_HAIR has the share of it that shows, in a byte.
HOST const uint WRITES_DEPTH = 1u;
HOST const uint HIDES_HULLS = 2u; // or they would show through it as solid ink
HOST const uint IS_HULL = 4u;     // it loses a tie
HOST const uint IS_HIDDEN_BY_BODIES = 8u;
HOST const uint CLEAR_BACKS = 16u; // its back faces only hide hulls
const uint IS_UNDER_HAIR = 32u, SHOWN_SHIFT = 8u;

// A layer's place has its queue above its depth, which takes this many bits.
const uint QUEUE_SHIFT = 26u;
HOST const uint QUEUES = 64u;

// How one side of a draw range blends.
HOST struct Blending {
    uint flags;
    uint queue;       // a later one lies on top, whatever the depths
    uint bias;        // added to its depth for sorting, so that a decal stays on what it is painted on
    float cutoff;     // for the ALPHA mode
    float ink_cutoff; // from this alpha up it HIDES_HULLS
};
