#version 460
// Copies the rows of a table that have changed to their places.
#include "lib/common.glsl"

HOST const uint UPLOAD_THREADS = 256u;
layout(local_size_x = UPLOAD_THREADS) in;

layout(push_constant) uniform UploadConstants {
    uint row_count;
    uint row_words;
} push;

readonly buffer Places { uint places[]; };
readonly buffer Changed { uvec4 changed[]; };
writeonly buffer Table { uvec4 table[]; };

void main() {
    uint word = thread_index(), row = word / push.row_words;
    if (row < push.row_count) table[places[row] * push.row_words + word % push.row_words] = changed[word];
}
