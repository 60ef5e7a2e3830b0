// The choice of a level of detail.
#include "lib/instances.glsl"
#include "lib/lists.glsl"
#include "lib/poses.glsl"
#include "lib/rotation.glsl"
#include "lib/view.glsl"

// The simplest level that strays by no more than the view allows.
uint level_of_detail(Instance instance) {
    vec3 offset = instance.translation + rotate(instance.rotation, instance.scale * rig.rest_center) - view.lod_eye;
    float size = instance.scale * rig.extent;
    // Those beside and behind the camera still cast shadows into view.
    float distance = view.far > 0.0 ? 1.0 : max(dot(offset, view.lod_forward), 0.5 * length(offset)) - size;
    float allowed = view.lod_tolerance * distance / max(size, 1e-30);
    return allowed >= 1.0 ? min(uint(log2(allowed)) + 1u, LEVELS - 1u) : 0u;
}
