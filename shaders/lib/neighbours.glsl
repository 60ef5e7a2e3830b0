// The effects that come from a sample's neighbours: inner lines, and the fringe's shadow. Each sample looks at
// the samples in the same place of other pixels, so that they are as smooth as the geometry's edges.
#include "lib/depth_code.glsl"
#include "lib/guide.glsl"

// Lengths that are not in pixels are shares of the figure's size.
HOST struct Detailing {
    vec3 ink; // sRGB-encoded
    float strength;
    vec2 to_fringe; // in the picture, from a point in the fringe's shadow to the hair that casts it
    float overlap;
    float crease; // 1 less the cosine of the least angle
    float ink_tint; // how much of the surface's colour is added to the ink
    int width;    // in pixels, as is the next
    int reach;    // the longest that the fringe's shadow is
};

// The shader that includes this defines it. It takes pixels outside the picture for those at its edge.
Sample sample_at(ivec2 pixel, int index);
// And this: what a face's shadow multiplies its sRGB-encoded colour by.
vec3 face_shadow(uint index);

float distance_of(uint depth) {
    return ORTHOGRAPHIC ? view.far * (1.0 - decode_depth(depth)) : view.near / decode_depth(depth);
}

// How far two samples on either side of `own` rise toward the eye, over the distance to the nearest neighbours.
// Depth is linear across a plane, on which they add up to 0.
vec2 rises_of(Detailing detailing, Sample own, Sample before, Sample after) {
    vec2 depths = vec2(decode_depth(before.depth), decode_depth(after.depth));
    return (ORTHOGRAPHIC ? (depths - decode_depth(own.depth)) * view.far : depths / decode_depth(own.depth) - 1.0) / (float(detailing.width) * view.pixel_size);
}

// 1 less the cosine of the angle between two slopes. Toward a silhouette every edge of a mesh looks sharp, and is left out.
float bend_of(vec2 rises, Sample before, Sample after) {
    vec2 cosines = inversesqrt(1.0 + rises * rises);
    float bend = (1.0 - (1.0 - rises.x * rises.y) * cosines.x * cosines.y) * smoothstep(0.25, 0.45, min(cosines.x, cosines.y));
    return kind_of(before) == LINED && kind_of(after) == LINED ? bend : 0.0;
}

// How much ink a sample gets. An overlap's line lies on the far surface, which leaves thin things in front whole.
float inner_line(Detailing detailing, Sample own, ivec2 pixel, int index) {
    float run = float(detailing.width) * pixel_at(distance_of(own.depth)), overlap = 0.0, bend = 0.0, whole_bend = 0.0;
    float least_drop = max(detailing.overlap * figure_of(own) / run, 2.0);
    Kind kind = kind_of(own);
    for (int axis = 0; axis < 2; axis++) {
        ivec2 offset = detailing.width * ivec2(1 - axis, axis);
        Sample before = sample_at(pixel - offset, index), after = sample_at(pixel + offset, index);
        vec2 rises = rises_of(detailing, own, before, after);
        Kind nearer = kind_of(rises.x > rises.y ? before : after);
        if (is_lined(nearer) || (nearer >= FACE && is_lined(kind))) {
            overlap = max(overlap, smoothstep(least_drop, 2.0 * least_drop, rises.x + rises.y));
        }
        // The samples on either side of a crease share its angle. The slopes beyond them give all of it.
        float own_bend = kind == LINED ? bend_of(rises, before, after) : 0.0;
        if (own_bend < 0.01) continue;
        before = sample_at(pixel - 2 * offset, index);
        after = sample_at(pixel + 2 * offset, index);
        bend += own_bend;
        whole_bend += bend_of(rises_of(detailing, own, before, after) - rises, before, after);
    }
    return max(overlap, sqrt(min(bend / max(whole_bend, 1e-6), 1.0)) * smoothstep(0.8, 1.2, whole_bend / detailing.crease));
}

// What a face's sample is multiplied by: the hair in front of it, moved away from the light, is its shadow.
vec3 fringe_shadow(Detailing detailing, Sample own, ivec2 pixel, int index) {
    float distance = distance_of(own.depth), figure = figure_of(own);
    vec2 offset = detailing.to_fringe * figure / pixel_at(distance);
    offset *= min(float(detailing.reach) / length(offset), 1.0);
    // Of the pixels around that place, each sample takes the one that makes their mean come out there.
    vec2 rounding = 0.5 + vec2(sample_offset(index)) / float(SUBPIXELS);
    Sample caster = sample_at(pixel + ivec2(floor(offset + rounding)), index);
    float gap = (distance - distance_of(max(caster.depth, 1u))) / figure;
    float shaded = is_hair(kind_of(caster)) && gap > -0.5 * length(detailing.to_fringe) && gap < 0.15 ? 1.0 : 0.0;
    vec3 shadow = face_shadow(face_shadow_of(own)), light = mix(shadow, vec3(1.0), float(kind_of(own) - FACE) / FACE_STEPS);
    return mix(vec3(1.0), shadow / max(light, 1e-3), shaded);
}

// From 0 for a sample that gets neither effect, to 1.
float detail_of(Sample own) {
    return (INNER_LINES || FRINGE_SHADOW) && kind_of(own) > HAIR_INK ? closeness(figure_of(own), distance_of(own.depth)) : 0.0;
}

vec3 detailed_color(Detailing detailing, Sample own, ivec2 pixel, int index) {
    vec3 color = unpackUnorm4x8(own.color).rgb;
    float near = detail_of(own);
    if (FRINGE_SHADOW && kind_of(own) >= FACE) color *= mix(vec3(1.0), fringe_shadow(detailing, own, pixel, index), near);
    if (!INNER_LINES) return color;
    return mix(color, detailing.ink + color * detailing.ink_tint, detailing.strength * near * inner_line(detailing, own, pixel, index));
}
