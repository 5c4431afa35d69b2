kernel void k(global long *out0) {
  int i0 = 0;
  #pragma unroll 4
  while (convert_int(0u)) {
    i0 = 0;
  }
  out0[0] = 0l;
}
