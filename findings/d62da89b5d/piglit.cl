/*!
# nvidia-opencl: an array gives a wrong value
[config]
name: warpsmith-d62da89b5d
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -cl-opt-disable -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer char3[1] 0 0 0
arg_out: 0 buffer char3[1] 1 1 1
!*/

kernel void k(global char3 *out0) {
  char3 v0[3] = {(char3)((char)1), (char3)((char)1), (char3)((char)0)};
  out0[0] = v0[1];
}
