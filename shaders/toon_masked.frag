#version 460
#define WRITES_COVERAGE
#include "toon_fragment.glsl"
