kernel void k(global const int *in0, global short *out0) {
  out0[0] = convert_short_sat(in0[0]);
}
