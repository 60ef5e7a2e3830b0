// From a stored vertex to its final positions, on the body and on the hull. Every pipeline, the cull
// pass and the shadows use these functions, which is why they all agree.

// Adds the instance's active morphs. Each has a table with a pair of words for every 32 vertices: a bit
// for each that it moves, and where their deltas start.
void morph(inout Vertex vertex, uint pose) {
    if (!MORPHS || vertex.morph_index == NONE) return;
    uvec2 list = poses[pose + POSE_MORPHS].xy;
    uint bit = 1u << (vertex.morph_index & 31u);
    for (uint i = 0u; i < list.y; i++) {
        uvec4 active_morph = poses[list.x + i]; // weight, table, first block, block count
        uint block = (vertex.morph_index >> 5) - active_morph.z;
        if (block >= active_morph.w) continue;
        uint moved = tables[active_morph.y + 2u * block];
        if ((moved & bit) == 0u) continue;
        uint at = tables[active_morph.y + 2u * block + 1u] + 6u * bitCount(moved & (bit - 1u));
        vec3 weight = vec3(uintBitsToFloat(active_morph.x));
        precise vec3 position = fma(weight, uintBitsToFloat(uvec3(tables[at], tables[at + 1u], tables[at + 2u])), vertex.position);
        precise vec3 normal = fma(weight, uintBitsToFloat(uvec3(tables[at + 3u], tables[at + 4u], tables[at + 5u])), vertex.normal);
        vertex.position = position;
        vertex.normal = normal;
    }
}

void add_joint(inout mat3x4 sum, uint pose, uint joint, float weight) {
    for (uint row = 0u; row < 3u; row++) {
        precise vec4 added = fma(vec4(weight), pose_word(pose + POSE_JOINTS + 3u * joint + row), sum[row]);
        sum[row] = added;
    }
}

vec3 exact_cross(vec3 a, vec3 b) {
    precise vec3 product = fma(a.yzx, b.zxy, -(a.zxy * b.yzx));
    return product;
}

// The weighted sum of four joints. Loads are what skinning waits for, and weights come largest first.
mat3x4 blend_joints(Vertex vertex, uint pose) {
    mat3x4 sum = mat3x4(0.0);
    add_joint(sum, pose, vertex.joints.x & 0xFFFFu, vertex.weights.x);
    if (vertex.weights.y > 0.0) add_joint(sum, pose, vertex.joints.x >> 16, vertex.weights.y);
    if (vertex.weights.z > 0.0) add_joint(sum, pose, vertex.joints.y & 0xFFFFu, vertex.weights.z);
    if (vertex.weights.w > 0.0) add_joint(sum, pose, vertex.joints.y >> 16, vertex.weights.w);
    // A mirror turns triangles inside out. So a model that can come to be mirrored has them in both
    // windings, and those in the wrong one shrink to a point.
    uint handedness = vertex.round_normal >> 30;
    if (handedness != 0u && (exact_dot(exact_cross(sum[1].xyz, sum[2].xyz), sum[0].xyz, 0.0) < 0.0) != (handedness == 2u)) {
        vec3 point = pose_word(pose + POSE_ANCHOR).xyz;
        sum = mat3x4(0.0, 0.0, 0.0, point.x, 0.0, 0.0, 0.0, point.y, 0.0, 0.0, 0.0, point.z);
    }
    return sum;
}

// By the cofactor matrix, which is right under uneven scale; its sign is turned under a mirror.
vec3 transform_normal(mat3x4 rows, vec3 normal) {
    vec3 x = exact_cross(rows[1].xyz, rows[2].xyz);
    vec3 y = exact_cross(rows[2].xyz, rows[0].xyz);
    vec3 z = exact_cross(rows[0].xyz, rows[1].xyz);
    vec3 turned = unit(vec3(exact_dot(x, normal, 0.0), exact_dot(y, normal, 0.0), exact_dot(z, normal, 0.0)));
    return exact_dot(x, rows[0].xyz, 0.0) < 0.0 ? -turned : turned;
}

