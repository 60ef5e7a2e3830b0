#version 460
// For draws that write only depth, where alpha decides.
#include "surface.glsl"

void main() {
    cut_out(surface_here(true).albedo.a);
}
