// The toon pass: shades the body.
#include "surface.glsl"
#include "shadow_lookup.glsl"
#include "shading.glsl"

layout(location = 0) out vec4 premultiplied;

vec3 shade(Surface surface) {
    float reach = SHADOWED ? light_reaching(v_position, surface.normal) : 1.0;
    if (SHADING == BANDS) return bands(surface, reach);
    if (SHADING == RAMP) return ramp(surface, reach);
    if (SHADING == STEPS) return steps(surface, reach);
    if (SHADING == MTOON) return encode_srgb(mtoon(surface, reach));
    if (SHADING == UNLIT) return encoded_albedo(surface);
    if (SHADING == SHOW_NORMALS) return 0.5 + 0.5 * surface.normal;
    return v_color.rgb * (0.6 + 0.4 * abs(dot(surface.normal, surface.to_eye)));
}

void main() {
    Surface surface = surface_here(gl_FrontFacing);
    vec3 color = shade(surface);
    if (EMISSIVE) color = encode_srgb(decode_srgb(color) + emission(surface));
    float line = CONTOUR ? contour(surface) : 0.0;
    float alpha = cut_out(surface.albedo.a);
    premultiplied = mix(vec4(color * alpha, alpha), vec4(0.0, 0.0, 0.0, 1.0), line);
}
