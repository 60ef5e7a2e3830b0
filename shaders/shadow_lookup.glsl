// Whether light 1 reaches a point.

layout(set = 0, binding = 16) uniform sampler2DShadow shadow_map;

// 1 in the light and 0 in shadow, with an edge one pixel wide.
float light_reaching(vec3 position, vec3 normal) {
    // Lifted off the surface by more than the filter reaches, so that it cannot shadow itself.
    vec3 at = transform_point(view.shadow_from_world, position + normal * 2.5 * view.shadow_texel);
    at.z = clamp(at.z, 0.0, 1.0);
    vec2 reach = 0.75 / vec2(textureSize(shadow_map, 0));
    float lit = 0.0;
    for (int tap = 0; tap < 4; tap++) {
        lit += 0.25 * textureLod(shadow_map, vec3(at.xy + reach * (2.0 * vec2(tap & 1, tap >> 1) - 1.0), at.z), 0.0);
    }
    // Cutting the filtered value in the middle gives a hard edge without the texels' staircase.
    return clamp((lit - 0.5) / clamp(fwidth(lit), 1e-4, 1.0) + 0.5, 0.0, 1.0);
}
