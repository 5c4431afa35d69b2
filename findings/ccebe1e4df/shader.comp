#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B0 { int out0; };
void main() {
  out0 = bitCount(0u);
}
