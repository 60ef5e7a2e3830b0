// Fills the picture with the background, on devices whose own clears are slow.

layout(local_size_x = 256) in;
layout(push_constant) uniform Clear { vec4 color; } clear;

void main() {
    int index = int(group_index() * gl_WorkGroupSize.x + gl_LocalInvocationIndex);
    ivec2 size = imageSize(target), pixel = ivec2(index % size.x, index / size.x);
    if (pixel.y < size.y) fill(pixel, clear.color);
}
