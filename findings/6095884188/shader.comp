#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(std430, binding = 0) readonly buffer B0 { int64_t in0; };
layout(std430, binding = 1) readonly buffer B1 { int64_t in1; };
layout(std430, binding = 2) readonly buffer B2 { int in2; };
layout(std430, binding = 3) buffer B3 { i16vec4 out0; };
layout(std430, binding = 4) buffer B4 { int out1; };
void main() {
  out0 = unpack16(in0 % in1);
  out1 = sign(~in2);
}
