#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B0 { uint out0; };
shared uint s0[64];
void main() {
  s0[0u] = 0u;
  out0 = s0[0u];
}
