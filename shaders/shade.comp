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

Surface surface_at(uint64_t id, uint pixel, out bool front, out float depth) {
    uint number = uint(id >> TRIANGLE_BITS);
    Numbered numbered = find_number(number, push.first_numbered, push.numbered_count);
    DrawRange range = draw_ranges[numbered.range];
    if (!OF_HULL) range.flags &= ~DRAWS_HULL;
    number -= numbered.first_number;
    uint pose = number / range.meshlet_count * rig.pose_words;
    material_index = material_index_of(pose, push.material_number);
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
    Fragment fragment = fragment_of(triangle, corners, place, OF_HULL);
    depth = depth_at(triangle, edges_at(triangle, center_of(place)));
    front = fragment.front;
    return surface_of(fragment);
}

void shade_layer(uint index) {
    bool front;
    float depth;
    Surface surface = surface_at(packUint2x32(layers[index].order), layers[index].payload, front, depth);
    Layer shaded = shaded_layer(push.blending, surface, front, depth);
    layers[index].order = shaded.order;
    layers[index].payload = shaded.payload;
}

void shade_samples(uint pixel, uint won) {
    bool front;
    float depth;
    uint color = packUnorm4x8(shade_opaque(surface_at(id_in(visibility[pixel * SAMPLES + findLSB(won)]), pixel, front, depth)));
    for (int index = 0; index < SAMPLES; index++) {
        uint at = pixel * SAMPLES + index;
        if ((won >> index & 1u) != 0u) visibility[at] = packUint2x32(uvec2(color, unpackUint2x32(visibility[at]).y));
    }
}

void main() {
    uint at = bins[push.bin].first + thread_index();
    if (at >= bins[push.bin].end) return;
    if (LAYERED) {
        shade_layer(binned[at]);
    } else {
        shade_samples(binned[at] >> 4, binned[at] & 15u);
    }
}
