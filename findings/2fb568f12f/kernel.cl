kernel void k(global const long *in0, global const long *in1, global const long *in2, global long *out0) {
  out0[0] = mad_sat(in0[0], in1[0], in2[0]);
}
