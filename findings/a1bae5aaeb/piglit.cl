/*!
# rusticl: a pointer with a loop: panics at program.rs:588
[config]
name: warpsmith-a1bae5aaeb
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std
kernel_name: k
!*/

kernel void k(global uint *out0) {
  local uint s0[32];
  uint v0 = 0u;
  for (short i0 = (short)0; 0; i0 = (short)0) {
    v0 = 0u;
  }
  int i1 = 0;
  #pragma unroll 3
  do {
    i1 = 0;
    (&s0[0u])[0u] = 0u;
  } while (i1);
  out0[0] = v0;
}
