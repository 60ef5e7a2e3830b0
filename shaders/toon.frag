#version 460
#include "toon_fragment.glsl"
