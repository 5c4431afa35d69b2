/*!
# rusticl: a wrong value from code that calls mad_sat, convert_long
[config]
name: warpsmith-c6ca0c7165
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer long[4] -9223372036854775807 -32768 -36028797018963968 -6320708007049717240
arg_in: 1 buffer long[1] -16
arg_in: 2 buffer ulong[1] 18446744072635809793
arg_in: 3 buffer long[64] repeat 0
arg_in: 4 buffer long[256] repeat 0
arg_out: 3 buffer long[64] repeat 0
!*/

long ws1_part(long ws1_a0, long ws1_a1) {
  return 0;
}
kernel void k(global const long4 *restrict in0, global const long *restrict in1, global const ulong *restrict in2, global long *restrict out0, global long4 *restrict out1) {
  uint item = get_global_id(0);
  long v1 = (-8l) >> (ws1_part(in1[0], in1[0]));
  long v4 = mad_sat(v1, convert_long((uint)get_global_id(0)), convert_long((uint)get_global_id(0)));
  out0[item] = v4;
}
