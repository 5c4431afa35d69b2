/*!
# intel-cpu: step(0, NaN) on float returns 0, not 1
[config]
name: warpsmith-2836e24408
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
arg_in: 0 buffer uint[8] repeat 0
arg_in: 1 buffer uint[8] repeat 2143289344
arg_in: 2 buffer uint[8] repeat 0
arg_out: 2 buffer uint[8] repeat 1065353216
!*/

kernel void k(global const float *in0, global const float *in1, global float *out0) {
  uint item = get_global_id(0);
  out0[item] = step(in0[item], in1[item]);
}