float hull_thickness(Run run) {
    return (run.flags & SLIDER_WIDTH) != 0u ? push.thickness : 1.0;
}

vec3 hull_position(Run run, Vertex vertex, mat3x4 world_from_bind, vec3 position, float scale) {
    vec3 normal = transform_normal(world_from_bind, (run.flags & HULL_BY_SHADING_NORMAL) != 0u ? vertex.normal : vertex.outline_normal);
    if ((run.flags & INSIDE_OUT) != 0u) normal = -normal;
    vec3 clip = transform_point(view.clip_from_world, position);
    float distance = max(clip.z, view.near);
    precise float share = vertex.outline_width * hull_thickness(run);
    precise float pixel = distance * view.pixel_size;
    precise float width;
    precise vec3 direction = normal;
    if (run.hull_pixels > 0.0) {
        // Across the screen, the way that the normal points there.
        vec3 along = transform_vector(view.clip_from_world, normal);
        precise vec2 across = unit(vec3(fma(along.xy, vec2(clip.z), -(clip.xy * along.z)), 0.0)).xy;
        direction = fma(view.right, vec3(across.x), view.down * across.y);
        width = share * run.hull_pixels * pixel;
    } else {
        width = share * min(run.hull_width * scale, run.hull_max_pixels * pixel);
    }
    // A part that is hidden by scaling it to nearly nothing must not stay as a dot of ink.
    precise vec3 reach = abs(world_from_bind[0].xyz) + abs(world_from_bind[1].xyz) + abs(world_from_bind[2].xyz);
    width = min(width, run.bind_size * (reach.x + reach.y + reach.z));
    precise vec3 pushed = fma(direction, vec3(width), position);
    // Away from the eye, which changes only the depth. A hull that has moved only across the screen, or
    // hardly at all, would otherwise fight with its own surface.
    precise float away = fma(run.hull_depth_offset, scale, run.hull_pixels > 0.0 ? max(width, pixel) : 0.25 * pixel);
    // Layers of hair or cloth lie closer than a wide line, whose hulls would break through and blacken them.
    if ((run.flags & OPEN) != 0u) away = fma(width, 2.0, away);
    precise vec3 result = fma(pushed - view.eye, vec3(away / distance), pushed);
    return result;
}

vec3 round_normal(Vertex vertex) {
    return vec3((uvec3(vertex.round_normal) >> uvec3(0, 10, 20)) & 1023u) / 511.0 - 1.0;
}

// A vertex as the shared buffer holds it, a word for each plane.
struct Skinned {
    uvec4 body;
    uvec4 hull;
    uvec4 surface;
};

Skinned skin(Run run, Vertex vertex, uint vertex_index, uint pose) {
    morph(vertex, pose);
    mat3x4 world_from_bind = blend_joints(vertex, pose);
    vec3 position = transform_point(world_from_bind, vertex.position);
    vec3 normal = (run.flags & SHOW_OUTLINE_NORMAL) != 0u ? vertex.outline_normal : vertex.normal;
    if (run.round_normals > 0.0) normal = mix(normal, round_normal(vertex), run.round_normals);
    uint packed_normal = pack_normal(transform_normal(world_from_bind, normal));
    vec3 hull = position;
    if ((run.flags & HULL) != 0u) {
        hull = hull_position(run, vertex, world_from_bind, position, pose_word(pose + POSE_ANCHOR).w);
    }
    return Skinned(uvec4(floatBitsToUint(position), packed_normal), uvec4(floatBitsToUint(hull), packed_normal),
                   uvec4(floatBitsToUint(vertex.uv), vertex_index, pose));
}

#ifdef WRITES_SKINNED
writeonly SKINNED_BUFFER;

void store(Run run, uint index, Skinned vertex) {
    if ((run.flags & BODY) != 0u) skinned[BODY_PLANE * push.capacity + index] = vertex.body;
    if ((run.flags & HULL) != 0u) skinned[HULL_PLANE * push.capacity + index] = vertex.hull;
    if ((run.flags & SURFACE) != 0u) skinned[SURFACE_PLANE * push.capacity + index] = vertex.surface;
}
#endif
