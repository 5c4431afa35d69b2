/*!
# pocl: tanh(-inf) on float returns -0.99999994, not -1
[config]
name: warpsmith-1e3bf20ad4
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
arg_out: 1 buffer uint[1] 3212836864
!*/

kernel void k(global const float *in0, global float *out0) {
  out0[0] = tanh(in0[0]);
}
