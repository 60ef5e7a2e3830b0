// The depth of the renderer that a frame is drawn into, which hides what is behind it.
#include "lib/depth_code.glsl"
#include "lib/view.glsl"

layout(constant_id = 52) const bool HOSTED = false;

uniform sampler2D host_depth;
writeonly uniform image2D merged_depth;

// As a sample would hold it.
uint host_depth_at(ivec2 pixel) {
    float depth = (texelFetch(host_depth, pixel, 0).r - view.host_depths.x) / view.host_depths.y;
    return depth > 0.0 ? encode_depth(depth) : 0u;
}

// `own` is the depth of what has been drawn in front of the host's, or 0.
void merge_depth(ivec2 pixel, uint own) {
    float depth = own == 0u ? texelFetch(host_depth, pixel, 0).r : view.host_depths.x + view.host_depths.y * decode_depth(own);
    imageStore(merged_depth, pixel, vec4(clamp(depth, 0.0, 1.0)));
}
