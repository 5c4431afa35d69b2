/*!
# nvidia-opencl: the sign of lgamma_r(1) on float returns 0, not 1
[config]
name: warpsmith-aa9b3d049a
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] 1065353216
arg_in: 1 buffer int[1] 0
arg_out: 1 buffer int[1] 1
!*/

kernel void k(global const float *in0, global int *out0) {
  int t0;
  out0[0] = (lgamma_r(in0[0], &t0), t0);
}
