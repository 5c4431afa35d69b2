#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) readonly buffer B0 { double in0; };
layout(std430, binding = 1) buffer B1 { dmat4x3 out0; };
void main() {
  precise dmat4x3 v0 = dmat4x3(in0);
  out0 = v0;
}
