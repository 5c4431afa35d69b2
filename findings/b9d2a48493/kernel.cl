#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global half *out0) {
  out0[0] = distance((half)0.0f, (half)1.0f);
}
