/*!
# nvidia-opencl: convert_uint_sat(-2 * x) on int returns 2147483648, not 0, for x = 1073741824
[config]
name: warpsmith-09feba2a6e
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer int[1] 1073741824
arg_in: 1 buffer uint[1] 0
arg_out: 1 buffer uint[1] 0
!*/

kernel void k(global const int *in0, global uint *out0) {
  out0[0] = convert_uint_sat((-2) * in0[0]);
}
