// The looks. docs/styles.md has their formulas. Each returns an sRGB-encoded colour, but MToon a linear
// one; `reach` is 0 where a cast shadow keeps light 1 off.

// Whether `value` is above `edge`.
float above(float value, float edge) {
    if (!SMOOTH_EDGES) return value > edge ? 1.0 : 0.0;
    return clamp((value - edge) / max(fwidth(value), 1e-6) + 0.5, 0.0, 1.0);
}

// How far the surface is into the midtone, and into the lit band.
vec2 band_shares(Light light, vec3 normal) {
    float facing = mix(1.0, dot(normal, light.direction), light.shadow_depth);
    float wrapped = clamp((facing + push.softness) / (1.0 + push.softness), 0.0, 1.0);
    float half_width = mix(look.hardness, 0.25, push.softness);
    if (SMOOTH_EDGES) half_width = max(half_width, min(0.75 * fwidth(wrapped), 0.25));
    vec2 t = clamp((wrapped - vec2(look.threshold1, look.threshold2)) * (0.5 / half_width) + 0.5, 0.0, 1.0);
    return t * t * (3.0 - 2.0 * t);
}

vec3 band_light(Light light, vec2 shares, vec3 shadow) {
    return mix(shadow, vec3(1.0), mix(shares.y, shares.x, look.midtone)) * light.color;
}

// XPS: three bands, a highlight and a rim, on encoded values as in Direct3D 9.
vec3 bands(Surface surface, float reach) {
    vec3 shadow = mix(mix(look.shadow_dark, look.shadow_light, push.shadow_brightness), look.tint_color, push.shadow_tint);
    vec2 key = band_shares(look.lights[0], surface.normal) * reach;
    vec3 diffuse = band_light(look.lights[0], key, shadow);
    if (look.lights[1].intensity > 0.0) {
        diffuse += band_light(look.lights[1], band_shares(look.lights[1], surface.normal), shadow);
    }
    float mirrored = max(dot(surface.normal, unit(look.lights[0].direction + surface.to_eye)), 1e-9);
    float shine = pow(mirrored, look.specular_power) * look.specular_intensity * key.y;
    float rim = pow(clamp(1.0 - dot(surface.normal, surface.to_eye), 1e-9, 1.0), look.rim_power);
    return clamp(encoded_albedo(surface) * diffuse + shine + rim * look.rim_color, 0.0, 1.0);
}

// GameStudio: a lookup in a 1D texture.
vec3 ramp(Surface surface, float reach) {
    float at = dot(surface.normal, look.lights[0].direction) * look.ramp_scale_and_bias.x + look.ramp_scale_and_bias.y;
    vec3 light = textureLod(ramp_texture, at, 0.0).rgb;
    if (SHADOWED) light = mix(textureLod(ramp_texture, 0.0, 0.0).rgb, light, reach);
    return encoded_albedo(surface) * light;
}

// N.L for the light that the steps and the contour follow.
float key_light(Surface surface) {
    return max(dot(surface.normal, SHADING == STEPS ? unit(v_to_light) : look.lights[0].direction), 0.0);
}

// Substance Painter: four steps, in linear light.
vec3 steps(Surface surface, float reach) {
    float d = key_light(surface);
    return encode_srgb(surface.albedo.rgb * reach * (0.1 * above(d, 0.1) + 0.4 * above(d, 0.5) + 0.5 * above(d, 0.75)));
}

// Substance Painter's line: 1 inside it.
float contour(Surface surface) {
    float flatness = dot(surface.normal, surface.to_eye);
    if (DETAILED && look.contour_source == FROM_MESH_CURVATURE) flatness = 1.0 - max(max(0.5, v_curvatures.x), max(v_curvatures.y, v_curvatures.z));
    if (TEXTURED && look.contour_source == FROM_CURVATURE_MAP) flatness = 1.0 - read(curvature_texture, CURVATURE, surface.uvs).r;
    return above(mix(look.contour_unlit, look.contour_lit, key_light(surface)) - flatness, 0.0);
}

vec3 emission(Surface surface) {
    return TEXTURED ? look.emissive * read(emission_texture, EMISSION, surface.uvs).rgb : look.emissive;
}

// VRMC_materials_mtoon 1.0, lit by lights 1 and 2.
vec3 mtoon(Surface surface, float reach) {
    vec3 shade = look.shade_color, rim_mask = vec3(1.0), rim = vec3(0.0);
    float shift = look.shift;
    if (TEXTURED) {
        shade *= read(shade_texture, SHADE, surface.uvs).rgb;
        shift += read(shift_texture, SHIFT, surface.uvs).r * look.shift_texture_scale;
        rim_mask = read(rim_texture, RIM, surface.uvs).rgb;
        vec3 x = unit(vec3(surface.to_eye.z, 0.0, -surface.to_eye.x));
        vec2 on_sphere = vec2(dot(x, surface.normal), -dot(cross(surface.to_eye, x), surface.normal)) * 0.495 + 0.5;
        rim = look.matcap_color * read(matcap_texture, MATCAP, on_sphere.xyxy).rgb;
    }
    vec3 color = vec3(0.0), all_light = vec3(0.0);
    for (uint i = 0u; i < 2u; i++) {
        float facing = dot(surface.normal, look.lights[i].direction) + shift;
        float width = max(2.0 - 2.0 * look.toony, SMOOTH_EDGES ? max(fwidth(facing), 1e-6) : 1e-6);
        float lit = clamp(facing / width + 0.5, 0.0, 1.0) * (i == 0u ? reach : 1.0);
        color += mix(shade, surface.albedo.rgb, lit) * look.lights[i].color;
        all_light += look.lights[i].color;
    }
    rim += look.rim_color * pow(clamp(1.0 - dot(surface.normal, surface.to_eye) + look.rim_lift, 1e-9, 1.0), max(look.rim_power, 1e-5));
    return color + rim * rim_mask * mix(vec3(1.0), all_light, look.rim_lighting_mix) + emission(surface);
}
