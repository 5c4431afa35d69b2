#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void k(global double *out0) {
  out0[0] = sinpi((double)1.0f);
}
