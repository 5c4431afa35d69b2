#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) readonly buffer B0 { uvec2 in0; };
layout(std430, binding = 1) buffer B1 { uvec2 out0; };
void main() {
  out0 = 0u % in0;
}
