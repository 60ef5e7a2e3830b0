// The camera or the light, and the one way from a point in the world to a place in the picture.

// Rasterisers place vertices on a grid this much finer than the pixels.
const int SUBPIXEL_BITS = 8;
const int SUBPIXELS = 1 << SUBPIXEL_BITS;
// Beyond this many subpixels from the centre, a float no longer holds the grid safely.
const float SNAP_LIMIT = 4194304.0;

layout(set = 0, binding = 0) uniform View {
    // x and y are subpixels from the picture's centre, times w; z is w, or the depth FROM_LIGHT.
    mat3x4 clip_from_world;
    mat3x4 shadow_from_world;
    vec4 sides[4]; // the frustum's side planes, facing in
    vec3 eye;
    float near;
    vec3 right;
    float pixel_size; // at a distance of 1
    vec3 down;
    float shadow_texel; // in the world
    vec3 forward;
    uint last_is_nearer; // of the instances; culling from front to back leaves less to write
    vec2 ndc_per_subpixel;
    ivec2 size;
} view;

struct Projected {
    vec3 clip;
    vec2 snapped; // on the subpixel grid
    float depth;  // 1 is nearest
    bool regular; // whether `snapped` and `depth` mean anything
};

Projected project(vec3 position) {
    precise Projected p;
    p.clip = transform_point(view.clip_from_world, position);
    precise float inverse_w = FROM_LIGHT ? 1.0 : 1.0 / p.clip.z;
    p.snapped = roundEven(p.clip.xy * inverse_w);
    p.depth = FROM_LIGHT ? p.clip.z : view.near * inverse_w;
    p.regular = p.depth > 0.0 && p.depth < 1.0 && max(abs(p.snapped.x), abs(p.snapped.y)) < SNAP_LIMIT;
    return p;
}

// A vertex that is on the grid already stays where the cull pass saw it.
vec4 clip_position(vec3 position) {
    Projected p = project(position);
    precise vec2 zw = FROM_LIGHT ? vec2(p.clip.z, 1.0) : vec2(view.near, p.clip.z);
    precise vec2 xy = (p.regular ? p.snapped * zw.y : p.clip.xy) * view.ndc_per_subpixel;
    return vec4(xy, zw);
}
