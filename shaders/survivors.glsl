// Numbering the triangles that culling left. Here a run is one draw, of either body or hull, and takes
// up whole blocks of masks. Prefix sums keep the order of `--pipeline compute`: atomic appends would
// shuffle the triangles, and coplanar or blended surfaces would flicker.

const uint BLOCK_SIZE = 256u;
// Survivors that one workgroup skins.
const uint SURVIVORS_PER_GROUP = 64u;

readonly MASKS;

// The bits of the run's side in its mask number `index`.
uvec4 mask_of(Run run, uint index) {
    uint at = (run.first_output + index) * 8u + ((run.flags & HULL) != 0u ? 4u : 0u);
    return uvec4(masks[at], masks[at + 1u], masks[at + 2u], masks[at + 3u]);
}
