#version 450
layout(local_size_x = 2) in;
layout(std140, binding = 0) buffer B0 { uint out0[2]; };
void main() {
  uint item = gl_GlobalInvocationID.x;
  out0[item] = 1u;
}
