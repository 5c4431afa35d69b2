/*!
# intel-cpu: mad_sat(1, 1, 4294967295) on uint returns 0, not 4294967295
[config]
name: warpsmith-38eb486510
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
arg_in: 0 buffer uint[8] repeat 1
arg_in: 1 buffer uint[8] repeat 1
arg_in: 2 buffer uint[8] repeat 4294967295
arg_in: 3 buffer uint[8] repeat 0
arg_out: 3 buffer uint[8] repeat 4294967295
!*/

kernel void k(global const uint *in0, global const uint *in1, global const uint *in2, global uint *out0) {
  uint item = get_global_id(0);
  out0[item] = mad_sat(in0[item], in1[item], in2[item]);
}
