#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void k(global const double *in0, global double *out0) {
  double t0;
  out0[0] = fract(in0[0], &t0);
}
