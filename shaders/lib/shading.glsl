// The looks. docs/styles.md has their formulas. Each returns an sRGB-encoded colour, but MToon a linear
// one; `reach` is 0 where a cast shadow keeps light 1 off. A vec3 of values holds the value here, a pixel
// to the right and a pixel down.
#include "lib/head.glsl"
#include "lib/shadow_lookup.glsl"

vec3 direction_to(Light light) {
    return light.follows_camera != 0u ? mat3(view.right, -view.down, -view.forward) * light.direction : light.direction;
}

// Whether a value is above `edge`.
float above(vec3 values, float edge) {
    if (!SMOOTH_EDGES) return values.x > edge ? 1.0 : 0.0;
    return clamp((values.x - edge) / max(spread(values), 1e-6) + 0.5, 0.0, 1.0);
}

// What several looks need. `shade` works each out once, as a driver takes time over every copy of a function, also
// over those that a variant then drops.
vec3 facings[2]; // N.L for lights 1 and 2, or what stands for it on a face
vec3 own_color;  // the albedo, sRGB-encoded
vec3 sphere;     // what the matcap shows
vec3 emitted;

vec3 facing(vec3 to_light, Surface surface) {
    return FACE_SHADING == BY_NORMALS ? to_light * surface.normals : face_facing(surface, to_light);
}

// How much of light 1 the surface gets. Each look sets it, for the guide and the highlights.
float lit_share = 1.0;

// How far the surface is into the midtone, and into the lit band. A face has no midtone, and so one edge.
vec2 band_shares(uint light) {
    float softness = push.sliders.softness;
    vec3 wrapped = clamp((mix(vec3(1.0), facings[light], material.lights[light].shadow_depth) + softness) / (1.0 + softness), 0.0, 1.0);
    float half_width = mix(material.hardness, 0.25, softness);
    if (SMOOTH_EDGES) half_width = max(half_width, min(0.75 * spread(wrapped), 0.25));
    vec2 thresholds = vec2(material.threshold1, FACE_SHADING == BY_NORMALS ? material.threshold2 : material.threshold1);
    vec2 t = clamp((wrapped.x - thresholds) * (0.5 / half_width) + 0.5, 0.0, 1.0);
    return t * t * (3.0 - 2.0 * t);
}

float band_level(vec2 shares) {
    return mix(mix(shares.y, shares.x, material.midtone), 1.0, material.shadow_lift);
}

vec3 shadow_color(float brightness, float tint) {
    return mix(mix(material.shadow_dark, material.shadow_light, brightness), material.tint_color, tint);
}

// A stepped one takes the surface's colour, as a flat white spot would look like a stain on dark cloth.
vec3 shine(Surface surface) {
    vec3 mirrored = unit(direction_to(material.lights[0]) + surface.to_eye) * surface.normals;
    if (STEPPED_SHINE) return own_color * above(mirrored, exp2(-1.0 / material.specular_power));
    return vec3(pow(max(mirrored.x, 1e-9), material.specular_power));
}

// A crisp rim or shine ends where the soft one has half its strength.
float rim(Surface surface) {
    vec3 grazing = clamp(1.0 - surface.to_eye * surface.normals, 1e-9, 1.0);
    if (ONE_SIDED_RIM) grazing *= mix(1.0, smoothstep(-0.3, 0.5, dot(surface.normals[0], direction_to(material.rim_light))), material.rim_light.shadow_depth);
    return CRISP_RIM ? above(grazing, exp2(-1.0 / material.rim_power)) : pow(max(grazing.x, 1e-9), material.rim_power);
}

// A picture of a lit sphere, looked up by the normal.
vec3 matcap(Surface surface) {
    vec3 x = unit(vec3(surface.to_eye.z, 0.0, -surface.to_eye.x)), y = -cross(surface.to_eye, x);
    return read(matcap_texture, MATCAP, transpose(mat4x3(x, y, x, y)) * surface.normals * 0.495 + 0.5).rgb;
}

// XPS: three bands, a highlight and a rim, on encoded values as in Direct3D 9.
vec3 bands(Surface surface, float reach) {
    vec3 shadow = shadow_color(push.sliders.shadow_brightness, push.sliders.shadow_tint);
    vec2 shares = band_shares(0u) * reach;
    lit_share = band_level(shares);
    vec3 diffuse = mix(shadow, vec3(1.0), lit_share) * material.lights[0].color;
    if (material.lights[1].color != vec3(0.0)) diffuse += mix(shadow, vec3(1.0), band_level(band_shares(1u))) * material.lights[1].color;
    return clamp_color(own_color * diffuse + shine(surface) * material.specular_intensity * shares.y + rim(surface) * material.rim_color);
}

