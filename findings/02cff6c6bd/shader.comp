#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(std430, binding = 0) readonly buffer B0 { uint in0; };
layout(std430, binding = 1) readonly buffer B1 { int8_t in1; };
layout(std430, binding = 2) buffer B2 { uint out0; };
void main() {
  bool v0 = 0u >= in0;
  bool v1 = false;
  for (int i0 = 0; i0 < 9; i0 += 1) {
    [[unroll]]
    for (int8_t i1 = int8_t(0); i1 < in1; i1 += int8_t(1)) {
      v1 = v0;
    }
  }
  out0 = uint(v1);
}
