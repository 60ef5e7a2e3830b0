#version 460
// Resolves what the graphics pipelines have drawn with one sample a pixel.
#define TARGET sampler2D
#include "lib/targets.glsl"
