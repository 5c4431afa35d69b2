/*!
# intel-cpu: distance(1, 2) on half returns -1, not 0.9980469 to 1.0019531
[config]
name: warpsmith-b9d2a48493
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer ushort[1] 15360
arg_in: 1 buffer ushort[1] 16384
arg_in: 2 buffer ushort[1] 0
arg_out: 2 buffer ushort[1] 15359 tolerance 3
!*/

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global const half *in0, global const half *in1, global half *out0) {
  out0[0] = distance(in0[0], in1[0]);
}
