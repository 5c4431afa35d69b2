#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B0 { uint out0; };
bool f0(int16_t p0) {
  if (int16_t(uint16_t(p0) & uint16_t(0)) != int16_t(0)) return 0u <= 0u;
  return false;
}
void main() {
  bool v0 = f0(int16_t(-1));
  out0 = uint(v0);
}
