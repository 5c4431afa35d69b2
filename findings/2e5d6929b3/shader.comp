#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(std430, binding = 0) readonly buffer B0 { u64vec4 in0; };
layout(std430, binding = 1) buffer B1 { u64vec4 out0; };
void main() {
  out0 = u64vec4(0x27467bf0ul, 0x4b4ec4ul, 0x35c0cful, 0x86c9723ul) + (u64vec4(134ul, 116ul, 0x103e3f2ul, 0xc5fadul) / in0);
}
