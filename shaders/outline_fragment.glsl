// The outline pass: inks the hull.
#include "surface.glsl"
#include "shading.glsl"

layout(location = 0) out vec4 color;

void main() {
    Surface surface = surface_here(true);
    vec3 ink = look.ink;
    if (INK == TINTED_INK) ink = mix(ink, encoded_albedo(surface) * look.ink_darken, look.ink_mix);
    if (INK == LIT_INK) ink = encode_srgb(ink * mix(vec3(1.0), mtoon(surface, 1.0), look.ink_mix));
    color = vec4(ink, cut_out(surface.albedo.a));
}
