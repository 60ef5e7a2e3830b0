// Whether anything inside some boxes, or between them, can be seen.
#include "lib/depth_code.glsl"
#include "lib/geometry.glsl"
#include "lib/pyramid.glsl"
#include "lib/rotation.glsl"

struct Footprint {
    vec2 low; // in subpixels from the picture's centre
    vec2 high;
    float nearest; // depth; 1 if it reaches past the near plane
    bool ahead;    // whether any of it is in front of the eye
};
const float FAR_OFF = 1e9;
const Footprint NO_FOOTPRINT = Footprint(vec2(FAR_OFF), vec2(-FAR_OFF), 0.0, false);

// Room for the hull: a length, and another for each unit of distance. Either of the line's two limits
// bounds it, so this takes the one that is tighter at the instance. It allows for rounding too.
vec2 room_for_line(LineWidth line, float thickness, vec3 position, float scale) {
    vec2 room = thickness * vec2(line.in_model * scale, line.in_pixels * view.pixel_size);
    bool by_length = room.x < room.y * (ORTHOGRAPHIC ? 1.0 : max(dot(position - view.eye, view.forward), view.near));
    return (by_length ? vec2(room.x, 0.0) : vec2(0.0, room.y)) + vec2(1e-6 * length(position), 0.0);
}

// How far the box reaches from its centre along `row`, of a matrix from the box's space.
float reach_along(vec4 row, vec3 half_size) {
    return dot(abs(row.xyz), half_size);
}

void add_box(inout Footprint footprint, mat3x4 world_from_box, vec3 center, vec3 half_size, vec2 room) {
    mat3x4 rows = compose(view.clip_from_world, world_from_box);
    vec3 clip = transform_point(view.clip_from_world, transform_point(world_from_box, center));
    float deep = reach_along(rows[2], half_size);
    vec2 low, high;
    float nearest;
    bool ahead = true;
    if (FROM_LIGHT) {
        vec2 reach = vec2(reach_along(rows[0], half_size), reach_along(rows[1], half_size));
        if (DUAL_QUATERNIONS) {
            reach += room.x * vec2(length(view.clip_from_world[0].xyz), length(view.clip_from_world[1].xyz));
            deep += room.x * length(view.clip_from_world[2].xyz);
        }
        low = clip.xy - reach;
        high = clip.xy + reach;
        nearest = clip.z + deep;
    } else if (ORTHOGRAPHIC) {
        float radius = room.x + room.y;
        vec2 reach = vec2(reach_along(rows[0], half_size), reach_along(rows[1], half_size)) + radius * view.focal;
        low = clip.xy - reach;
        high = clip.xy + reach;
        nearest = min(depth_and_w(clip.z - deep - radius).x, 1.0);
        ahead = clip.z + deep + radius > 0.0 && nearest > 0.0;
    } else {
        float radius = room.x + room.y * max(clip.z + deep, view.near), least = clip.z - deep - radius;
        bool in_front = least > view.near;
        // A box in front is measured across the ray through its centre. One that reaches past the eye can
        // only be held against the sides of the view.
        vec2 ray = in_front ? clip.xy / clip.z : mix(-view.center, view.center, greaterThan(clip.xy, vec2(0.0)));
        vec2 reach = vec2(reach_along(rows[0] - ray.x * rows[2], half_size), reach_along(rows[1] - ray.y * rows[2], half_size))
                   + radius * sqrt(view.focal * view.focal + (abs(ray) + view.off_center) * (abs(ray) + view.off_center));
        if (in_front) {
            low = ray - reach / least;
            high = ray + reach / least;
        } else {
            vec2 beyond = clip.xy - ray * clip.z;
            low = mix(vec2(-FAR_OFF), vec2(FAR_OFF), greaterThan(min(beyond - reach, ray), vec2(0.0)));
            high = mix(vec2(FAR_OFF), vec2(-FAR_OFF), lessThan(max(beyond + reach, ray), vec2(0.0)));
        }
        nearest = in_front ? view.near / least : 1.0;
        ahead = clip.z + deep + radius > 0.0;
    }
    footprint = Footprint(min(footprint.low, low), max(footprint.high, high), max(footprint.nearest, nearest), footprint.ahead || ahead);
}

// The first and the last pixel of the band with a sample that it may cover.
ivec4 pixels_of(Footprint footprint) {
    if (!FROM_LIGHT && !ORTHOGRAPHIC && footprint.nearest >= 1.0) {
        // What lies between its boxes can be anywhere in the picture, unless all are beyond one side.
        footprint.low = mix(vec2(-FAR_OFF), vec2(FAR_OFF), greaterThan(footprint.low, view.center));
        footprint.high = mix(vec2(FAR_OFF), vec2(-FAR_OFF), lessThan(footprint.high, -view.center));
    }
    float slack = 2.0 + float(MSAA ? 96 : 0);
    vec4 box = (vec4(footprint.low - slack, footprint.high + slack) + view.center.xyxy) / float(SUBPIXELS) - 0.5;
    return ivec4(max(ceil(box.xy), vec2(0, view.rows.x)), min(floor(box.zw), vec2(view.size.x, view.rows.y) - 1.0));
}

bool is_in_view(Footprint footprint) {
    ivec4 box = pixels_of(footprint);
    return footprint.ahead && box.x <= box.z && box.y <= box.w;
}

// Coarse tiles reach far past a footprint and find the gaps beside it, so up to this many a side are read.
const uint MAX_TILES = 8u;

// Whether what has been drawn so far hides a footprint that is in view.
bool is_hidden(Footprint footprint) {
    uvec4 box = uvec4(pixels_of(footprint) - ivec2(0, view.rows.x).xyxy);
    uvec2 span = box.zw - box.xy;
    uint level = uint(max(findMSB(max(span.x, span.y) / (MAX_TILES - 1u)), 0));
    if (level > PYRAMID_LEVELS) return false;
    level = min(level, PYRAMID_LEVELS - 1u);
    uvec4 tiles = box >> (level + 1u);
    uint nearest = encode_depth(footprint.nearest * 1.00001);
    for (uint y = tiles.y; y <= tiles.w; y++) {
        uint row = pyramid_index(level, uvec2(0u, y)), farthest = NONE;
        for (uint x = tiles.x; x <= tiles.z; x++) farthest = min(farthest, pyramid[row + x]);
        if (farthest <= nearest) return false;
    }
    return true;
}
