// The fragment stage of the graphics pipelines, up to the surface.
#define VARYING in
#include "lib/call.glsl"
#include "lib/surface.glsl"

Surface surface_here() {
    shaded_pose = v_pose;
    has_nan_position = PROBE == SHOW_NAN && v_nan_position > 0.0;
#define AS_IS(value) value
#define EACH(of) Varyings(of(v_normal), of(v_uvs), of(v_color), of(v_position), of(v_to_light), of(v_curvatures))
    uint coverage = MSAA ? uint(gl_SampleMaskIn[0]) : 1u;
    return surface_of(Fragment(EACH(AS_IS), EACH(dFdxFine), EACH(dFdyFine), gl_FragCoord.xy, coverage, gl_FrontFacing || INK != NO_INK));
}
