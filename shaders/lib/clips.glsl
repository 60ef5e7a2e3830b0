// Sampling clips, as `Track::sample` in src/model/animation.rs does.
#include "lib/instances.glsl"
#include "lib/rotation.glsl"

#define Interpolation uint
HOST const Interpolation STEP = 0u, LINEAR = 1u, CUBIC = 2u;

// A track's first word. The keys' times follow, four to a word, and then a word for each value.
HOST struct Track {
    uint key_count;
    uint interpolation;
    float start;
    float keys_per_second;
};

// Where an instance is in its clip.
struct Playhead {
    uint record;
    float time;
};

Playhead playhead_of(Instance instance) {
    Clock clock = clocks[instance.clip];
    float duration = record_word(clock.record + CLIP_MIN).w, time = clock.time + instance.time_offset;
#ifdef RUNS_UP
    // Springs start before time 0. The end of a clip that is no loop must not leave them swinging at its start.
    bool is_early = clock.second < 0 && float(clock.second) + clock.fraction + instance.time_offset < 0.0;
    if (is_early && record_word(clock.record + CLIP_STRETCH).z > 0.0) time = 0.0;
#endif
    if (time == duration) return Playhead(clock.record, time);
    return Playhead(clock.record, duration > 0.0 ? max(time - duration * floor(time / duration), 0.0) : 0.0);
}

float key_time(uint times, uint key) {
    return uintBitsToFloat(records[times + key / 4u][key % 4u]);
}

// `track` is 0 for a value that the clip keeps at `still`.
vec4 sample_track(Playhead playhead, uint track, vec4 still, bool is_rotation) {
    if (track == 0u) return still;
    uvec4 word = records[playhead.record + track];
    Track header = Track(word.x, word.y, uintBitsToFloat(word.z), uintBitsToFloat(word.w));
    uint times = playhead.record + track + 1u, values = times + div_ceil(header.key_count, 4u), last = header.key_count - 1u;
    float time = playhead.time;

    // Most tracks have evenly spaced keys, which need no search.
    uint key = uint(clamp((time - header.start) * header.keys_per_second, 0.0, float(last))), next = min(key + 1u, last);
    vec2 span = vec2(key_time(times, key), key_time(times, next));
    if ((time < span.x && key > 0u) || (time >= span.y && key < last)) {
        key = 0u;
        BINARY_SEARCH(key, header.key_count, key_time(times, middle) <= time)
        next = min(key + 1u, last);
        span = vec2(key_time(times, key), key_time(times, next));
    }

    if (header.interpolation == STEP) return record_word(values + key);
    float seconds = span.y - span.x, t = seconds > 0.0 ? clamp((time - span.x) / seconds, 0.0, 1.0) : 0.0;
    if (header.interpolation == LINEAR) {
        vec4 from = record_word(values + key), to = record_word(values + next);
        return is_rotation ? slerp(from, to, t) : mix(from, to, t);
    }
    vec4 tangents = record_word(values + 3u * key + 2u) * (1.0 - t) - record_word(values + 3u * next) * t;
    vec4 value = mix(record_word(values + 3u * key + 1u), record_word(values + 3u * next + 1u), t * t * (3.0 - 2.0 * t))
               + tangents * seconds * t * (1.0 - t);
    return is_rotation ? unit_quaternion(value) : value;
}
