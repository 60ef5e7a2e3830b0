// From a meshlet's number back to what it belongs to.

// The body or the hull of one draw range.
HOST struct Numbered {
    uint first_number;
    uint range;
    uint bin;
};
readonly buffer Numbering { Numbered numbering[]; };

// Looks among `count` entries from `first` on.
Numbered find_number(uint number, uint first, uint count) {
    for (; count > 1u; count -= count / 2u) {
        if (numbering[first + count / 2u].first_number <= number) first += count / 2u;
    }
    return numbering[first];
}
