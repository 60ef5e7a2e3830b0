// Where an instance can be in the picture, known before it is posed.
#include "lib/culling.glsl"
#include "lib/instances.glsl"

Footprint footprint_of(Instance instance, LineWidth line) {
    uint clip = (instance.epoch & IS_MIXED) != 0u ? ENVELOPE : clocks[instance.clip].record;
    vec3 low = record_word(clip + CLIP_MIN).xyz, high = record_word(clip + CLIP_MAX).xyz;
    float reach = appearance_at(appearance_record(instance)).reach * record_word(clip + CLIP_STRETCH).x;
    // What moves a vertex's places can spread them by as much.
    if (DUAL_QUATERNIONS) reach = 2.0 * reach + record_word(clip + CLIP_STRETCH).y;
    vec3 half_size = 0.5 * (high - low) + reach;
    Footprint footprint = NO_FOOTPRINT;
    add_box(footprint, affine(instance.translation, instance.rotation, vec3(instance.scale)), 0.5 * (low + high), half_size,
            room_for_line(line, 1.0, instance.translation, instance.scale));
    return footprint;
}
