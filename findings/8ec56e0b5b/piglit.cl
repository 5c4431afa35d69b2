/*!
# ocloc: any on int2 crashes the kernel
[config]
name: warpsmith-8ec56e0b5b
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -cl-opt-disable -DNO_ADDED=-cl-std
kernel_name: k
!*/

kernel void k(global int *out0) {
  out0[0] = any((int2)(0));
}
