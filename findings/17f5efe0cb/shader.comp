#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) readonly buffer B0 { float in0; };
layout(std430, binding = 1) readonly buffer B1 { float in1; };
layout(std430, binding = 2) buffer B2 { float out0; };
void main() {
  precise float v0 = atan(in0, in1);
  out0 = v0;
}
