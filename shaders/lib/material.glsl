// The material table: each of a model's materials under the style. Colours are linear unless they say so.

HOST struct Light {
    vec3 direction; // in the camera's axes, if it follows the camera
    float shadow_depth;
    vec3 color; // times its intensity; sRGB-encoded for the bands
    uint follows_camera;
};

// The two rows of a texture's coordinate transform; `u.w` picks the second set.
HOST struct Mapping {
    vec4 u;
    vec4 v;
};

// In the bind space of the joint that carries it.
HOST struct Head {
    vec3 center;
    float radius;
    vec3 forward;
    uint joint;
    vec3 up;
};

#define Slot uint
HOST const Slot BASE = 0u, EMISSION = 1u, CURVATURE = 2u, SHADE = 3u, SHIFT = 4u, MATCAP = 5u, RIM = 6u, UV_MOTION = 7u, LIGHT_MAP = 8u,
    NORMAL_MAP = 9u, FACE_MAP = 10u;

#define ContourSource uint
HOST const ContourSource VIEW_ANGLE = 0u, MESH_CURVATURE = 1u, CURVATURE_MAP = 2u;

HOST struct Material {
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
    vec3 ink; // sRGB-encoded, but linear for LIT_INK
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
    vec2 uv_scroll; // a second, as is the next
    float uv_rotation;
    float rim_lighting_mix;
    Light rim_light;
    Head head;
    vec3 white_balance; // times the exposure
    float contrast;
    vec3 hair_highlight; // its strength, height and width
    float saturation;
    float normal_scale;
    float shadow_lift; // the share of it that stays lit in shadow
    float shown_through_hair;
    float shadow_margin; // how far toward the light a caster has to be, as a share of the figure's size
    float matcap_product; // 1 if the matcap multiplies the colour, and 0 if it is added
    uint has_toon_ramp;
    uint kind;            // for the guide
    float emission_strength; // which `emissive` has been multiplied by
    Mapping mappings[11];
};

readonly buffer Materials { Material materials[]; };

// Of the surface that is being shaded. `main` sets the pose.
uint shaded_pose;
#define material materials[push.material_number]

// A material that lacks one of these gets a white texel.
uniform sampler2D base_texture;
uniform sampler2D emission_texture;
uniform sampler2D curvature_texture;
uniform sampler2D shade_texture;
uniform sampler2D shift_texture;
uniform sampler2D matcap_texture;
uniform sampler2D rim_texture;
uniform sampler2D uv_motion_texture;
uniform sampler2D light_map;
uniform sampler2D normal_map;
uniform sampler2D face_map;
uniform sampler1D ramp_texture;
