// What the software rasteriser's two shaders share: the queue between them, and the drawing of a pixel.
#extension GL_EXT_shader_atomic_int64 : require
#include "lib/visibility.glsl"
#include "lib/jobs.glsl"
#include "lib/lists.glsl"
#include "lib/sliders.glsl"

layout(push_constant) uniform RasterConstants {
    Sliders sliders;
    Lists lists;
    uint job;
    uint material_number;
    vec2 cutoffs;   // of the body and of the hull
    uint occluders; // whether the depth pyramid holds any
} push;

#include "lib/corner.glsl"
#include "lib/skinning.glsl"
#include "lib/surface.glsl"
#include "lib/triangle.glsl"

// One triangle of one instance.
struct Source {
    uint range;
    uint row;
    uint meshlet; // in its range
    uint triangle;
    uint side; // 0 for the body, 1 for the hull
};

// A triangle that is too large for one thread.
HOST struct Queued {
    uint first_tile;
    uint range;
    uint row;
    uint place; // its meshlet, above its side and its triangle
    uvec2 pixels; // its first and last pixel, 16 bits an axis
};
buffer Queue { Queued queue[]; };

const int TILE = 32;
const uint TILES_PER_GROUP = 16u;

ivec2 tiles_of(ivec4 box) {
    return (box.zw - box.xy) / TILE + 1;
}

// The winding of the triangles that are drawn, or 0 for both.
int drawn_winding(DrawRange range, uint side) {
    if (side == 0u || has(range, HULL_OF_SHEET)) return has(range, TWO_SIDED) ? 0 : -1;
    return has(range, HULL_INSIDE_OUT) ? -1 : 1;
}

bool is_drawn(Triangle triangle, DrawRange range, uint side) {
    return triangle.winding != 0.0 && triangle.winding * float(drawn_winding(range, side)) >= 0.0;
}

// Where pixel number `index` is in a box of this width.
ivec2 place_in_box(int index, int width) {
    int row = int((float(index) + 0.5) / float(width));
    return ivec2(index - row * width, row);
}

// All that `draw_pixel` needs besides the triangle.
struct Identity {
    uint64_t id;
    float cutoff;
    Varyings corners[3]; // only what decides alpha, and only if that cuts
};

const bool CUTS = ALPHA == MASKED || ALPHA == CUT;

Identity identify(DrawRange range, Source source) {
    Identity identity;
    uint first_number = source.side == 0u ? range.first_numbers.x : range.first_numbers.y;
    identity.id = id_of(first_number + source.row * range.meshlet_count + source.meshlet, source.triangle);
    identity.cutoff = source.side == 0u ? push.cutoffs.x : push.cutoffs.y;
    if (CUTS) {
        uint pose = source.row * rig.pose_words;
        shaded_pose = pose;
        uvec3 own = vertices_of(range, source.meshlet, source.triangle);
        for (int i = 0; i < 3; i++) identity.corners[i] = corner_varyings(vec3(0.0), vec3(0.0), vertices[own[i]].uv, own[i], pose);
    }
    return identity;
}

void draw_sample(uint index, uint depth, uint64_t id) {
    if (PROBE == SHOW_OCCLUDED) {
        atomicOr(seen[index / 32u], 1u << index % 32u);
    } else {
        atomicMax(visibility[index], uint64_t(depth) << ID_BITS | id);
    }
}

void draw_pixel(Triangle triangle, Identity identity, ivec2 pixel) {
    vec3 edges = edges_at(triangle, center_of(pixel));
    uint coverage = coverage_of(triangle, edges), first = pixel_index(pixel) * SAMPLES;
    if (coverage == 0u) return;
    if (FROZEN && (seen[seen_bit(identity.id) / 32u] >> seen_bit(identity.id) % 32u & 1u) == 0u) return;

    uvec4 depths = uvec4(0u);
    for (int index = 0; index < SAMPLES; index++) {
        float depth = depth_at(triangle, edges_at_sample(triangle, edges, index));
        if ((coverage >> index & 1u) == 0u || depth >= 1.0 || (ORTHOGRAPHIC && depth <= 0.0)) continue;
        // An opaque triangle just writes, as that does not wait for memory. The others have work to save.
        if (!(CUTS || LAYERED) || (encode_depth(depth) >= depth_in(visibility[first + index])) != UNDER_HAIR) depths[index] = encode_depth(depth);
    }
    if (depths == uvec4(0u)) return;
    if (LAYERED) {
        add_layer(pixel, Layer(depths, unpackUint2x32(identity.id), 0u, pixel_index(pixel)));
        return;
    }
    uint kept = CUTS ? kept_samples(surface_of(fragment_of(triangle, identity.corners, pixel, false)), identity.cutoff) : ALL_SAMPLES;
    for (int index = 0; index < SAMPLES; index++) {
        if (depths[index] != 0u && (kept >> index & 1u) != 0u) draw_sample(first + index, depths[index], identity.id);
    }
}
