// Whether light 1 reaches a point.
#include "lib/view.glsl"

uniform sampler2D shadow_map;

// The last bits of a depth are rounding.
const float DEPTH_BIAS = 1e-6;

// 1 in the light and 0 in shadow, with an edge one pixel wide. `positions` are here, a pixel to the right
// and a pixel down. Nothing within `margin` of them casts a shadow.
float light_reaching(mat3 positions, vec3 normal, float margin) {
    vec2 across = transform_point(view.shadow_from_world, positions[0]).xy;
    uint index = MAX_CASCADES;
    for (uint i = MAX_CASCADES; i-- > 0u;) {
        vec2 from_middle = abs(across - view.cascades[i].center) * view.cascades[i].texels_per_unit;
        if (max(from_middle.x, from_middle.y) < view.cascades[i].reach) index = i;
    }
    if (index == MAX_CASCADES) return 1.0;
    Cascade cascade = view.cascades[index];

    // Lifted off the surface by more than the filter reaches, so that it cannot shadow itself.
    vec3 at = transform_point(view.shadow_from_world, positions[0] + normal * 2.5 * cascade.texel);
    at.z += margin * length(view.shadow_from_world[2].xyz) + DEPTH_BIAS;
    vec2 place = cascade.middle + (at.xy - cascade.center) * cascade.texels_per_unit;
    vec2 size = vec2(textureSize(shadow_map, 0)), slope = vec2(0.0);
    float lit = 0.0;
    // Percentage-closer filtering (Reeves et al. 1987), by hand because the filter's slope is wanted too.
    for (int tap = 0; tap < 4; tap++) {
        vec2 texel = place - 0.5 + 0.75 * (2.0 * vec2(tap & 1, tap >> 1) - 1.0), within = fract(texel);
        vec4 reached = step(textureGather(shadow_map, (floor(texel) + 1.0) / size), vec4(clamp(at.z, 0.0, 1.0)));
        vec2 rows = mix(reached.wx, reached.zy, within.x);
        lit += 0.25 * mix(rows.x, rows.y, within.y);
        slope += 0.25 * vec2(mix(reached.z - reached.w, reached.y - reached.x, within.y), rows.y - rows.x);
    }
    float change = 0.0;
    for (int i = 1; i < 3; i++) {
        change += abs(dot(slope * cascade.texels_per_unit, transform_vector(view.shadow_from_world, positions[i] - positions[0]).xy));
    }
    // Cutting the filtered value in the middle gives a hard edge without the texels' staircase.
    return clamp((lit - 0.5) / clamp(change, 1e-4, 1.0) + 0.5, 0.0, 1.0);
}
