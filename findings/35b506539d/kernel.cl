kernel void k(global const short2 *in0, global int *out0) {
  out0[0] = any(in0[0]);
}
