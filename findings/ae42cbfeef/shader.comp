#version 450
layout(local_size_x = 4) in;
layout(constant_id = 0) const uint LAST4 = 7u;
const uint SIZE4 = LAST4 + 1u;
layout(std430, binding = 0) readonly buffer B0 { uint in0[4]; };
layout(std430, binding = 1) buffer B1 { int out0[4]; };
shared int s0[SIZE4];
void main() {
  uint item = gl_GlobalInvocationID.x;
  s0[in0[item]] = 0;
  out0[item] = 0;
  barrier();
  int v0 = s0[1u];
}
