#version 450
layout(local_size_x = 1) in;
struct S0 { ivec4 m0; };
struct S1 { uvec4 m0[8]; };
struct S2 { uvec4 m0[1][8]; };
struct S3 { S2 m0; };
struct S4 { S3 m0; };
layout(std430, binding = 0) buffer B0 { uint out0; };
bool f0(inout int p0, S0 p1, S1 p2, ivec4 p3) {
  return false;
}
S0 f1(uint p4, S4 p5) {
  return S0(ivec4(0));
}
void main() {
  int v0 = 0;
  bool v1 = f0(v0, f1(0u, S4(S3(S2(uvec4[1][8](uvec4[8](uvec4(0u), uvec4(0u), uvec4(0u), uvec4(0u), uvec4(0u), uvec4(0u), uvec4(0u), uvec4(0u))))))), S1(uvec4[8](uvec4(0u), uvec4(0u), uvec4(0u), uvec4(0u), uvec4(0u), uvec4(0u), uvec4(0u), uvec4(0u))), ivec4(0));
  out0 = 0u;
}
