// A triangle in the picture: which samples it covers, how deep, and with what varyings.
//
// The edge functions (Pineda 1988) are homogeneous (Olano and Greer 1997), so a triangle that crosses the
// near plane needs no clipping. Two triangles get exactly opposite values on an edge that they share, so no
// sample falls between them; and up to 16 pixels across, floats hold the values exactly.
#include "lib/varyings.glsl"
#include "lib/view.glsl"

// Each vec3 has a value for each corner, or for the edge opposite it.
struct Triangle {
    vec3 x;
    vec3 y;
    vec3 w;
    float winding; // -1 if its front is seen, and 1 if its back
    vec3 step_x;   // how the edge functions change with each subpixel
    vec3 step_y;
    vec3 least;    // the least value that is inside: a sample on an edge belongs to top and left edges
    float depth;   // plus the edge functions, times:
    vec3 depth_slopes;
    vec3 perspective;
};

vec3 exact_minors(vec3 a, vec3 b) {
    precise vec3 minors = a.yzx * b.zxy - b.yzx * a.zxy;
    return minors;
}

// Positive inside.
vec3 edges_at(Triangle triangle, vec2 subpixel) {
    precise vec3 x = fma(triangle.w, vec3(-subpixel.x), triangle.x), y = fma(triangle.w, vec3(-subpixel.y), triangle.y);
    return triangle.winding * exact_minors(x, y);
}

// The corners are as `project` gives them. A triangle with no area gets a winding of 0, and covers nothing.
Triangle set_up(vec4 a, vec4 b, vec4 c) {
    Triangle triangle;
    mat4x3 corners = transpose(mat3x4(a, b, c));
    triangle.x = corners[0];
    triangle.y = corners[1];
    triangle.w = corners[3];
    triangle.winding = 1.0;
    // Measuring from a corner keeps the small differences that matter.
    vec3 origin = a.w == 1.0 ? a.xyz : vec3(0.0);
    float area = dot(edges_at(triangle, origin.xy), triangle.w);
    triangle.winding = sign(area);
    triangle.step_x = triangle.winding * exact_minors(triangle.y, triangle.w);
    triangle.step_y = triangle.winding * exact_minors(triangle.w, triangle.x);
    vec3 inward = mix(triangle.step_x, triangle.step_y, equal(triangle.step_x, vec3(0.0)));
    triangle.least = mix(vec3(1e-30), vec3(0.0), greaterThan(inward, vec3(0.0)));
    triangle.depth = origin.z;
    triangle.depth_slopes = (corners[2] - origin.z * triangle.w) / abs(area);
    triangle.perspective = FROM_LIGHT || ORTHOGRAPHIC ? vec3(1.0) : corners[2];
    return triangle;
}

vec2 center_of(ivec2 pixel) {
    return vec2(pixel * SUBPIXELS + SUBPIXELS / 2);
}

// `edges` are those at the pixel's centre.
vec3 edges_at_sample(Triangle triangle, vec3 edges, int index) {
    vec2 offset = vec2(sample_offset(index));
    precise vec3 moved = edges + fma(triangle.step_x, vec3(offset.x), triangle.step_y * offset.y);
    return MSAA ? moved : edges;
}

uint coverage_of(Triangle triangle, vec3 edges) {
    uint coverage = 0u;
    for (int index = 0; index < SAMPLES; index++) {
        if (all(greaterThanEqual(edges_at_sample(triangle, edges, index), triangle.least))) coverage |= 1u << index;
    }
    return coverage;
}

float depth_at(Triangle triangle, vec3 edges) {
    return exact_dot(edges, triangle.depth_slopes, triangle.depth);
}

vec3 barycentrics(Triangle triangle, vec3 edges) {
    vec3 weights = edges * triangle.perspective;
    return weights / (weights.x + weights.y + weights.z);
}

// Its derivatives are differences within a 2x2 quad, as the hardware's are.
Fragment fragment_of(Triangle triangle, Varyings corners[3], ivec2 pixel, bool is_hull) {
    vec3 edges = edges_at(triangle, center_of(pixel)), weights = barycentrics(triangle, edges);
    vec2 toward = vec2(1 - 2 * (pixel & 1));
    vec3 dx = toward.x * (barycentrics(triangle, edges + toward.x * float(SUBPIXELS) * triangle.step_x) - weights);
    vec3 dy = toward.y * (barycentrics(triangle, edges + toward.y * float(SUBPIXELS) * triangle.step_y) - weights);
    // From the first corner, so that a value that all three share comes out exactly.
    Varyings b = weighted_sum(corners[0], corners[1], corners[2], vec3(-1.0, 1.0, 0.0));
    Varyings c = weighted_sum(corners[0], corners[1], corners[2], vec3(-1.0, 0.0, 1.0));
    return Fragment(weighted_sum(corners[0], b, c, vec3(1.0, weights.yz)), weighted_sum(corners[0], b, c, vec3(0.0, dx.yz)),
                    weighted_sum(corners[0], b, c, vec3(0.0, dy.yz)), vec2(pixel) + 0.5, coverage_of(triangle, edges),
                    is_hull || triangle.winding < 0.0);
}
