#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) readonly buffer B0 { uint in0; };
layout(std430, binding = 1) buffer B1 { uint out0; };
void main() {
  out0 = -(in0 / 1u);
}
