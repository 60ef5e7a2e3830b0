// What every shader that handles geometry starts with.
#include "common.glsl"
#include "variant.glsl"
#include "view.glsl"
#include "geometry.glsl"
