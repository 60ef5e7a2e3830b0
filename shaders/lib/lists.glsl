// The rows of one model's instances that are to be posed and drawn, in a list for each level of detail.

// Level 0 is the model itself. From level 1 on, each strays twice as far as the one before.
HOST const uint LEVELS = 9u;

// Where a wave's lists are.
HOST struct Lists {
    uint first_count; // in `list_counts`
    uint capacity;    // of each list
};

#ifndef WRITES_LISTS
readonly
#endif
buffer ListCounts { uint list_counts[]; };
#ifndef WRITES_LISTS
readonly
#endif
buffer ListedRows { uint listed_rows[]; };

uint list_length(Lists lists, uint level) {
    return list_counts[lists.first_count + level];
}

uint listed_row(Lists lists, uint level, uint index) {
    return listed_rows[level * lists.capacity + index];
}
