#version 460
#include "ground.glsl"
#include "shadow_lookup.glsl"

layout(location = 0) in vec2 v_offset;
layout(location = 0) out vec4 premultiplied;

void main() {
    vec3 position = ground.center + ground.radius * vec3(v_offset.x, 0.0, v_offset.y);
    float reach = SHADOWED ? light_reaching(position, vec3(0.0, 1.0, 0.0)) : 1.0;
    float alpha = 1.0 - smoothstep(0.6, 1.0, length(v_offset));
    premultiplied = vec4(mix(ground.shadow_color, ground.lit_color, reach), 1.0) * alpha;
}
