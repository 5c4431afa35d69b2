kernel void k(global const uint *in0, global long *out0) {
  out0[0] = convert_long(in0[0]) + convert_long(in0[0]);
}
