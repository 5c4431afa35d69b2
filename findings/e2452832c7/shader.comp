#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B0 { uint out0; };
void main() {
  int64_t v0 = 0l;
  out0 = uint(int(v0));
}
