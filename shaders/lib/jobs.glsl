// The software rasteriser's work. A job is those draw ranges of one model that one dispatch can take: all
// that are opaque, all that are see-through, or those of one masked material.

HOST struct Job {
    uvec3 groups; // of `raster.comp`
    uint group_count;
    uint instances_per_group;
    uint first_range;
    uint range_count;
    uint first_queued; // its share of the queue of large triangles
    uint queue_capacity;
};
buffer Jobs { Job jobs[]; };

// How full a job's queue is.
HOST struct QueueEnd {
    uvec3 groups;    // of `raster_large.comp`
    uint64_t counts; // of triangles, above that of their tiles
};
buffer QueueEnds { QueueEnd queue_ends[]; };

// The first of the workgroups that each draw range takes up.
buffer FirstGroups { uint first_groups[]; };

const uint MAX_INSTANCES_PER_GROUP = 64u;
