// What a see-through surface leaves in its layer.
#include "lib/layers.glsl"
#include "lib/shading.glsl"

// Its `order` and `payload`. `depth` is that at the pixel's centre.
Layer shaded_layer(Blending blending, Surface surface, bool front, float depth) {
    float alpha = surface.albedo.a;
    bool shows = keeps(ALPHA, alpha, blending.cutoff) && (front || (blending.flags & CLEAR_BACKS) == 0u);
    uint flags = blending.flags & ~(shows ? 0u : WRITES_DEPTH) & ~(alpha >= blending.ink_cutoff ? 0u : HIDES_HULLS);
    if (UNDER_HAIR) flags |= IS_UNDER_HAIR | uint(255.0 * shown_through_hair() + 0.5) << SHOWN_SHIFT;
    uint place = blending.queue << QUEUE_SHIFT | min(encode_depth(depth) + blending.bias, (1u << QUEUE_SHIFT) - 1u);
    return Layer(uvec4(0u), uvec2(flags, place), 0u, shows ? packUnorm4x8(probed(shade(surface))) : 0u);
}
