/*!
# nvidia-opencl: fract(-inf) on double returns 0, not -0
[config]
name: warpsmith-e14f7c6959
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer ulong[1] 18442240474082181120
arg_in: 1 buffer ulong[1] 0
arg_out: 1 buffer ulong[1] 9223372036854775808
!*/

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void k(global const double *in0, global double *out0) {
  double t0;
  out0[0] = fract(in0[0], &t0);
}
