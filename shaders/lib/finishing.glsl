// The last step for each pixel: the ground and the background go under what has been drawn.
#include "lib/ground.glsl"
#include "lib/host.glsl"
#include "lib/neighbours.glsl"
#include "lib/probes.glsl"
#include "lib/tiles.glsl"

layout(local_size_x = TILE_SIDE * TILE_SIDE) in;

layout(push_constant) uniform ResolveConstants {
    ivec2 rows;   // those of the band that it finishes
    ivec2 corner; // where the view lies in the picture
    float bloom_threshold;
} push;

HOST struct Finishing {
    vec4 background;
    Ground ground;
    Detailing detailing;
    vec4 face_shadows[8];
};
uniform Finishings { Finishing finishing; };

vec3 face_shadow(uint index) {
    return finishing.face_shadows[index].rgb;
}

writeonly uniform image2D picture;
// What is bright enough to bloom.
writeonly uniform image2D glow;

// Lays one premultiplied colour over another.
vec4 over(vec4 top, vec4 under) {
    return top + (1.0 - top.a) * under;
}

// `mean` is that of its samples, premultiplied.
void finish(ivec2 pixel, vec4 mean) {
    if (BLOOM) {
        float brightness = 0.5 * (dot(mean.rgb, vec3(0.3, 0.6, 0.1)) + max(mean.r, max(mean.g, mean.b)));
        imageStore(glow, pixel, mean * smoothstep(push.bloom_threshold, 1.0001, brightness));
    }
    vec4 backdrop = mean.a < 1.0 && !HOSTED ? over(ground_color(finishing.ground, vec2(pixel) + 0.5), finishing.background) : vec4(0.0);
    imageStore(picture, pixel, over(mean, PROBE == SHOW_OCCLUDED ? greyed(backdrop) : backdrop));
}
