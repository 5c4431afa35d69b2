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
