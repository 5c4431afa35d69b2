/*!
# intel-cpu: normalize(-1) on half returns 1, not -1.0019531 to -0.9980469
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
arg_in: 0 buffer ushort[1] 48128
arg_in: 1 buffer ushort[1] 0
arg_out: 1 buffer ushort[1] 48127 tolerance 3
!*/

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global const half *in0, global half *out0) {
  out0[0] = normalize(in0[0]);
}
