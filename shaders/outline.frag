#version 460
#include "outline_fragment.glsl"
