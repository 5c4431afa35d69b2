/*!
# intel-cpu: fract(-0) on half returns 0, not -0
[config]
name: warpsmith-bdecd02682
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer ushort[1] 32768
arg_in: 1 buffer ushort[1] 0
arg_out: 1 buffer ushort[1] 32768
!*/

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global const half *in0, global half *out0) {
  half t0;
  out0[0] = fract(in0[0], &t0);
}
