#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) readonly buffer B0 { float in0; };
layout(std430, binding = 1) buffer B1 { float out0; };
void main() {
  precise float v0 = atan(-1.1754942106924411e-38, in0);
  out0 = v0;
}
