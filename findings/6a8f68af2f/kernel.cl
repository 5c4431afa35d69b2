kernel void k(global const float *in0, global uint *out0) {
  out0[0] = convert_uint_sat(in0[0]);
}
