#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global const half *in0, global half *out0) {
  out0[0] = normalize(in0[0]);
}
