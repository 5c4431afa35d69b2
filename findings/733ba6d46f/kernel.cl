#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global const half2 *in0, global const half2 *in1, global half *out0) {
  out0[0] = distance(in0[0], in1[0]);
}
