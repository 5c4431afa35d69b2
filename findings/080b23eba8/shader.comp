#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(std430, binding = 0) readonly buffer B0 { int in0; };
layout(std430, binding = 1) coherent buffer B1 { int out0[32]; };
int f0(uint p0, int64_t p1, int64_t p2) {
  return 0;
}
void main() {
  for (int i0 = in0; i0 != 0; i0 -= 1) {
    barrier();
  }
  int v0 = f0(uint(out0[0u]), 0l, 0l);
}
