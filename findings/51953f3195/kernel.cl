#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void k(global double *out0) {
  out0[0] = clamp((double)0.0f, (double)0.0f, as_double(0x7ff8000000000000ul));
}
