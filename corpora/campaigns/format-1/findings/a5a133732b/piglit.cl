/*!
# oclgrind: divide on uchar2 gives a wrong value
[config]
name: warpsmith-a5a133732b
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uchar[2] 255 255
arg_in: 1 buffer uchar[2] 0 0
arg_out: 1 buffer uchar[2] 1 1
!*/

kernel void k(global const uchar2 *in0, global uchar2 *out0) {
  out0[0] = in0[0] / (uchar2)((uchar)162, (uchar)254);
}
