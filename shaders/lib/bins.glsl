// A counting sort. A shader runs once to count its items by bin, `scan.comp` gives each bin its stretch
// of `binned`, and the shader runs again to put the items there.

HOST const uint BIN_THREADS = 256u;
// Of the dispatch that works through a bin.
HOST const uint ITEMS_PER_GROUP = 64u;

HOST struct Bin {
    uvec3 groups;
    uint first;
    uint end;
};

buffer Bins { Bin bins[]; };
buffer Binned { uint binned[]; };

#ifdef FILLS_BINS
layout(local_size_x = BIN_THREADS) in;

// A workgroup counts for the first bins on its own, as atomics on one address in memory take turns.
shared uint group_counts[BIN_THREADS];

void begin_binning() {
    group_counts[gl_LocalInvocationIndex] = 0u;
    barrier();
}

// Returns the item's rank, for `put_in_bin`.
uint count_in_bin(uint bin) {
    return bin < BIN_THREADS ? atomicAdd(group_counts[bin], 1u) : atomicAdd(bins[bin].end, 1u);
}

void claim_bins() {
    barrier();
    uint bin = gl_LocalInvocationIndex;
    if (group_counts[bin] > 0u) group_counts[bin] = atomicAdd(bins[bin].end, group_counts[bin]);
    barrier();
}

void put_in_bin(uint bin, uint rank, uint item) {
    binned[rank + (bin < BIN_THREADS ? group_counts[bin] : 0u)] = item;
}
#endif
