#version 450
// Spreads 32-bit keys over 64 bits with two rounds of shift and multiply.
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 8) in;
layout(std430, binding = 0) readonly buffer Keys { uint keys[]; };
layout(std430, binding = 1) buffer Hashes { uvec2 hashes[]; };

void stir(inout uint64_t state, uint shift, uint64_t factor) {
  state = (state ^ (state >> shift)) * factor;
}

void main() {
  uint at = gl_GlobalInvocationID.x;
  uint64_t state = uint64_t(keys[at]) + 0x9e3779b97f4a7c15ul;
  stir(state, 30u, 0xbf58476d1ce4e5b9ul);
  stir(state, 27u, 0x94d049bb133111ebul);
  state ^= state >> 31u;
  hashes[at] = uvec2(uint(state), uint(state >> 32u));
}
