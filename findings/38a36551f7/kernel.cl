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
