#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(std430, binding = 0) readonly buffer B0 { uint in0; };
layout(std430, binding = 1) readonly buffer B1 { i8vec3 in1; };
layout(std430, binding = 2) buffer B2 { i8vec3 out0; };
void main() {
  i8vec3 v0 = in1;
  u64vec3 v1 = u64vec3(0ul);
  v1 = u64vec3(0xfffffffffaef9a72ul, 0xffffffffffffff82ul, 0xfffffe0000000024ul) % max(u64vec3(u64vec2(0ul), v1[in0]), u64vec3(1ul));
  out0 = i8vec3(mix(u8vec3(v0) + u8vec3(uint8_t(229)), u8vec3(uint8_t(255)), lessThan(u8vec3(v0) + u8vec3(uint8_t(229)), u8vec3(v0))));
}
