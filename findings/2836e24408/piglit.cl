/*!
# intel-cpu: step on float2 gives a wrong value
[config]
name: warpsmith-2836e24408
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[2] 0 0
arg_out: 0 buffer uint[2] 1065353216 0
!*/

kernel void k(global float2 *out0) {
  out0[0] = step((float2)(0.0f), (float2)(as_float(0x7fc00000u), -0x1.b5c10cp40f));
}
