kernel void k(global float *out0) {
  out0[0] = tanh(as_float(0x7f800000u));
}
