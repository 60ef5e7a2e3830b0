// Resolves each pixel of a band, in every pipeline: inner lines on the opaque samples, the see-through layers on
// top, and the mean of the samples. For the light it keeps the depth.
#include "lib/finishing.glsl"
#include "lib/layers.glsl"
#include "lib/tally.glsl"

// The shader that includes this defines it: what a debug view makes of a sample's colour.
vec4 probed_sample(vec4 color, ivec2 pixel, int index);

// Layers that tie in all this give the same picture in either order, so two runs give the same bytes.
bool is_under(uint first, uint second) {
    uvec3 a = uvec3(layers[first - 1u].order.yx, layers[first - 1u].payload), b = uvec3(layers[second - 1u].order.yx, layers[second - 1u].payload);
    return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
}

// A bottom-up merge sort of the list, from the bottom layer up. Returns its new head.
uint sort_layers(uint head) {
    for (uint run = 1u, merges = 2u; merges > 1u; run *= 2u) {
        uint left = head, tail = 0u;
        for (merges = 0u; left != 0u; merges++) {
            uint right = left, left_count = 0u, right_count = run;
            for (; left_count < run && right != 0u; left_count++) right = layers[right - 1u].next;
            while (left_count > 0u || (right_count > 0u && right != 0u)) {
                bool from_left = left_count > 0u && (right_count == 0u || right == 0u || is_under(left, right));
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

// In `compute` a layer's depths are worked out from its slopes, and so are this far off the hardware's.
const uint DEPTH_SLACK = 8u;
// Brows show through hair that is at most this share of the figure's size in front of them.
const float HAIR_REACH = 0.08;

bool shows_through(Sample hair, uint depth) {
    return is_hair(kind_of(hair)) && depth < hair.depth && distance_of(depth) - distance_of(hair.depth) < HAIR_REACH * figure_of(hair);
}

void blend_layers(uint head, Sample opaque[4], inout vec4 colors[4]) {
    uvec4 depths, bodies = uvec4(0u);
    vec4 under_hair[4];
    for (int i = 0; i < SAMPLES; i++) {
        depths[i] = opaque[i].depth;
        under_hair[i] = vec4(0.0);
    }
    for (uint index = head; index != 0u; index = layers[index - 1u].next) {
        Layer layer = layers[index - 1u];
        if ((layer.order.x & HIDES_HULLS) != 0u) bodies = max(bodies, layer.depths);
        if (!GUIDED || (layer.order.x & IS_UNDER_HAIR) == 0u) continue;
        // The face is among these, with no share that shows, and so hides what the eyelids do.
        vec4 color = unpackUnorm4x8(layer.payload);
        for (int i = 0; i < SAMPLES; i++) {
            if (layer.depths[i] == 0u || !shows_through(opaque[i], layer.depths[i])) continue;
            under_hair[i] = color * float(layer.order.x >> SHOWN_SHIFT) / 255.0 + (1.0 - color.a) * under_hair[i];
        }
    }
    for (int i = 0; GUIDED && i < SAMPLES; i++) colors[i] = over(under_hair[i], colors[i]);

    for (uint index = head; index != 0u; index = layers[index - 1u].next) {
        Layer layer = layers[index - 1u];
        uint flags = layer.order.x;
        for (int i = 0; i < SAMPLES && (flags & IS_UNDER_HAIR) == 0u; i++) {
            uint hiding = (flags & IS_HIDDEN_BY_BODIES) != 0u ? max(depths[i], bodies[i]) : depths[i];
            if (layer.depths[i] == 0u || layer.depths[i] + ((flags & IS_HULL) != 0u ? 0u : DEPTH_SLACK) <= hiding) continue;
            colors[i] = over(unpackUnorm4x8(layer.payload), colors[i]);
            if ((flags & WRITES_DEPTH) != 0u) depths[i] = layer.depths[i];
        }
    }
}

void resolve(ivec2 pixel) {
    if (LAYERED && thread_index() == 0u) tally.layers = max(tally.layers, layer_count);
    if (!is_within(pixel, push.rows)) return;
    if (FROM_LIGHT) {
        imageStore(picture, push.corner + pixel, vec4(decode_depth(sample_at(pixel, 0).depth)));
        return;
    }

    Sample opaque[4];
    vec4 colors[4], mean = vec4(0.0);
    uint detailed = 0u;
    for (int i = 0; i < SAMPLES; i++) {
        opaque[i] = sample_at(pixel, i);
        colors[i] = opaque[i].depth == 0u ? vec4(0.0) : vec4(unpackUnorm4x8(opaque[i].color).rgb, 1.0);
        detailed |= uint(detail_of(opaque[i]) > 0.0) << i;
    }
    for (; detailed != 0u; detailed &= detailed - 1u) {
        int index = findLSB(detailed);
        vec3 color = detailed_color(finishing.detailing, sample_at(pixel, index), pixel, index);
        for (int i = 0; i < SAMPLES; i++) colors[i].rgb = i == index ? color : colors[i].rgb;
    }
    if (HOSTED) {
        uint host = host_depth_at(pixel), nearest = 0u, count = 0u;
        for (int i = 0; i < SAMPLES; i++) {
            if (opaque[i].depth > host) {
                nearest = max(nearest, opaque[i].depth);
                count++;
            } else {
                opaque[i] = Sample(0u, host);
                colors[i] = vec4(0.0);
            }
        }
        merge_depth(pixel, 2u * count >= SAMPLES ? nearest : 0u);
    }
    uint head = LAYERED ? first_layers[pixel_index(pixel)] : 0u;
    if (head != 0u) blend_layers(sort_layers(head), opaque, colors);
    for (int i = 0; i < SAMPLES; i++) mean += probed_sample(colors[i], pixel, i) / float(SAMPLES);
    finish(pixel, mean);
}
