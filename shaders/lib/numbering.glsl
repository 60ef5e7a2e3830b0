// From a meshlet's number back to what it belongs to.
#include "lib/common.glsl"

// The body or the hull of one draw range.
HOST struct Numbered {
    uint first_number;
    uint range;
    uint bin;
};
readonly buffer Numbering { Numbered numbering[]; };

// Looks among `count` entries from `first` on.
Numbered find_number(uint number, uint first, uint count) {
    BINARY_SEARCH(first, count, numbering[middle].first_number <= number)
    return numbering[first];
}
