#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global const half *in0, global half *out0) {
  half t0;
  out0[0] = fract(in0[0], &t0);
}
