/*!
# nvidia-opencl: convert_float(abs(x)) on int returns -2147483600, not 2147483600, for x = -2147483648
[config]
name: warpsmith-3c7626d240
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer int[1] -2147483648
arg_in: 1 buffer uint[1] 0
arg_out: 1 buffer uint[1] 1325400064
!*/

kernel void k(global const int *in0, global float *out0) {
  out0[0] = convert_float(abs(in0[0]));
}
