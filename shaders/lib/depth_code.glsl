// Depths as the visibility buffer and the depth pyramid keep them: floats from 2^-31 to 1, without their
// last two bits. Nearer is greater, and 0 stands for nothing.

const uint LEAST_DEPTH_BITS = 96u << 23;

uint encode_depth(float depth) {
    return uint(clamp(floatBitsToInt(depth) - int(LEAST_DEPTH_BITS), 4, 31 << 23)) >> 2;
}

float decode_depth(uint code) {
    return code == 0u ? 0.0 : uintBitsToFloat((code << 2) + LEAST_DEPTH_BITS);
}
