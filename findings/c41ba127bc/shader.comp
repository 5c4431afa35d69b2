#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 4) in;
layout(std430, binding = 0) readonly buffer B0 { uint64_t in0[4]; };
layout(std430, binding = 1) readonly buffer B1 { ivec3 in1[4]; };
layout(std430, binding = 2) buffer B2 { ivec3 out0[4]; };
shared ivec3 s0[64];
void main() {
  uint item = gl_GlobalInvocationID.x;
  ivec3 v0 = ivec3(0);
  uint64_t i0 = 0ul;
  do {
    i0 += 1ul;
    v0 = in1[item];
  } while (i0 < in0[item]);
  s0[gl_LocalInvocationIndex] = v0;
  barrier();
  out0[item] = s0[0u];
}
