// One model's vertices, triangles and meshlets, and the ranges of them that a frame draws.
#include "lib/common.glsl"
#include "lib/variant.glsl"

HOST struct Vertex {
    vec3 position;
    uint line; // 16 bits each: its share of the hull's width, and its thinness
    vec3 normal;
    uint morph_index; // its place in the morph tables, and STARTS_HIDDEN; or NONE
    vec3 outline_normal;
    uint round_normal; // ten bits an axis, then two for the handedness that it is shown in, or 0
    vec4 weights; // largest first; see `influence_of`
    uvec2 joints;
    vec2 uv;
};
HOST const uint STARTS_HIDDEN = 0x80000000u; // its surface has no size until a morph gives it one

// What few materials need of a vertex.
HOST struct Detail {
    vec4 color;
    vec3 curvatures; // see src/render/prepare/curvature.rs
    uint meshlet;
    vec2 second_uv;
    uint paints; // in `tables`, or NONE
};

// A patch of triangles, over a few points. A point stands for all the vertices that always coincide, on
// the body and on the hull.
HOST struct Meshlet {
    uint first_triangle;
    uint triangle_count;
    uint first_point; // in `tables`: a vertex index for each point
    uint point_count;
    uint first_corner; // in `tables`: three 8-bit point numbers for each triangle
    uint first_box;
    uint box_count;
    uint morphs; // whether a morph moves any of its points
};
HOST const uint MESHLET_POINTS = 128u, MESHLET_TRIANGLES = 256u;

// In bind space, around those points of a meshlet that one joint pulls on.
HOST struct JointBox {
    vec3 center;
    uint joint;
    vec3 half_size;
};

// A hull is as wide as the lesser of these, times the vertex's share.
HOST struct LineWidth {
    float in_model; // in the model's units
    float in_pixels;
};

// One mesh at one level of detail, as a frame draws it for every instance at that level.
HOST struct DrawRange {
    uint first_vertex;
    uint vertex_count;
    uint first_meshlet;
    uint meshlet_count;
    uvec2 first_numbers; // of its body's meshlets and of its hull's, in the visibility buffer
    LineWidth line;
    uint level;
    uint part;
    uint flags;
    float round_normals;
    float hull_depth_offset;
    float bind_size; // the mesh's size before skinning
};
// Which sides are drawn, and whether their shaders read texture coordinates or details.
HOST const uint DRAWS_BODY = 1u, DRAWS_HULL = 2u, READS_SURFACE = 4u, TWO_SIDED = 8u, SHOW_OUTLINE_NORMAL = 16u;
HOST const uint HULL_BY_SLIDER = 32u;          // the thickness slider multiplies its width
HOST const uint HULL_BY_SHADING_NORMAL = 64u;
HOST const uint HULL_ACROSS_SCREEN = 128u;     // it keeps its width in pixels
HOST const uint HULL_AS_AUTHORED = 256u;       // it is not pushed away from the eye
HOST const uint HULL_OF_OPEN_SHELL = 512u;
HOST const uint HULL_INSIDE_OUT = 1024u;       // it moves against the normals, and its front faces are drawn
HOST const uint HULL_OF_SHEET = 2048u;         // it spreads in its plane, and has the faces that the body has
HOST const uint HULL_TAPER_SHIFT = 24u;        // the top byte: how much of its width the thinnest parts lose
// The outline normal of a vertex inside a sheet is this short. Its hull goes to whichever side is away from the eye.
HOST const float INNER_LENGTH = 0.25;

readonly buffer Vertices { Vertex vertices[]; };
readonly buffer Details { Detail details[]; };
readonly buffer Indices { uint indices[]; }; // counted from the mesh's first vertex
readonly buffer Meshlets { Meshlet meshlets[]; };
readonly buffer JointBoxes { JointBox joint_boxes[]; };
readonly buffer Tables { uint tables[]; };
readonly buffer DrawRanges { DrawRange draw_ranges[]; };

bool has(DrawRange range, uint flag) {
    return (range.flags & flag) != 0u;
}

// A vertex with more than four joints holds two itself. In place of the third it has their count, negated, and
// where in `tables` the others are: a joint and a weight for each.
bool has_many_weights(Vertex vertex) {
    return MANY_WEIGHTS && vertex.weights.z < 0.0;
}

uint influence_count(Vertex vertex) {
    return uint(has_many_weights(vertex) ? -vertex.weights.z : dot(sign(vertex.weights), vec4(1.0)));
}

struct Influence {
    uint joint;
    float weight;
};

Influence influence_of(Vertex vertex, uint index) {
    if (index >= 2u && has_many_weights(vertex)) {
        uint at = vertex.joints.y + 2u * (index - 2u);
        return Influence(tables[at], uintBitsToFloat(tables[at + 1u]));
    }
    vec2 weights = index < 2u ? vertex.weights.xy : vertex.weights.zw;
    uint joints = index < 2u ? vertex.joints.x : vertex.joints.y;
    return index % 2u == 0u ? Influence(joints & 0xFFFFu, weights.x) : Influence(joints >> 16, weights.y);
}

// The vertices of one of a meshlet's triangles.
uvec3 vertices_of(DrawRange range, uint meshlet, uint triangle) {
    uint at = 3u * (meshlets[range.first_meshlet + meshlet].first_triangle + triangle);
    return range.first_vertex + uvec3(indices[at], indices[at + 1u], indices[at + 2u]);
}
