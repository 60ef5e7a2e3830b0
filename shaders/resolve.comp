#version 460
// Finishes each pixel: the background and the ground where nothing was drawn, the see-through layers on
// top, and then the mean of the samples.
#include "lib/visibility.glsl"
#include "lib/ground.glsl"
#include "lib/probes.glsl"
#include "lib/tally.glsl"

HOST const uint RESOLVE_THREADS = 128u;
layout(local_size_x = RESOLVE_THREADS) in;

layout(push_constant) uniform ResolveConstants {
    vec4 background;
    Ground ground;
} push;

layout(rgba8) writeonly uniform image2D picture;

// Lays one premultiplied colour over another, and rounds as an 8-bit attachment does.
uint over(vec4 top, uint under) {
    return packUnorm4x8(top + (1.0 - top.a) * unpackUnorm4x8(under));
}

uint64_t layer_id(uint layer) {
    return id_in(packUint2x32(layers[layer - 1u].id));
}

// A bottom-up merge sort of the list, by number, which is the order of drawing. Returns its new head.
uint sort_layers(uint head) {
    for (uint run = 1u, merges = 2u; merges > 1u; run *= 2u) {
        uint left = head, tail = 0u;
        for (merges = 0u; left != 0u; merges++) {
            uint right = left, left_count = 0u, right_count = run;
            for (; left_count < run && right != 0u; left_count++) right = layers[right - 1u].next;
            while (left_count > 0u || (right_count > 0u && right != 0u)) {
                bool from_left = left_count > 0u && (right_count == 0u || right == 0u || layer_id(left) < layer_id(right));
                uint taken = from_left ? left : right;
                if (from_left) {
                    left = layers[taken - 1u].next;
                    left_count--;
                } else {
                    right = layers[taken - 1u].next;
                    right_count--;
                }
                if (tail == 0u) head = taken; else layers[tail - 1u].next = taken;
                tail = taken;
            }
            left = right;
        }
        layers[tail - 1u].next = 0u;
    }
    return head;
}

// Does what the blending draws of `--pipeline compute` do to this pixel, step by step.
void blend_layers(uint head, inout uvec4 colors, inout uvec4 depths) {
    for (Step step = BLEND_SOLID; step <= BLEND_OUTLINE; step++) {
        for (uint index = head; index != 0u; index = layers[index - 1u].next) {
            Layer layer = layers[index - 1u];
            uint steps = layer.id.y >> STEPS_SHIFT;
            if ((steps >> step & 1u) == 0u) continue;
            for (int i = 0; i < SAMPLES; i++) {
                if (layer.depths[i] < max(depths[i] + uint((steps & IS_HULL) != 0u), 1u)) continue;
                if (step != BLEND_DEPTH) colors[i] = over(unpackUnorm4x8(layer.payload), colors[i]);
                if (step != BLEND || (steps & BLEND_WRITES_DEPTH) != 0u) depths[i] = layer.depths[i];
            }
        }
    }
}

vec4 probed(vec4 color, uint sample_index) {
    if (PROBE != SHOW_OCCLUDED) return color;
    return mix(greyed(color), vec4(1.0, 0.0, 0.0, 1.0), 0.6 * float(seen[sample_index / 32u] >> sample_index % 32u & 1u));
}

void main() {
    uint index = thread_index();
    ivec2 pixel = ivec2(index % view.size.x, view.rows.x + index / view.size.x);
    if (pixel.y >= view.rows.y) return;
    if (LAYERED && index == 0u) tally.layers = max(tally.layers, layer_count);

    uvec4 colors, depths = uvec4(NONE);
    for (int i = 0; i < SAMPLES; i++) {
        uint64_t value = visibility[index * SAMPLES + i];
        colors[i] = uint(value);
        depths[i] = depth_in(value);
    }
    if (any(equal(depths, uvec4(0u)))) {
        uint backdrop = over(ground_color(push.ground, vec2(pixel) + 0.5), packUnorm4x8(push.background));
        colors = mix(colors, uvec4(backdrop), equal(depths, uvec4(0u)));
    }
    if (LAYERED && first_layers[index] != 0u) blend_layers(sort_layers(first_layers[index]), colors, depths);
    vec4 sum = vec4(0.0);
    for (int i = 0; i < SAMPLES; i++) sum += probed(unpackUnorm4x8(colors[i]), index * SAMPLES + i);
    imageStore(picture, pixel, sum / float(SAMPLES));
}
