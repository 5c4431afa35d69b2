#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void k(global const double *in0, global const double *in1, global const double *in2, global double *out0) {
  out0[0] = clamp(in0[0], in1[0], in2[0]);
}
