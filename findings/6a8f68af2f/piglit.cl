/*!
# rusticl: convert_uint_sat(NaN) on float returns 2147483648, not 0
[config]
name: warpsmith-6a8f68af2f
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] 2143289344
arg_in: 1 buffer uint[1] 0
arg_out: 1 buffer uint[1] 0
!*/

kernel void k(global const float *in0, global uint *out0) {
  out0[0] = convert_uint_sat(in0[0]);
}
