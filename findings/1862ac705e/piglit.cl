/*!
# nvidia-opencl: a call of a kernel with a pointer: refuses valid code: Illegal call target, device function expected
[config]
name: warpsmith-1862ac705e
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -cl-opt-disable -DNO_ADDED=-cl-std
kernel_name: k
!*/

kernel void f0(global ushort16 *p0, ushort16 p1) {
}
kernel void k(global ushort16 *out0) {
  f0(&out0[0], (ushort16)((ushort)0));
}
