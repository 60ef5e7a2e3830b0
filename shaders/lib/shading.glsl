// The looks. docs/styles.md has their formulas. Each returns an sRGB-encoded colour, but MToon a linear
// one; `reach` is 0 where a cast shadow keeps light 1 off. A vec3 of values holds the value here, a pixel
// to the right and a pixel down.
#include "lib/shadow_lookup.glsl"
#include "lib/surface.glsl"

vec3 direction_to(Light light) {
    return light.follows_camera != 0u ? mat3(view.right, -view.down, -view.forward) * light.direction : light.direction;
}

// Whether a value is above `edge`.
float above(vec3 values, float edge) {
    if (!SMOOTH_EDGES) return values.x > edge ? 1.0 : 0.0;
    return clamp((values.x - edge) / max(spread(values), 1e-6) + 0.5, 0.0, 1.0);
}

// How far the surface is into the midtone, and into the lit band.
vec2 band_shares(Light light, Surface surface) {
    float softness = push.sliders.softness;
    vec3 facing = mix(vec3(1.0), direction_to(light) * surface.normals, light.shadow_depth);
    vec3 wrapped = clamp((facing + softness) / (1.0 + softness), 0.0, 1.0);
    float half_width = mix(material.hardness, 0.25, softness);
    if (SMOOTH_EDGES) half_width = max(half_width, min(0.75 * spread(wrapped), 0.25));
    vec2 t = clamp((wrapped.x - vec2(material.threshold1, material.threshold2)) * (0.5 / half_width) + 0.5, 0.0, 1.0);
    return t * t * (3.0 - 2.0 * t);
}

vec3 band_light(Light light, vec2 shares, vec3 shadow) {
    return mix(shadow, vec3(1.0), mix(shares.y, shares.x, material.midtone)) * light.color;
}

// XPS: three bands, a highlight and a rim, on encoded values as in Direct3D 9.
vec3 bands(Surface surface, float reach) {
    vec3 shadow = mix(mix(material.shadow_dark, material.shadow_light, push.sliders.shadow_brightness), material.tint_color, push.sliders.shadow_tint);
    Light key = material.lights[0];
    vec2 shares = band_shares(key, surface) * reach;
    vec3 diffuse = band_light(key, shares, shadow);
    if (material.lights[1].color != vec3(0.0)) diffuse += band_light(material.lights[1], band_shares(material.lights[1], surface), shadow);
    float mirrored = max(dot(surface.normals[0], unit(direction_to(key) + surface.to_eye)), 1e-9);
    float shine = pow(mirrored, material.specular_power) * material.specular_intensity * shares.y;
    float rim = pow(clamp(1.0 - dot(surface.normals[0], surface.to_eye), 1e-9, 1.0), material.rim_power);
    return clamp_color(encoded_albedo(surface) * diffuse + shine + rim * material.rim_color);
}

// GameStudio: a lookup in a 1D texture.
vec3 ramp(Surface surface, float reach) {
    float at = dot(surface.normals[0], direction_to(material.lights[0])) * material.ramp_scale_and_bias.x + material.ramp_scale_and_bias.y;
    vec3 light = textureLod(ramp_texture, at, 0.0).rgb;
    if (SHADOWED) light = mix(textureLod(ramp_texture, 0.0, 0.0).rgb, light, reach);
    return encoded_albedo(surface) * light;
}

// N.L for the light that the steps and the contour follow.
vec3 key_light(Surface surface) {
    return max((SHADING == STEPS ? surface.to_light : direction_to(material.lights[0])) * surface.normals, 0.0);
}

// Substance Painter: four steps, in linear light.
vec3 steps(Surface surface, float reach) {
    vec3 d = key_light(surface);
    return encode_srgb(surface.albedo.rgb * reach * (0.1 * above(d, 0.1) + 0.4 * above(d, 0.5) + 0.5 * above(d, 0.75)));
}

