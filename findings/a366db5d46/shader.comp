#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B0 { uint64_t out0; };
void main() {
  out0 = 0xfffffffffffffffful % 0x100000000ul;
}