// GameStudio: a lookup in a 1D texture.
vec3 ramp(Surface surface, float reach) {
    float at = facings[0].x * material.ramp_scale_and_bias.x + material.ramp_scale_and_bias.y;
    vec3 light = textureLod(ramp_texture, at, 0.0).rgb;
    vec3 darkest = textureLod(ramp_texture, 0.0, 0.0).rgb, lightest = textureLod(ramp_texture, 1.0, 0.0).rgb;
    light = mix(mix(darkest, light, reach), lightest, material.shadow_lift);
    lit_share = clamp(dot(light - darkest, vec3(1.0)) / max(dot(lightest - darkest, vec3(1.0)), 1e-3), 0.0, 1.0);
    return own_color * light;
}

// Substance Painter: four steps, in linear light.
vec3 steps(Surface surface, float reach) {
    vec3 d = max(facings[0], 0.0);
    lit_share = mix(reach * (0.1 * above(d, 0.1) + 0.4 * above(d, 0.5) + 0.5 * above(d, 0.75)), 1.0, material.shadow_lift);
    return encode_srgb(surface.albedo.rgb * lit_share);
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
    return above(mix(vec3(material.contour_unlit), vec3(material.contour_lit), max(facings[0], 0.0)) - flatness, 0.0);
}

vec3 emission(Surface surface) {
    vec4 term = terms[OF_EMISSION];
    vec3 emissive = IS_MORPHED(OF_EMISSION) ? max((material.emissive + term.rgb * material.emission_strength) * (1.0 + term.a), 0.0) : material.emissive;
    return TEXTURED ? emissive * read_paint(emission_texture, EMISSION, surface.uvs) : emissive;
}

// What an author's own shade is multiplied by, which is 1 with the sliders at rest.
vec3 shade_by_sliders() {
    return shadow_color(push.sliders.shadow_brightness, push.sliders.shadow_tint) / max(shadow_color(0.5, 0.0), 1e-3);
}

// VRMC_materials_mtoon 1.0, lit by lights 1 and 2. With the sliders at rest it is as its author made it.
vec3 mtoon(Surface surface, float reach) {
    vec3 shade = WITH_TERM(material.shade_color, OF_SHADE_COLOR) * surface.tint, rim_mask = vec3(1.0), rim = vec3(0.0);
    float shift = material.shift;
    if (TEXTURED) {
        shade *= read_paint(shade_texture, SHADE, surface.uvs);
        shift += read(shift_texture, SHIFT, surface.uvs).r * material.shift_texture_scale;
        rim_mask = read(rim_texture, RIM, surface.uvs).rgb;
        if (!MATCAPPED) rim = WITH_TERM(material.matcap_color, OF_MATCAP_COLOR) * sphere;
    }
    shade = min(shade * pow(shade_by_sliders(), vec3(2.2)), max(shade, surface.albedo.rgb));
    vec3 color = vec3(0.0), all_light = vec3(0.0);
    for (uint i = 0u; i < 2u; i++) {
        Light light = material.lights[i];
        vec3 shifted = facings[i] + shift;
        float width = max(mix(2.0 - 2.0 * material.toony, 2.0, push.sliders.softness), SMOOTH_EDGES ? max(spread(shifted), 1e-6) : 1e-6);
        float lit = mix(clamp(shifted.x / width + 0.5, 0.0, 1.0) * (i == 0u ? reach : 1.0), 1.0, material.shadow_lift);
        if (i == 0u) lit_share = lit;
        color += mix(shade, surface.albedo.rgb, lit) * light.color;
        all_light += light.color;
    }
    float grazing = clamp(1.0 - dot(surface.normals[0], surface.to_eye) + material.rim_lift, 1e-9, 1.0);
    rim += WITH_TERM(material.rim_color, OF_RIM_COLOR) * pow(grazing, max(material.rim_power, 1e-5));
    return color + rim * rim_mask * mix(vec3(1.0), all_light, material.rim_lighting_mix) + emitted;
}

// The material's own toon ramp at N.L. One that has none gets the style's shadow.
vec3 toon(float cosine) {
    if (!TEXTURED || material.has_toon_ramp == 0u) return mix(shadow_color(0.5, 0.0), vec3(1.0), smoothstep(-0.02, 0.02, cosine));
    return encode_srgb(textureLod(shade_texture, vec2(0.5, 0.5 - 0.5 * cosine), 0.0).rgb);
}

