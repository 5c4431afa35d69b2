typedef union { uchar2 m0; uchar2 m1; } U0;
typedef struct { long m0[3][4]; U0 m1[3]; } S0;
kernel void k(global const uchar2 *in0, global uchar2 *out0) {
  S0 v0 = {{{0l, 0l, 0l, 0l}}, {{.m1 = (uchar2)((uchar)0)}, {.m1 = (uchar2)((uchar)0)}, {.m1 = in0[0]}}};
  out0[0] = v0.m1[0].m0;
}
