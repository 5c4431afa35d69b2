#version 450
layout(local_size_x = 1) in;
struct S0 { uint m0[1]; };
layout(std430, binding = 0) buffer B0 { uint out0; };
void main() {
  S0 v0 = S0(uint[1](0u));
  out0 = 0u;
}
