kernel void k(global short *out0) {
  out0[0] = convert_short((ushort)0);
}
