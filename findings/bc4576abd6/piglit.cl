/*!
# oclgrind: sinpi(2) on double returns -2.4492935982947064e-16, not 0
[config]
name: warpsmith-bc4576abd6
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer ulong[1] 4611686018427387904
arg_in: 1 buffer ulong[1] 0
arg_out: 1 buffer ulong[1] 0
!*/

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void k(global const double *in0, global double *out0) {
  out0[0] = sinpi(in0[0]);
}
