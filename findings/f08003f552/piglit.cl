/*!
# oclgrind: mad_sat(6502237856395154025, -1, 63) on long returns -9223372036854775808, not -6502237856395153962
[config]
name: warpsmith-f08003f552
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer long[1] 6502237856395154025
arg_in: 1 buffer long[1] -1
arg_in: 2 buffer long[1] 63
arg_in: 3 buffer long[1] 0
arg_out: 3 buffer long[1] -6502237856395153962
!*/

kernel void k(global const long *in0, global const long *in1, global const long *in2, global long *out0) {
  out0[0] = mad_sat(in0[0], in1[0], in2[0]);
}