// MikuMikuDance: a sphere map, a ramp and a highlight, on encoded values.
vec3 mmd(Surface surface, float reach) {
    vec3 color = own_color, light = vec3(0.0);
    if (TEXTURED && !MATCAPPED) {
        vec3 encoded = encode_srgb(sphere);
        if (IS_MORPHED(OF_SPHERE)) encoded = morphed_texel(encoded, OF_SPHERE, material.matcap_product);
        color = mix(color + encoded * material.matcap_color, color * encoded, material.matcap_product);
    }
    for (uint i = 0u; i < 2u; i++) {
        float cosine = facings[i].x, unblocked = i == 0u ? reach : 1.0;
        float lit = mix(smoothstep(-0.05, 0.05, cosine) * unblocked, 1.0, material.shadow_lift);
        vec3 ramp = mix(mix(toon(-1.0), toon(cosine), unblocked), toon(1.0), material.shadow_lift);
        if (IS_MORPHED(OF_TOON)) ramp = morphed_texel(ramp, OF_TOON, 1.0);
        if (i == 0u) lit_share = lit;
        light += min(ramp * mix(shade_by_sliders(), vec3(1.0), lit), 1.0) * material.lights[i].color;
    }
    float mirrored = max(dot(surface.normals[0], unit(direction_to(material.lights[0]) + surface.to_eye)), 1e-9);
    vec4 specular = vec4(material.rim_color, material.rim_power);
    if (IS_MORPHED(OF_SPECULAR)) specular = max(morphed(specular, OF_SPECULAR), 0.0);
    float highlight = specular.w > 0.0 ? pow(mirrored, specular.w) : 0.0;
    return clamp_color(color * light + specular.rgb * highlight * reach * material.lights[0].color);
}

vec3 to_key_light(Surface surface) {
    return SHADING == STEPS ? surface.to_light : direction_to(material.lights[0]);
}

vec3 body_color(Surface surface) {
    float margin = material.shadow_margin * figure_size(shaded_pose);
    float reach = SHADOWED ? light_reaching(surface.positions, surface.smooth_normal, margin) : 1.0;
    if (JAW_SHADOW) reach *= clear_of_jaw(surface, to_key_light(surface));
    if (SHADING == BANDS) return bands(surface, reach);
    if (SHADING == RAMP) return ramp(surface, reach);
    if (SHADING == STEPS) return steps(surface, reach);
    if (SHADING == MTOON) return encode_srgb(mtoon(surface, reach));
    if (SHADING == MMD) return mmd(surface, reach);
    if (SHADING == UNLIT) return own_color;
    if (SHADING == SHOW_NORMALS) return 0.5 + 0.5 * surface.normals[0];
    return surface.color.rgb * (0.6 + 0.4 * abs(dot(surface.normals[0], surface.to_eye)));
}

vec3 hull_color(vec3 body) {
    if (INK == TINTED_INK) return mix(material.ink, own_color * material.ink_darken, material.ink_mix);
    if (INK == LIT_INK) return encode_srgb(WITH_TERM(material.ink, OF_OUTLINE_COLOR) * mix(vec3(1.0), decode_srgb(body), material.ink_mix));
    if (IS_MORPHED(OF_OUTLINE_COLOR)) return encode_srgb(decode_srgb(material.ink) + terms[OF_OUTLINE_COLOR].rgb);
    return IS_MORPHED(OF_EDGE_COLOR) ? clamp_color(morphed(material.ink.rgbb, OF_EDGE_COLOR).rgb) : material.ink;
}

vec3 graded(vec3 color) {
    color = (color * material.white_balance - 0.5) * material.contrast + 0.5;
    return clamp_color(mix(greyed(color.rgbb).rgb, color, material.saturation));
}

// The sRGB-encoded, premultiplied colour of a body or of a hull.
vec4 shade(Surface surface) {
    facings = vec3[](facing(to_key_light(surface), surface), facing(direction_to(material.lights[1]), surface));
    own_color = encoded_albedo(surface);
    sphere = matcap(surface);
    emitted = emission(surface);
    vec3 color = body_color(surface);
    if (INK != NO_INK) color = hull_color(color);
    if (HAIR_HIGHLIGHT) {
        // Toward a paler shade of the hair's own colour.
        vec3 pale = 1.0 - (1.0 - color) * (1.0 - color) * (1.0 - 0.3 * material.lights[0].color);
        color = clamp_color(mix(color, pale, material.hair_highlight.x * hair_highlight(surface) * mix(0.35, 1.0, lit_share)));
    }
    if (MATCAPPED) color = clamp_color(mix(color, mix(color + sphere, color * sphere, material.matcap_product), material.matcap_color));
    if (EMISSIVE) color = encode_srgb(decode_srgb(color) + emitted);
    if (GRADED) color = graded(color);
    float alpha = ALPHA == SEE_THROUGH ? clamp(surface.albedo.a, 0.0, 1.0) : 1.0;
    return mix(vec4(color * alpha, alpha), vec4(0.0, 0.0, 0.0, 1.0), CONTOUR ? contour(surface) : 0.0);
}

// The colour of an opaque sample, and its guide.
vec4 shade_opaque(Surface surface) {
    vec4 color = probed(shade(surface));
    if (!GUIDED) return color;
    Kind kind = INK != NO_INK ? (is_hair(material.kind) ? HAIR_INK : INK_LINE) : material.kind;
    return vec4(with_face_shadow(color.rgb), guide_of(kind == FACE ? FACE + uint(lit_share * FACE_STEPS + 0.5) : kind, figure_size(shaded_pose)));
}
