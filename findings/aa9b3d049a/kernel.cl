kernel void k(global const float *in0, global int *out0) {
  int t0;
  out0[0] = (lgamma_r(in0[0], &t0), t0);
}
