#version 450
layout(local_size_x = 2) in;
layout(std430, binding = 0) readonly buffer B0 { ivec3 in0[2][3]; };
layout(std430, binding = 1) readonly buffer B1 { uint in1[2]; };
layout(std430, binding = 2) buffer B2 { ivec3 out0[2]; };
void main() {
  uint item = gl_GlobalInvocationID.x;
  out0[item] = in0[item][in1[item]];
}
