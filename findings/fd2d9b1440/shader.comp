#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 48) in;
layout(std430, binding = 0) coherent buffer B0 { int16_t out0[48]; int16_t in1[48]; int16_t in2[48]; int16_t out1[48]; int16_t out2[48]; };
layout(std430, binding = 1) readonly buffer B1 { uint in0[48]; uint in4[48]; };
layout(std430, binding = 2) buffer B2 { u64vec3 in3[48]; uint64_t out3[48]; };
shared uint64_t s0[48];
void main() {
  uint item = gl_GlobalInvocationID.x;
  out0[in0[item]] = int16_t(0);
  out1[item] = in1[item];
  out2[item] = in2[item];
  u64vec3 v0 = in3[item];
  s0[in4[item]] = v0[0];
  barrier();
  out3[item] = s0[0u];
}
