#version 460
// Resolves what the graphics pipelines have drawn with several samples a pixel.
#define TARGET sampler2DMS
#include "lib/targets.glsl"
