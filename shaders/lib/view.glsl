// The camera or the light, and the one way from a point in the world to a place in the picture.
#include "lib/common.glsl"
#include "lib/variant.glsl"

// Rasterisers place vertices on a grid this much finer than the pixels.
HOST const int SUBPIXELS = 256;
const int SUBPIXEL_BITS = 8;
// Beyond this many subpixels, a float no longer holds the grid safely.
const float SNAP_LIMIT = 4194304.0;

// One of the shadow maps, which cover ever more of the view, ever less finely.
HOST const uint MAX_CASCADES = 4u;
HOST struct Cascade {
    vec2 center; // across the light
    vec2 texels_per_unit;
    vec2 middle; // in the picture that holds them all, in texels
    float reach; // from there; 0 if there is no such cascade
    float texel; // its size in the world
};

HOST struct View {
    mat3x4 clip_from_world; // x and y are subpixels from the picture's centre, times w; z is w, or the depth FROM_LIGHT
    mat3x4 shadow_from_world; // x and y across the light, and the depth
    Cascade cascades[4];
    vec3 eye;
    float near;
    vec3 right;
    float pixel_size; // its height, at a distance of 1
    vec3 down;
    float smallest_figure; // its size in the world
    vec3 forward;
    float time;
    vec3 lod_eye;        // of the camera that chooses the levels of detail, also for the light
    float lod_tolerance; // the error that it allows at a distance of 1, in errors of level 1
    vec3 lod_forward;
    float far;           // of an orthographic camera, whose eye is in its near plane; or 0
    vec2 principal;      // where the forward axis meets the picture, in pixels
    vec2 off_center;     // how far that is from the centre, in subpixels
    vec2 pixel_span;     // a pixel's width and height, at a distance of 1
    vec2 focal;          // the subpixels in a unit there
    vec2 host_depths;    // a host's depth is the first plus the second times this view's
    vec2 center;         // of the picture, in subpixels
    ivec2 size;
    ivec2 rows; // the band of the picture that is being drawn
};
uniform Views { View view; };

const int SAMPLES = MSAA ? 4 : 1;
const uint ALL_SAMPLES = MSAA ? 15u : 1u;

// From the pixel's centre, in subpixels. Vulkan's standard positions are in rows of their own, at x = -32, 96, -96 and 32.
ivec2 sample_offset(int index) {
    return MSAA ? ivec2(bitfieldExtract(0x20A060E0, 8 * index, 8), 64 * index - 96) : ivec2(0);
}

vec3 across_view(vec2 place) {
    vec2 across = (place - view.principal) * view.pixel_span;
    return across.x * view.right + across.y * view.down;
}

// The direction of the ray through a place in the picture, in pixels; its forward part is 1.
vec3 ray_through(vec2 place) {
    return ORTHOGRAPHIC ? view.forward : view.forward + across_view(place);
}

vec3 ray_origin(vec2 place) {
    return ORTHOGRAPHIC ? view.eye + across_view(place) : view.eye;
}

// A pixel's height in the world, at a distance along the view.
float pixel_at(float distance) {
    precise float height = ORTHOGRAPHIC ? view.pixel_size : max(distance, view.near) * view.pixel_size;
    return height;
}

// The depth times w, and w, from the last row of `clip_from_world`.
vec2 depth_and_w(float z) {
    precise vec2 zw = FROM_LIGHT ? vec2(z, 1.0) : ORTHOGRAPHIC ? vec2(1.0 - z / view.far, 1.0) : vec2(view.near, z);
    return zw;
}

// A point in homogeneous coordinates: x and y in subpixels from the top left, and a depth of which 1 is
// nearest. A point that is on the subpixel grid has a w of 1. One that cannot be, such as one behind the
// eye, has not been divided by its w.
struct Projected {
    vec4 point;
    bool snapped;
};

Projected project(vec3 position) {
    vec3 clip = transform_point(view.clip_from_world, position);
    precise vec2 zw = depth_and_w(clip.z);
    precise float inverse_w = 1.0 / zw.y;
    precise vec4 on_grid = vec4(roundEven(fma(clip.xy, vec2(inverse_w), view.center)), zw.x * inverse_w, 1.0);
    precise vec4 undivided = vec4(fma(view.center, zw.yy, clip.xy), zw);
    bool snaps = on_grid.z > 0.0 && on_grid.z < 1.0 && max(abs(on_grid.x), abs(on_grid.y)) < SNAP_LIMIT;
    return Projected(snaps ? on_grid : undivided, snaps);
}

// For the hardware, which then finds the vertex where the software rasteriser does.
vec4 clip_position(vec3 position) {
    vec3 clip = transform_point(view.clip_from_world, position);
    Projected p = project(position);
    precise vec2 zw = depth_and_w(clip.z);
    precise vec2 xy = (p.snapped ? (p.point.xy - view.center) * zw.y : clip.xy) / view.center;
    return vec4(xy, zw);
}
