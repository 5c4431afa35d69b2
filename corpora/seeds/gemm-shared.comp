#version 450
// An 8x8 GEMM through tiles in shared memory.
layout(local_size_x = 4, local_size_y = 4) in;
layout(std430, binding = 0) readonly buffer A { float a[]; };
layout(std430, binding = 1) readonly buffer B { float b[]; };
layout(std430, binding = 2) buffer C { float c[]; };

const uint SIZE = 8u;
shared float a_tile[4][4];
shared float b_tile[4][4];

void main() {
  uvec2 inside = gl_LocalInvocationID.xy;
  uvec2 at = gl_GlobalInvocationID.xy;
  float sum = 0.0;
  for (uint start = 0u; start < SIZE; start += 4u) {
    a_tile[inside.y][inside.x] = a[at.y * SIZE + start + inside.x];
    b_tile[inside.y][inside.x] = b[(start + inside.y) * SIZE + at.x];
    barrier();
    for (int i = 0; i < 4; i++) {
      sum += a_tile[inside.y][i] * b_tile[i][inside.x];
    }
    barrier();
  }
  c[at.y * SIZE + at.x] = sum;
}
