/*!
# intel-cpu: lgamma_r.sign on double gives a wrong value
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
arg_in: 0 buffer int[1] 0
arg_out: 0 buffer int[1] 0
!*/

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void k(global int *out0) {
  int t0;
  out0[0] = (lgamma_r((double)0.0f, &t0), t0);
}