// Substance Painter's line: 1 inside it.
float contour(Surface surface) {
    vec3 flatness = surface.to_eye * surface.normals;
    if (DETAILED && material.contour_source == MESH_CURVATURE) {
        mat3 ramps = transpose(surface.curvatures);
        flatness = 1.0 - max(max(ramps[0], 0.5), max(ramps[1], ramps[2]));
    }
    if (TEXTURED && material.contour_source == CURVATURE_MAP) {
        for (int i = 0; i < 3; i++) flatness[i] = 1.0 - read(curvature_texture, CURVATURE, surface.uvs, i).r;
    }
    return above(mix(vec3(material.contour_unlit), vec3(material.contour_lit), key_light(surface)) - flatness, 0.0);
}

vec3 emission(Surface surface) {
    return TEXTURED ? material.emissive * read(emission_texture, EMISSION, surface.uvs).rgb : material.emissive;
}

// VRMC_materials_mtoon 1.0, lit by lights 1 and 2.
vec3 mtoon(Surface surface, float reach) {
    vec3 shade = material.shade_color, rim_mask = vec3(1.0), rim = vec3(0.0);
    float shift = material.shift;
    if (TEXTURED) {
        shade *= read(shade_texture, SHADE, surface.uvs).rgb;
        shift += read(shift_texture, SHIFT, surface.uvs).r * material.shift_texture_scale;
        rim_mask = read(rim_texture, RIM, surface.uvs).rgb;
        vec3 x = unit(vec3(surface.to_eye.z, 0.0, -surface.to_eye.x)), y = -cross(surface.to_eye, x);
        mat3x4 on_sphere = transpose(mat4x3(x, y, x, y)) * surface.normals * 0.495 + 0.5;
        rim = material.matcap_color * read(matcap_texture, MATCAP, on_sphere).rgb;
    }
    vec3 color = vec3(0.0), all_light = vec3(0.0);
    for (uint i = 0u; i < 2u; i++) {
        Light light = material.lights[i];
        vec3 facing = direction_to(light) * surface.normals + shift;
        float width = max(2.0 - 2.0 * material.toony, SMOOTH_EDGES ? max(spread(facing), 1e-6) : 1e-6);
        float lit = clamp(facing.x / width + 0.5, 0.0, 1.0) * (i == 0u ? reach : 1.0);
        color += mix(shade, surface.albedo.rgb, lit) * light.color;
        all_light += light.color;
    }
    float grazing = clamp(1.0 - dot(surface.normals[0], surface.to_eye) + material.rim_lift, 1e-9, 1.0);
    rim += material.rim_color * pow(grazing, max(material.rim_power, 1e-5));
    return color + rim * rim_mask * mix(vec3(1.0), all_light, material.rim_lighting_mix) + emission(surface);
}

vec3 body_color(Surface surface) {
    float reach = SHADOWED ? light_reaching(surface.positions, surface.normals[0]) : 1.0;
    if (SHADING == BANDS) return bands(surface, reach);
    if (SHADING == RAMP) return ramp(surface, reach);
    if (SHADING == STEPS) return steps(surface, reach);
    if (SHADING == MTOON) return encode_srgb(mtoon(surface, reach));
    if (SHADING == UNLIT) return encoded_albedo(surface);
    if (SHADING == SHOW_NORMALS) return 0.5 + 0.5 * surface.normals[0];
    return surface.color.rgb * (0.6 + 0.4 * abs(dot(surface.normals[0], surface.to_eye)));
}

vec3 hull_color(Surface surface) {
    if (INK == TINTED_INK) return mix(material.ink, encoded_albedo(surface) * material.ink_darken, material.ink_mix);
    if (INK == LIT_INK) return encode_srgb(material.ink * mix(vec3(1.0), mtoon(surface, 1.0), material.ink_mix));
    return material.ink;
}

// The sRGB-encoded, premultiplied colour of a body or of a hull.
vec4 shade(Surface surface) {
    vec3 color = INK == NO_INK ? body_color(surface) : hull_color(surface);
    if (EMISSIVE) color = encode_srgb(decode_srgb(color) + emission(surface));
    float alpha = ALPHA >= SEE_THROUGH ? clamp(surface.albedo.a, 0.0, 1.0) : 1.0;
    return mix(vec4(color * alpha, alpha), vec4(0.0, 0.0, 0.0, 1.0), CONTOUR ? contour(surface) : 0.0);
}
