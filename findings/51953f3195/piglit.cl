/*!
# intel-cpu: clamp on double gives a wrong value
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
arg_in: 0 buffer ulong[1] 0
# The specification allows more than one result for 1 of these values.
arg_out: 0 buffer ulong[1] 0
!*/

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void k(global double *out0) {
  out0[0] = clamp((double)0.0f, (double)0.0f, as_double(0x7ff8000000000000ul));
}
