#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) readonly buffer B0 { int in0; };
layout(std430, binding = 1) readonly buffer B1 { int in1; };
layout(std430, binding = 2) buffer B2 { int out0; };
void main() {
  out0 = in0 % in1;
}
