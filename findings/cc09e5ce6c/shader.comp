#version 450
layout(local_size_x = 4) in;
layout(std430, binding = 0) readonly buffer B0 { int in0[4]; };
layout(std430, binding = 1) readonly buffer B1 { int in1[4]; };
layout(std430, binding = 2) buffer B2 { int out0[4]; };
void main() {
  uint item = gl_GlobalInvocationID.x;
  int v0 = 0;
  int i0 = in0[item];
  do {
    i0 -= 1;
    v0 = in1[item];
  } while (i0 > 0);
  out0[item] = v0;
}
