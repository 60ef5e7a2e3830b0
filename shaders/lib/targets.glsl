// The samples that the graphics pipelines have drawn, in images of the type TARGET.
#include "lib/resolving.glsl"

// Where no depth was written it holds anything, which saves clearing it.
uniform TARGET color_target;
uniform TARGET depth_target;

Sample sample_at(ivec2 pixel, int index) {
    pixel = clamp(pixel, ivec2(0), view.size - 1);
    float depth = texelFetch(depth_target, pixel, index).r;
    return Sample(FROM_LIGHT ? 0u : packUnorm4x8(texelFetch(color_target, pixel, index)), depth > 0.0 ? encode_depth(depth) : 0u);
}

vec4 probed_sample(vec4 color, ivec2 pixel, int index) {
    return color;
}

void main() {
    resolve(pixel_in(group_index()));
}
