// What is known of a surface in one pixel, whatever the look; and what its alpha leaves of it.
#include "lib/anisotropy.glsl"
#include "lib/material.glsl"
#include "lib/material_morphs.glsl"
#include "lib/probes.glsl"
#include "lib/srgb.glsl"
#include "lib/tints.glsl"
#include "lib/varyings.glsl"
#include "lib/view.glsl"

// The columns of a matrix are a value here, one pixel to the right, and one pixel down.
struct Surface {
    mat3 normals;
    vec3 smooth_normal; // without a normal map
    mat3x4 uvs;
    mat3 positions;
    mat3 curvatures;
    vec3 color_alphas; // of the vertex colour
    vec4 color;
    vec4 albedo;
    vec3 tint; // which the albedo has been multiplied by
    vec3 to_light;
    vec3 to_eye;
};

// How much a value changes over a pixel, as `fwidth` says.
float spread(vec3 values) {
    return abs(values.y - values.x) + abs(values.z - values.x);
}

// Clamping would hide a NaN from the view that looks for it.
vec3 clamp_color(vec3 color) {
    return PROBE == SHOW_NAN && !is_finite(color) ? color : clamp(color, 0.0, 1.0);
}

vec3 encode_srgb(vec3 color) {
    color = clamp_color(color);
    return mix(1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, 12.92 * color, lessThanEqual(color, vec3(0.0031308)));
}

// A property of the material, under its instance's morphs.
vec4 morphed(vec4 value, Morphed property) {
    Morphing by = morphing_of(push.material_number, property, shaded_pose);
    return value * by.factor + by.term;
}

// The same for an sRGB-encoded texel, which fades to `blank`.
vec3 morphed_texel(vec3 texel, Morphed property, float blank) {
    vec4 tinted = morphed(vec4(texel, 1.0), property);
    return clamp_color(mix(vec3(blank), tinted.rgb, tinted.a));
}

// And for a linear one that multiplies the colour.
vec3 morphed_paint(vec3 texel, Morphed property) {
    return IS_MORPHED(property) ? decode_srgb(morphed_texel(encode_srgb(texel), property, 1.0)) : texel;
}

mat3x2 mapped(Slot slot, mat3x4 uvs) {
    Mapping mapping = material.mappings[slot];
    mat2 linear = transpose(mat2(mapping.u.xy, mapping.v.xy));
    return linear * (DETAILED && mapping.u.w > 0.0 ? mat3x2(uvs[0].zw, uvs[1].zw, uvs[2].zw) : mat3x2(uvs));
}

// Reads a texture at `uvs[column]`.
vec4 read(sampler2D image, Slot slot, mat3x4 uvs, int column) {
    mat3x2 at = mapped(slot, uvs);
    vec2 offset = vec2(material.mappings[slot].u.z, material.mappings[slot].v.z);
    return textureGrad(image, at[column] + offset, at[1] - at[0], at[2] - at[0]);
}

vec4 read(sampler2D image, Slot slot, mat3x4 uvs) {
    return read(image, slot, uvs, 0);
}

// The textures that paint a surface stay sharp on a slant.
vec3 read_paint(sampler2D image, Slot slot, mat3x4 uvs) {
    mat3x2 at = mapped(slot, uvs);
    Mapping mapping = material.mappings[slot];
    return anisotropic_color(image, at[0] + vec2(mapping.u.z, mapping.v.z), mat2(at[1] - at[0], at[2] - at[0]), mapping.v.w > 0.0);
}

// MToon's rotation about the middle of the texture, then its scrolling.
mat3x4 animate(mat3x4 uvs) {
    if (material.uv_scroll == vec2(0.0) && material.uv_rotation == 0.0) return uvs;
    float seconds = view.time * read(uv_motion_texture, UV_MOTION, uvs).b;
    float c = cos(material.uv_rotation * seconds), s = sin(material.uv_rotation * seconds);
    mat2 rotation = mat2(c, -s, s, c);
    for (int i = 0; i < 3; i++) {
        uvs[i] = vec4(rotation * (uvs[i].xy - 0.5), rotation * (uvs[i].zw - 0.5)) + 0.5 + (material.uv_scroll * seconds).xyxy;
    }
    return uvs;
}

// The middle of the covered samples, in pixels from the centre, which itself can lie outside the triangle.
vec2 centroid_of(uint coverage) {
    ivec2 sum = ivec2(0);
    for (int index = 0; index < SAMPLES; index++) sum += sample_offset(index) * int(coverage >> index & 1u);
    return vec2(sum) / float(SUBPIXELS * max(bitCount(coverage), 1));
}

