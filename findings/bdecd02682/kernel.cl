#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global half *out0) {
  half t0;
  out0[0] = fract(as_half((ushort)31744), &t0);
}
