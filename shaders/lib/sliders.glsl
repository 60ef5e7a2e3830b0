// The four XPS sliders. Each shader that skins or shades has them in its push constants, as
// `push.sliders`, so that moving one rebuilds nothing.

HOST struct Sliders {
    float thickness;
    float shadow_brightness;
    float shadow_tint;
    float softness;
};
