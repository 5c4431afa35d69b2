kernel void k(global const float *in0, global float *out0) {
  out0[0] = tanpi(in0[0]);
}
