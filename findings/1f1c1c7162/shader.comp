#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(constant_id = 0) const int16_t SPEC0 = int16_t(-25999);
layout(std430, binding = 0) buffer B0 { uint out0; };
void main() {
  out0 = uint(u16vec2(uint16_t(0)) != u16vec2(i16vec2(SPEC0)));
}
