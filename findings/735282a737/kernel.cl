#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void k(global int *out0) {
  int t0;
  out0[0] = (lgamma_r((double)0.0f, &t0), t0);
}
