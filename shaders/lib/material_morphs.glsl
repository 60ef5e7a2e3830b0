// What an instance's active morphs do to a material or an item: see src/model/material_morphs.rs.
//
// In a model that has any, `tables` starts with where three lists are: that of material 0, that of part 0's material,
// and that of part 0's item. Then come those of material 1 and part 1, and so on.
// A material's list has a count and the edge's own width. Then each change has where its morph's table is, its property,
// whether it adds, and four numbers. An item's list has a count, and where the table is of each morph that shows it.
#include "lib/geometry.glsl"
#include "lib/poses.glsl"

#define Morphed uint
HOST const Morphed OF_COLOR = 0u, OF_EMISSION = 1u, OF_SHADE_COLOR = 2u, OF_MATCAP_COLOR = 3u, OF_RIM_COLOR = 4u, OF_OUTLINE_COLOR = 5u,
    OF_COORDINATES = 6u, OF_TEXTURE = 7u, OF_SPHERE = 8u, OF_TOON = 9u, OF_SPECULAR = 10u, OF_EDGE_COLOR = 11u, OF_EDGE_WIDTH = 12u;

#define IS_MORPHED(property) ((MORPHED >> (property) & 1u) != 0u)
#define FOR_CHANGES(at, list) for (uint at = list + 3u; at < list + 3u + 7u * tables[list]; at += 7u)

// Of the morph whose table is there. The active morphs are in the order of their tables.
float weight_of(uint table, uint pose) {
    float weight = 0.0;
    for (uint low = 0u, high = pose_bits(pose + POSE_STATE).x; low < high;) {
        uint middle = (low + high) / 2u;
        uvec2 active_morph = pose_bits(active_morphs(pose) + middle).xy;
        if (active_morph.y == table) weight = uintBitsToFloat(active_morph.x);
        if (active_morph.y <= table) low = middle + 1u;
        if (active_morph.y >= table) high = middle;
    }
    return weight;
}

vec4 numbers_at(uint at) {
    return uintBitsToFloat(uvec4(tables[at], tables[at + 1u], tables[at + 2u], tables[at + 3u]));
}

struct Morphing {
    vec4 factor;
    vec4 term;
};

Morphing morphing_in(uint list, Morphed property, uint pose) {
    precise vec4 factor = vec4(1.0), term = vec4(0.0);
    FOR_CHANGES(at, list) {
        if (tables[at + 1u] != property) continue;
        vec4 weight = vec4(weight_of(tables[at], pose)), value = numbers_at(at + 3u);
        if (tables[at + 2u] != 0u) term = fma(weight, value, term);
        else factor *= fma(weight, value - 1.0, vec4(1.0));
    }
    return Morphing(factor, term);
}

Morphing morphing_of(uint material_number, Morphed property, uint pose) {
    return morphing_in(tables[3u * material_number], property, pose);
}

// What is added to each of the linear properties. One walk of the list finds them all.
vec4 terms[OF_TEXTURE];

void find_terms(uint material_number, uint pose) {
    for (Morphed property = 0u; property < OF_TEXTURE; property++) terms[property] = vec4(0.0);
    if (MORPHED % (1u << OF_TEXTURE) == 0u || pose_bits(pose + POSE_STATE).x == 0u) return;
    FOR_CHANGES(at, tables[3u * material_number]) {
        vec4 term = weight_of(tables[at], pose) * numbers_at(at + 3u);
        for (Morphed property = 0u; property < OF_TEXTURE; property++) {
            if (IS_MORPHED(property)) terms[property] += tables[at + 1u] == property ? term : vec4(0.0);
        }
    }
}

// A linear colour with its term.
#define WITH_TERM(color, property) (IS_MORPHED(property) ? max((color) + terms[property].rgb, 0.0) : (color))

// How much of its greatest width a part's edge has.
float edge_share(uint part, uint pose) {
    uint list = tables[3u * part + 1u];
    Morphing by = morphing_in(list, OF_EDGE_WIDTH, pose);
    precise vec2 shares = clamp(fma(uintBitsToFloat(uvec2(tables[list + 1u], tables[list + 2u])), by.factor.xy, by.term.xy), 0.0, 1.0);
    precise float share = shares.x * shares.y;
    return share;
}

bool morphs_hide(uint part, uint pose) {
    uint list = tables[3u * part + 2u];
    bool hides = false;
    for (uint at = list + 1u; at <= list + tables[list]; at++) hides = hides || weight_of(tables[at], pose) < 0.5;
    return hides;
}
