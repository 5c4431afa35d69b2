#version 450
struct S0 {
  float m0;
  vec3 m1;
  uint m2[8];
};
struct S1 {
  S0 m0[2];
};
  layout(binding = 0) buffer B0 { uint in0;
  uint in1;
  uint in2;
  uvec3 in3;
  uint in4;
  uvec3 in5;
  uvec3 in6;
  uint in7;
  uint in8;
  uint in9;
  uint out0;
};
void main() {
  uint v0[8];
  precise vec3 v1 = uvec3(in1);
  S1 v2 = S1(S0[](S0(0, vec3(0), v0), S0(0, vec3(0), uint[](0, 0, 0, 0, 0, 0, 0, 0))));
  uint v3[];
  out0 = v3[0];
  uvec3 v4[10];
  v3[0] = v4[0].z;
  v4 = uvec3[](uvec3(0), uvec3(0), uvec3(0), uvec3(0), uvec3(0), uvec3(0), uvec3(0), uvec3(v2.m0[0].m2[0]), uvec3(0), uvec3(0));
}
