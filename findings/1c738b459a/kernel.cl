kernel void k(global float *out0) {
  int t0;
  out0[0] = lgamma_r(as_float(0xff800000u), &t0);
}
