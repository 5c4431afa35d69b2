#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global half *out0) {
  out0[0] = normalize(as_half((ushort)64512));
}