// The normals as a normal map bends them. The tangents follow from how the texture lies in this pixel (Schüler,
// "Normal mapping without precomputed tangents", 2006), so vertices need none.
mat3 mapped_normals(Surface surface) {
    mat3x2 at = mapped(NORMAL_MAP, surface.uvs);
    vec2 right = at[1] - at[0], down = at[2] - at[0];
    mat2x3 moves = mat2x3(surface.positions[1] - surface.positions[0], surface.positions[2] - surface.positions[0]);
    float handedness = sign(right.x * down.y - right.y * down.x);
    vec3 along_u = handedness * (moves * vec2(down.y, -right.y)), up_the_picture = handedness * (moves * vec2(down.x, -right.x));
    mat3 normals;
    for (int i = 0; i < 3; i++) {
        vec3 normal = surface.normals[i], bent = 2.0 * read(normal_map, NORMAL_MAP, surface.uvs, i).xyz - 1.0;
        vec3 tangent = unit(along_u - normal * dot(normal, along_u)), bitangent = cross(normal, tangent);
        bitangent *= sign(dot(bitangent, up_the_picture));
        normals[i] = unit(mat3(tangent, bitangent, normal) * vec3(bent.xy * material.normal_scale, max(bent.z, 1e-3)));
    }
    return normals;
}

vec4 base_color() {
    return IS_MORPHED(OF_COLOR) ? max(material.base_color + terms[OF_COLOR], 0.0) : material.base_color;
}

Surface surface_of(Fragment fragment) {
    Varyings dx = fragment.dx, dy = fragment.dy;
    Varyings at = MSAA ? weighted_sum(fragment.center, dx, dy, vec3(1.0, centroid_of(fragment.coverage))) : fragment.center;
    Surface surface;
    surface.normals = mat3(unit(at.normal), unit(at.normal + dx.normal), unit(at.normal + dy.normal));
    surface.uvs = mat3x4(at.uvs, at.uvs + dx.uvs, at.uvs + dy.uvs);
    if (SHADING == MTOON && TEXTURED) surface.uvs = animate(surface.uvs);
    find_terms(push.material_number, shaded_pose);
    if (IS_MORPHED(OF_COORDINATES)) {
        for (int i = 0; i < 3; i++) surface.uvs[i] += surface.uvs[i] * terms[OF_COORDINATES].xyxy + terms[OF_COORDINATES].zwzw;
    }
    surface.positions = mat3(at.position, at.position + dx.position, at.position + dy.position);
    surface.smooth_normal = fragment.front ? surface.normals[0] : -surface.normals[0];
    if (NORMAL_MAPPED) surface.normals = mapped_normals(surface);
    surface.normals *= fragment.front ? 1.0 : -1.0;
    surface.curvatures = mat3(at.curvatures, at.curvatures + dx.curvatures, at.curvatures + dy.curvatures);
    surface.color_alphas = at.color.a + vec3(0.0, dx.color.a, dy.color.a);
    surface.color = at.color;
    surface.albedo = base_color();
    // Alpha is read once, so the rasteriser's test costs no more.
    if (TEXTURED) surface.albedo *= vec4(morphed_paint(read_paint(base_texture, BASE, surface.uvs), OF_TEXTURE), read(base_texture, BASE, surface.uvs).a);
    if (LIGHT_MAPPED) surface.albedo.rgb *= morphed_paint(read(light_map, LIGHT_MAP, surface.uvs).rgb, OF_SPHERE);
    if (DETAILED) surface.albedo *= at.color;
    surface.tint = TINTED ? tint_of(shaded_pose / rig.pose_words, push.material_number) : vec3(1.0);
    surface.albedo.rgb *= surface.tint;
    surface.to_light = unit(at.to_light);
    surface.to_eye = -normalize(ray_through(fragment.place));
    return surface;
}

vec3 encoded_albedo(Surface surface) {
    return TEXTURED || DETAILED || TINTED || IS_MORPHED(OF_COLOR) ? encode_srgb(surface.albedo.rgb) : material.encoded_color;
}

// Whether a draw in this mode keeps any of a pixel.
bool keeps(AlphaMode mode, float alpha, float cutoff) {
    return mode == SEE_THROUGH ? alpha < cutoff && alpha > 0.0 : mode == OPAQUE || alpha >= cutoff;
}

// The samples that the ALPHA mode keeps. Alpha-to-coverage would leave a fringe in the picture's own alpha.
uint kept_samples(Surface surface, float cutoff) {
    if (ALPHA != MASKED || !MSAA) return keeps(ALPHA, surface.albedo.a, cutoff) ? ALL_SAMPLES : 0u;
    vec3 alphas = vec3(surface.albedo.a, base_color().aa);
    if (TEXTURED) alphas.yz *= vec2(read(base_texture, BASE, surface.uvs, 1).a, read(base_texture, BASE, surface.uvs, 2).a);
    if (DETAILED) alphas.yz *= surface.color_alphas.yz;
    float covered = clamp((alphas.x - cutoff + 1e-6) / max(spread(alphas), 1e-6) + 0.5, 0.0, 1.0);
    return (1u << int(covered * float(SAMPLES) + 0.5)) - 1u;
}
