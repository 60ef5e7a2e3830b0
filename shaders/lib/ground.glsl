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
    float drop = ground.center.y - view.eye.y;
    mat3 positions = mat3(ray_through(place), ray_through(place + vec2(1.0, 0.0)), ray_through(place + vec2(0.0, 1.0)));
    if (ground.radius == 0.0 || drop >= 0.0 || positions[0].y >= 0.0) return vec4(0.0);
    for (int i = 0; i < 3; i++) positions[i] = view.eye + positions[i] * drop / min(positions[i].y, -1e-9);
    float alpha = 1.0 - smoothstep(0.6, 1.0, distance(positions[0], ground.center) / ground.radius);
    float reach = SHADOWED && alpha > 0.0 ? light_reaching(positions, vec3(0.0, 1.0, 0.0), 0.0) : 1.0;
    return vec4(mix(ground.shadow_color, ground.lit_color, reach), 1.0) * alpha;
}
