/*!
# rusticl: an array: SIGSEGV in libRusticlOpenCL.so
[config]
name: warpsmith-5375e94088
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std
kernel_name: k
!*/

kernel void k(global short *out0) {
  uchar v0[1] = {(uchar)128};
  out0[0] = (short)0;
}
