/*!
# intel-cpu: the sign of lgamma_r(-1) on double returns 1, not 0
[config]
name: warpsmith-735282a737
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer ulong[1] 13830554455654793216
arg_in: 1 buffer int[1] 0
arg_out: 1 buffer int[1] 0
!*/

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void k(global const double *in0, global int *out0) {
  int t0;
  out0[0] = (lgamma_r(in0[0], &t0), t0);
}
