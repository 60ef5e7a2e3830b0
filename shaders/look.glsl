// One material under the style: `Look` in src/render/layout.rs. Colours are linear unless they say so.

struct Light {
    vec3 direction;
    float shadow_depth;
    vec3 color; // times its intensity; sRGB-encoded for the bands
    float intensity;
};

// The two rows of a texture's coordinate transform; `u.w` picks the second set.
struct Mapping {
    vec4 u;
    vec4 v;
};

layout(set = 1, binding = 0) uniform Look {
    vec4 base_color;
    vec3 encoded_color; // the base colour in sRGB, which saves untextured surfaces the encoding
    float midtone;
    vec3 emissive;
    float hardness;
    Light lights[2];
    vec3 shadow_dark;
    float threshold1;
    vec3 shadow_light;
    float threshold2;
    vec3 tint_color;
    float specular_power;
    vec3 rim_color;
    float rim_power;
    vec3 steps_light; // from the instance's anchor, before its scale
    float specular_intensity;
    vec3 ink;         // sRGB-encoded, but linear for LIT_INK
    float ink_mix;
    vec2 ramp_scale_and_bias;
    float contour_lit;
    float contour_unlit;
    float ink_darken;
    uint contour_source;
    float shift;
    float shift_texture_scale;
    vec3 shade_color;
    float toony;
    vec3 matcap_color;
    float rim_lift;
    vec2 uv_scroll;
    float uv_rotation;
    float rim_lighting_mix;
    Mapping mappings[8];
} look;

const uint FROM_VIEW_ANGLE = 0u, FROM_MESH_CURVATURE = 1u, FROM_CURVATURE_MAP = 2u;

// A material that lacks one of these gets a white texel.
const uint BASE = 0u, EMISSION = 1u, CURVATURE = 2u, SHADE = 3u, SHIFT = 4u, MATCAP = 5u, RIM = 6u, UV_MOTION = 7u;
layout(set = 1, binding = 1) uniform sampler2D base_texture;
layout(set = 1, binding = 2) uniform sampler2D emission_texture;
layout(set = 1, binding = 3) uniform sampler2D curvature_texture;
layout(set = 1, binding = 4) uniform sampler2D shade_texture;
layout(set = 1, binding = 5) uniform sampler2D shift_texture;
layout(set = 1, binding = 6) uniform sampler2D matcap_texture;
layout(set = 1, binding = 7) uniform sampler2D rim_texture;
layout(set = 1, binding = 8) uniform sampler2D uv_motion_texture;
layout(set = 1, binding = 9) uniform sampler1D ramp_texture;
