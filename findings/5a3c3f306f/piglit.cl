/*!
# nvidia-opencl: -x % y on short returns 129, not -129, for x = -32768, y = 257
[config]
name: warpsmith-5a3c3f306f
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer short[1] -32768
arg_in: 1 buffer short[1] 257
arg_in: 2 buffer short[1] 0
arg_out: 2 buffer short[1] -129
!*/

kernel void k(global const short *in0, global const short *in1, global short *out0) {
  out0[0] = (short)((short)(-in0[0]) % in1[0]);
}
