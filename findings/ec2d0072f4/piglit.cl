/*!
# intel-cpu: normalize on half gives a wrong value
[config]
name: warpsmith-ec2d0072f4
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer ushort[1] 0
arg_out: 0 buffer ushort[1] 48127 tolerance 3
!*/

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global half *out0) {
  out0[0] = normalize(as_half((ushort)64512));
}
