/*!
# intel-cpu: clamp(NaN, 2.2250738585072014e-308, NaN) on double returns NaN, not 2.2250738585072014e-308
[config]
name: warpsmith-51953f3195
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer ulong[1] 9221120237041090560
arg_in: 1 buffer ulong[1] 4503599627370496
arg_in: 2 buffer ulong[1] 9221120237041090560
arg_in: 3 buffer ulong[1] 0
arg_out: 3 buffer ulong[1] 4503599627370496
!*/

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void k(global const double *in0, global const double *in1, global const double *in2, global double *out0) {
  out0[0] = clamp(in0[0], in1[0], in2[0]);
}
