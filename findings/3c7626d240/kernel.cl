kernel void k(global const int *in0, global float *out0) {
  out0[0] = convert_float(abs(in0[0]));
}
