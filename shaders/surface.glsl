// What the fragment shaders know of the surface, whatever the look.
#include "prelude.glsl"
#include "look.glsl"
#define VARYING in
#include "varyings.glsl"

struct Surface {
    vec4 uvs;
    vec4 albedo;
    vec3 normal;
    vec3 to_eye;
};

vec3 encode_srgb(vec3 color) {
    color = clamp(color, 0.0, 1.0);
    return mix(1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, 12.92 * color, lessThanEqual(color, vec3(0.0031308)));
}

vec3 decode_srgb(vec3 color) {
    return mix(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, lessThanEqual(color, vec3(0.04045)));
}

vec4 read(sampler2D image, uint slot, vec4 uvs) {
    Mapping mapping = look.mappings[slot];
    vec3 uv = vec3(DETAILED && mapping.u.w > 0.0 ? uvs.zw : uvs.xy, 1.0);
    return texture(image, vec2(dot(mapping.u.xyz, uv), dot(mapping.v.xyz, uv)));
}

// MToon's rotation about the middle of the texture, then its scrolling.
vec4 animate(vec4 uvs) {
    float amount = read(uv_motion_texture, UV_MOTION, uvs).b;
    float c = cos(look.uv_rotation * amount), s = sin(look.uv_rotation * amount);
    mat2 turn = mat2(c, -s, s, c);
    return vec4(turn * (uvs.xy - 0.5), turn * (uvs.zw - 0.5)) + 0.5 + (look.uv_scroll * amount).xyxy;
}

// `front` is false on the back of a two-sided surface.
Surface surface_here(bool front) {
    Surface surface;
    surface.uvs = SHADING == MTOON && TEXTURED ? animate(v_uvs) : v_uvs;
    surface.albedo = look.base_color;
    if (TEXTURED) surface.albedo *= read(base_texture, BASE, surface.uvs);
    if (DETAILED) surface.albedo *= v_color;
    surface.normal = unit(front ? v_normal : -v_normal);
    // From the pixel's place, which spares tiny triangles three more values to interpolate.
    vec2 across = (gl_FragCoord.xy - 0.5 * vec2(view.size)) * view.pixel_size;
    surface.to_eye = -normalize(view.forward + across.x * view.right + across.y * view.down);
    return surface;
}

vec3 encoded_albedo(Surface surface) {
    return TEXTURED || DETAILED ? encode_srgb(surface.albedo.rgb) : look.encoded_color;
}

// Discards what the draw's ALPHA mode leaves out, and returns the alpha to blend with. It goes last in
// a shader, because derivatives need the neighbouring pixels alive.
float cut_out(float alpha) {
#ifdef WRITES_COVERAGE
    // Alpha-to-coverage would leave a fringe in the picture's own alpha. This is no specialization
    // constant, because a shader that so much as mentions the mask must set it, and loses early depth tests.
    float covered = clamp((alpha - push.cutoff + 1e-6) / max(fwidth(alpha), 1e-6) + 0.5, 0.0, 1.0);
    gl_SampleMask[0] = (1 << int(covered * float(SAMPLES) + 0.5)) - 1;
    return 1.0;
#else
    if (ALPHA == SEE_THROUGH ? alpha >= push.cutoff || alpha <= 0.0 : ALPHA != OPAQUE && alpha < push.cutoff) discard;
    return ALPHA >= SEE_THROUGH ? min(alpha, 1.0) : 1.0;
#endif
}
