#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(std430, binding = 0) readonly buffer B0 { int64_t in0; };
layout(std430, binding = 1) readonly buffer B1 { int64_t in1; };
layout(std430, binding = 2) buffer B2 { int64_t out0; };
void main() {
  out0 = (in0 < in1) ? max(in0, in1) : 0l;
}
