/*!
# rusticl: lgamma_r(-inf) on float returns -inf, not +inf
[config]
name: warpsmith-1c738b459a
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] 4286578688
arg_in: 1 buffer uint[1] 0
arg_out: 1 buffer uint[1] 2139095040
!*/

kernel void k(global const float *in0, global float *out0) {
  int t0;
  out0[0] = lgamma_r(in0[0], &t0);
}
