/*!
# intel-cpu: fract on half gives a wrong value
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
arg_in: 0 buffer ushort[1] 0
arg_out: 0 buffer ushort[1] 0
!*/

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global half *out0) {
  half t0;
  out0[0] = fract(as_half((ushort)31744), &t0);
}
