/*!
# oclgrind: a switch with a loop: dies: Encountered unreachable instruction
[config]
name: warpsmith-38a36551f7
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer int[1] 0
arg_in: 1 buffer uint[1] 0
arg_out: 1 buffer uint[1] 1
!*/

kernel void k(global const int *in0, global uint *out0) {
  uint v0 = 0u;
  for (int i0 = 1; i0; i0 <<= 1) {
    switch (convert_uint((uchar)i0) & 3u) {
      case 0u: v0 = 1u;
      case 1u: {
        switch (0u) {
          case 0u: {
            for (int i1 = in0[0]; i1; i1 = 0) {
            }
          } break;
          case 1u: break;
          default:
          case 3u: break;
        }
      }
      case 2u:
      case 3u: break;
    }
  }
  out0[0] = v0;
}
