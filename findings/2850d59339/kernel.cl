kernel void k(global const float *in0, global float *out0) {
  out0[0] = sign(in0[0]);
}
