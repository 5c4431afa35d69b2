kernel void k(global short *out0) {
  uchar v0[1] = {(uchar)128};
  out0[0] = (short)0;
}
