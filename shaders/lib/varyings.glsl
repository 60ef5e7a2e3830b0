// What is interpolated across a triangle, whether by the hardware or by a compute shader.
#include "lib/variant.glsl"

// A variant pays only for those that it reads.
struct Varyings {
    vec3 normal;
    vec4 uvs;
    vec4 color;
    vec3 position;
    vec3 to_light;
    vec3 curvatures;
};
const Varyings NO_VARYINGS = Varyings(vec3(0.0), vec4(0.0), vec4(0.0), vec3(0.0), vec3(0.0), vec3(0.0));

const bool SURFACE_IS_READ = TEXTURED || DETAILED || PROBE == SHOW_NAN;

Varyings weighted_sum(Varyings a, Varyings b, Varyings c, vec3 weights) {
    return Varyings(mat3(a.normal, b.normal, c.normal) * weights, mat3x4(a.uvs, b.uvs, c.uvs) * weights,
                    mat3x4(a.color, b.color, c.color) * weights, mat3(a.position, b.position, c.position) * weights,
                    mat3(a.to_light, b.to_light, c.to_light) * weights, mat3(a.curvatures, b.curvatures, c.curvatures) * weights);
}

// One triangle in one pixel. Compute shaders have no derivatives, so the looks take theirs from here.
struct Fragment {
    Varyings center;
    Varyings dx;
    Varyings dy;
    vec2 place;    // the pixel's centre
    uint coverage; // a bit for each sample that is inside the triangle
    bool front;
};
