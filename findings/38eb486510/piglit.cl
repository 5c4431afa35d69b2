/*!
# intel-cpu: mad_sat on uint2 gives a wrong value
[config]
name: warpsmith-38eb486510
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[2] 0 0
arg_out: 0 buffer uint[2] 2875890795 4294967295
!*/

kernel void k(global uint2 *out0) {
  out0[0] = mad_sat((uint2)(1u), (uint2)(1u), (uint2)(0xab6a9c6au, 0xffffffffu));
}
