/*!
# oclgrind: convert_int_rtn(-2.5) on float returns -2, not -3
[config]
name: warpsmith-a736eef2ba
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] 3223322624
arg_in: 1 buffer int[1] 0
arg_out: 1 buffer int[1] -3
!*/

kernel void k(global const float *in0, global int *out0) {
  out0[0] = convert_int_rtn(in0[0]);
}
