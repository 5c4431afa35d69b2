#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(std430, binding = 0) readonly buffer B0 { int64_t in0; };
layout(std430, binding = 1) buffer B1 { int64_t out0; };
void main() {
  out0 = clamp(in0, in0 + 1l, 0l);
}
