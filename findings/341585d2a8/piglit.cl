/*!
# oclgrind: or, shift-left, shift-right on uchar: dies: Undefined external function: llvm.fshl.i8
[config]
name: warpsmith-341585d2a8
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std
kernel_name: k
!*/

kernel void k(global const uchar *in0, global const uchar *in1, global uchar *out0) {
  out0[0] = (uchar)((uchar)(in0[0] << (uchar)1) | (uchar)(in1[0] >> (uchar)7));
}
