kernel void k(global const int *in0, global uint *out0) {
  out0[0] = convert_uint_sat((-2) * in0[0]);
}
