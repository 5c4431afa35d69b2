#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(std430, binding = 0) readonly buffer B0 { int64_t in0; };
layout(std430, binding = 1) buffer B1 { int64_t out0; };
int64_t f0(out int64_t p0, out int64_t p1, int64_t p2) {
  p0 = 0l;
  p1 = int64_t(((uint64_t(p2) + 0xfffffffffffffff0ul) < uint64_t(p2)) ? 0xfffffffffffffffful : (uint64_t(p2) + uint64_t(-16l)));
  p1 += p1 / (-1652334983755911224l);
  return 0l;
}
void main() {
  int64_t v0 = 0l;
  int64_t v1 = 0l;
  int64_t v2 = f0(v0, v1, in0);
  out0 = v1;
}
