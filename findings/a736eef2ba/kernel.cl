kernel void k(global const float *in0, global int *out0) {
  out0[0] = convert_int_rtn(in0[0]);
}
