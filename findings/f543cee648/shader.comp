#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B0 { vec2 out0; };
void main() {
  precise vec2 v0 = unpackHalf2x16(packHalf2x16(vec2(1.0)));
  out0 = v0;
}
