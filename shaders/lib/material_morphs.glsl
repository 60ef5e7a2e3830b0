// What an instance's active morphs do to a material: see src/model/material_morphs.rs.
//
// In a model that has any, `tables` starts with where the list is for material 0, for part 0, for material 1 and so on.
// A list has a count and the edge's own width. Then each change has where its morph's table is, its property, whether
// it adds, and four numbers.
#include "lib/geometry.glsl"
#include "lib/poses.glsl"

#define Morphed uint
HOST const Morphed OF_TEXTURE = 0u, OF_SPHERE = 1u, OF_TOON = 2u, OF_SPECULAR = 3u, OF_EDGE_COLOR = 4u, OF_EDGE_WIDTH = 5u;

struct Morphing {
    vec4 factor;
    vec4 term;
};

Morphing morphing_in(uint list, Morphed property, uint pose) {
    precise vec4 factor = vec4(1.0), term = vec4(0.0);
    for (uint at = list + 3u; at < list + 3u + 7u * tables[list]; at += 7u) {
        if (tables[at + 1u] != property) continue;
        vec4 value = uintBitsToFloat(uvec4(tables[at + 3u], tables[at + 4u], tables[at + 5u], tables[at + 6u]));
        for (uint i = 0u; i < pose_bits(pose + POSE_STATE).x; i++) {
            uvec2 active_morph = pose_bits(active_morphs(pose) + i).xy;
            if (active_morph.y != tables[at]) continue;
            vec4 weight = vec4(uintBitsToFloat(active_morph.x));
            if (tables[at + 2u] != 0u) term = fma(weight, value, term);
            else factor *= fma(weight, value - 1.0, vec4(1.0));
        }
    }
    return Morphing(factor, term);
}

Morphing morphing_of(uint material_number, Morphed property, uint pose) {
    return morphing_in(tables[2u * material_number], property, pose);
}

// How much of its greatest width a part's edge has.
float edge_share(uint part, uint pose) {
    uint list = tables[2u * part + 1u];
    Morphing by = morphing_in(list, OF_EDGE_WIDTH, pose);
    precise vec2 shares = clamp(fma(uintBitsToFloat(uvec2(tables[list + 1u], tables[list + 2u])), by.factor.xy, by.term.xy), 0.0, 1.0);
    precise float share = shares.x * shares.y;
    return share;
}
