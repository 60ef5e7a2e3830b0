#version 460
#define WRITES_COVERAGE
#include "outline_fragment.glsl"
