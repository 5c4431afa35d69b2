kernel void k(global const float *in0, global float *out0) {
  out0[0] = native_powr(in0[0], 0.0f);
}
