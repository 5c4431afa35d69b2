/*!
# rusticl: mad_sat on long gives a wrong value
[config]
name: warpsmith-d5f99f2b70
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer long[1] 0
arg_out: 0 buffer long[1] 9223372036854775807
!*/

kernel void k(global long *out0) {
  out0[0] = mad_sat(1l, 1l, 0x7fffffffffffffffl);
}
