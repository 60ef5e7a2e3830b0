#version 460

uniform sampler2D font;

layout(location = 0) in vec2 v_uv;
layout(location = 1) in vec4 v_color;
layout(location = 0) out vec4 premultiplied;

void main() {
    vec4 color = v_color * texture(font, v_uv);
    premultiplied = vec4(color.rgb * color.a, color.a);
}
