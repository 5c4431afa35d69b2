/*!
# nvidia-opencl: normalize(-0) on float returns 0, not -0
[config]
name: warpsmith-3d892b1822
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] 2147483648
arg_in: 1 buffer uint[1] 0
arg_out: 1 buffer uint[1] 2147483648
!*/

kernel void k(global const float *in0, global float *out0) {
  out0[0] = normalize(in0[0]);
}
