// The scene's geometry, the frame's work, and the buffers that passes hand to one another.
// The structs are those of src/render/layout.rs.

struct Vertex {
    vec3 position;
    float outline_width;
    vec3 normal;
    uint morph_index; // its place in the morph tables, or NONE
    vec3 outline_normal;
    uint round_normal; // ten bits an axis, then two for the handedness that it is shown in, or 0
    vec4 weights;
    uvec2 joints;
    vec2 uv;
};

// What few materials need of a vertex.
struct Detail {
    vec4 color;
    vec3 curvatures; // see src/render/curvature.rs
    uint cluster;
    vec2 second_uv;
};

// At most CLUSTER_SIZE triangles, over at most as many points. A point stands for all the vertices
// that always coincide, on the body and on the hull.
struct Cluster {
    uint first_triangle;
    uint triangle_count;
    uint first_point;  // in `tables`: a vertex index for each point
    uint point_count;
    uint first_corner; // in `tables`: three 8-bit point numbers for each triangle
};
const uint CLUSTER_SIZE = 128u;

// One part of a model, for a range of instances. A dispatch works through a list of runs.
struct Run {
    uint first_group; // the first of the workgroups that it takes up
    uint first_instance;
    uint instance_count;
    uint first_vertex;
    uint vertex_count;
    uint first_cluster;
    uint cluster_count;
    uint first_output; // its first skinned vertex; when culling, its first mask
    uint flags;
    float round_normals;
    float hull_width;     // in the model's units
    float hull_pixels;    // or on screen
    float hull_max_pixels;
    float hull_depth_offset;
    float bind_size; // the part's size before skinning
};
const uint BODY = 1u, HULL = 2u; // the sides that are drawn
const uint TWO_SIDED = 4u;
const uint SURFACE = 8u;         // the draws read texture coordinates or details
const uint SLIDER_WIDTH = 16u;   // the thickness slider multiplies the hull's width
const uint HULL_BY_SHADING_NORMAL = 32u;
const uint SHOW_OUTLINE_NORMAL = 64u;
const uint OPEN = 128u;          // not a closed shell
const uint INSIDE_OUT = 256u;    // the hull moves against the normals, and its front faces are drawn

layout(push_constant) uniform Push {
    // The four XPS sliders.
    float thickness;
    float shadow_brightness;
    float shadow_tint;
    float softness;

    uint first_run;
    uint run_count;
    uint group_count;
    uint capacity;       // of the shared vertex buffer
    uint first_vertex;   // a draw's first vertex in it,
    uint vertex_count;   // and how many each instance has there
    float cutoff;
    uint first_survivor; // where this batch starts among the triangles that culling left
    ivec2 rows;          // the band of the picture that is being culled
    uint instances_per_group;
    int max_span;        // in pixels, of a triangle that the cull pass rasterises
    int sample_error;    // moves the cull pass's samples, to test the check of the rasteriser
} push;

layout(set = 0, binding = 1) readonly buffer Vertices { Vertex vertices[]; };
layout(set = 0, binding = 2) readonly buffer Details { Detail details[]; };
layout(set = 0, binding = 3) readonly buffer Indices { uint indices[]; }; // counted from the part's first vertex
layout(set = 0, binding = 4) readonly buffer Clusters { Cluster clusters[]; };
layout(set = 0, binding = 5) readonly buffer Tables { uint tables[]; };
layout(set = 0, binding = 6) readonly buffer Instances { uint instance_poses[]; }; // where each one's pose starts
layout(set = 0, binding = 7) readonly buffer Poses { uvec4 poses[]; };
layout(set = 0, binding = 8) readonly buffer Runs { Run runs[]; };

// Each shader declares these itself, saying whether it reads or writes them.
#define SKINNED_BUFFER layout(set = 0, binding = 9) buffer SkinnedVertices { uvec4 skinned[]; }
#define SURVIVOR_INDICES layout(set = 0, binding = 10) buffer SurvivorIndices { uint survivor_indices[]; }
// For each cluster of each instance, a bit a triangle: 128 for the body, then 128 for the hull.
#define MASKS layout(set = 0, binding = 11) buffer Masks { uint masks[]; }
// For each sample, the nearest triangle: its depth above the number of its bit in the masks.
#define VISIBILITY layout(set = 0, binding = 12) buffer Visibility { uint64_t visibility[]; }
// How many survivors come before each mask in its block, and before each block.
#define MASK_OFFSETS layout(set = 0, binding = 13) buffer MaskOffsets { uint mask_offsets[]; }
#define BLOCK_OFFSETS layout(set = 0, binding = 14) buffer BlockOffsets { uint block_offsets[]; }
#define COMMANDS layout(set = 0, binding = 15) buffer Commands { uint commands[]; }

// The shared vertex buffer has three planes of `push.capacity` words, so that a draw reads only its own.
const uint BODY_PLANE = 0u;    // position, normal
const uint HULL_PLANE = 1u;    // the hull's position, normal
const uint SURFACE_PLANE = 2u; // texture coordinates, source vertex, pose

// The run that this workgroup belongs to.
Run run_of(uint group) {
    uint low = push.first_run;
    for (uint count = push.run_count; count > 1u; count -= count / 2u) {
        if (runs[low + count / 2u].first_group <= group) low += count / 2u;
    }
    return runs[low];
}

// A triangle's three point numbers.
uvec3 corners_of(Cluster cluster, uint triangle) {
    return uvec3(tables[cluster.first_corner + triangle]) >> uvec3(0, 8, 16) & 0xFFu;
}

vec4 pose_word(uint index) {
    return uintBitsToFloat(poses[index]);
}
