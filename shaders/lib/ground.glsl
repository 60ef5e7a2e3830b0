// A disc under the scene, for shadows to fall on. It is seen only from above, and hides nothing.
#include "lib/shadow_lookup.glsl"

HOST struct Ground {
    vec3 center;
    float radius; // 0 for none
    vec3 lit_color; // sRGB-encoded, as is the next
    vec3 shadow_color;
};

// Its premultiplied colour at a pixel's centre.
vec4 ground_color(Ground ground, vec2 place) {
    if (!GROUNDED || ground.center.y >= ray_origin(place).y || ray_through(place).y >= 0.0) return vec4(0.0);
    mat3 positions;
    for (int i = 0; i < 3; i++) {
        vec2 own = place + vec2(i == 1, i == 2);
        positions[i] = ray_origin(own) + ray_through(own) * (ground.center.y - ray_origin(own).y) / min(ray_through(own).y, -1e-9);
    }
    float alpha = 1.0 - smoothstep(0.6, 1.0, distance(positions[0], ground.center) / ground.radius);
    float reach = SHADOWED && alpha > 0.0 ? light_reaching(positions, vec3(0.0, 1.0, 0.0), 0.0) : 1.0;
    return vec4(mix(ground.shadow_color, ground.lit_color, reach), 1.0) * alpha;
}
