// Anisotropic filtering, as a row of trilinear reads along the pixel's footprint (McCormack and others, "Feline", 1999).
// A sampler's own differs from driver to driver, and with explicit gradients some make noise of it and take minutes.

const float MOST_TAPS = 8.0;

// `steps` are how the coordinates change over a pixel, to the right and down.
vec3 anisotropic_color(sampler2D image, vec2 uv, mat2 steps, bool wanted) {
    vec2 size = vec2(textureSize(image, 0));
    mat2 texels = mat2(steps[0] * size, steps[1] * size), square = texels * transpose(texels);
    // The squares of the footprint's axes are the mean, and this much more and less.
    float mean = 0.5 * (square[0].x + square[1].y);
    vec2 lean = vec2(square[0].x - mean, square[0].y);
    float more = length(lean), longest = sqrt(mean + more);
    float ratio = longest * inversesqrt(max(mean - more, 1.0)), taps = 1.0;
    vec2 along = vec2(0.0);
    if (wanted && ratio >= 2.0) {
        taps = min(floor(ratio), MOST_TAPS);
        vec2 axis = normalize(lean.x > 0.0 ? vec2(more + lean.x, lean.y) : vec2(lean.y, more - lean.x));
        steps -= outerProduct(axis / size, axis * texels) * (1.0 - 1.0 / taps);
        along = axis / size * longest / taps;
    }
    vec3 sum = vec3(0.0);
    for (float tap = 0.5 - 0.5 * taps; tap < 0.5 * taps; tap++) sum += textureGrad(image, uv + tap * along, steps[0], steps[1]).rgb;
    return sum / taps;
}
