#version 460
// Shades one bin: the body or the hull of one material. Each thread skins one triangle, shades it in one
// pixel, and leaves the colour in place of the triangle's number.
#include "lib/visibility.glsl"
#include "lib/bins.glsl"
#include "lib/numbering.glsl"
#include "lib/sliders.glsl"

layout(push_constant) uniform ShadeConstants {
    Sliders sliders;
    Blending blending;
    uint bin;
    uint material_number;
    uint first_numbered; // the entries of `numbering` that can be the bin's
    uint numbered_count;
} push;

#include "lib/corner.glsl"
#include "lib/layer_shading.glsl"
#include "lib/skinning.glsl"
#include "lib/triangle.glsl"

layout(local_size_x = ITEMS_PER_GROUP) in;

const bool OF_HULL = INK != NO_INK;

Fragment fragment_at(uint64_t id, uint pixel, out float depth) {
    uint number = uint(id >> TRIANGLE_BITS);
    Numbered numbered = find_number(number, push.first_numbered, push.numbered_count);
    DrawRange range = draw_ranges[numbered.range];
    if (!OF_HULL) range.flags &= ~DRAWS_HULL;
    number -= numbered.first_number;
    uint pose = number / range.meshlet_count * rig.pose_words;
    shaded_pose = pose;

    uvec3 own = vertices_of(range, number % range.meshlet_count, uint(id) % MESHLET_TRIANGLES);
    vec4 points[3];
    Varyings corners[3];
    for (int i = 0; i < 3; i++) {
        Vertex vertex = vertices[own[i]];
        Skinned skinned = skin(range, vertex, pose);
        points[i] = project(skinned.hull).point;
        corners[i] = corner_varyings(skinned.hull, skinned.normal, vertex.uv, own[i], pose);
    }
    ivec2 place = ivec2(pixel % view.size.x, view.rows.x + pixel / view.size.x);
    Triangle triangle = set_up(points[0], points[1], points[2]);
    depth = depth_at(triangle, edges_at(triangle, center_of(place)));
    return fragment_of(triangle, corners, place, OF_HULL);
}

void main() {
    uint at = bins[push.bin].first + thread_index(), item = 0u, pixel = 0u, won = 0u;
    bool has_item = at < bins[push.bin].end;
    // A thread that has none shades a blank, as a driver on a CPU reads the material once only outside of branches.
    Fragment fragment = Fragment(NO_VARYINGS, NO_VARYINGS, NO_VARYINGS, vec2(0.0), 0u, true);
    float depth = 0.0;
    shaded_pose = 0u;
    if (has_item) {
        item = binned[at];
        pixel = LAYERED ? layers[item].payload : item >> 4;
        won = item & 15u;
        uint64_t id = LAYERED ? packUint2x32(layers[item].order) : id_in(visibility[pixel * SAMPLES + findLSB(won)]);
        fragment = fragment_at(id, pixel, depth);
    }
    Surface surface = surface_of(fragment);
    if (LAYERED) {
        Layer shaded = shaded_layer(push.blending, surface, fragment.front, depth);
        if (!has_item) return;
        layers[item].order = shaded.order;
        layers[item].payload = shaded.payload;
    } else {
        uint color = packUnorm4x8(shade_opaque(surface));
        for (int index = 0; index < SAMPLES; index++) {
            uint own = pixel * SAMPLES + index;
            if ((won >> index & 1u) != 0u) visibility[own] = packUint2x32(uvec2(color, unpackUint2x32(visibility[own]).y));
        }
    }
}
