/*!
# nvidia-opencl: convert_long(x) + convert_long(x) on uint returns -2, not 8589934590, for x = 4294967295
[config]
name: warpsmith-fd8de90f9a
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] 4294967295
arg_in: 1 buffer long[1] 0
arg_out: 1 buffer long[1] 8589934590
!*/

kernel void k(global const uint *in0, global long *out0) {
  out0[0] = convert_long(in0[0]) + convert_long(in0[0]);
}
