/*!
# rusticl: distance(half2(174.625, 43232), half2(2.3841858e-7, 11.03125)) on half2 returns +inf, not 43104 to 43328
[config]
name: warpsmith-733ba6d46f
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer ushort[2] 22901 31047
arg_in: 1 buffer ushort[2] 4 18820
arg_in: 2 buffer ushort[1] 0
arg_out: 2 buffer ushort[1] 31046 tolerance 4
!*/

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global const half2 *in0, global const half2 *in1, global half *out0) {
  out0[0] = distance(in0[0], in1[0]);
}
