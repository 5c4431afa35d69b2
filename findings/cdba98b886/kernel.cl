kernel void k(global const ulong4 *in0, global const ulong4 *in1, global ulong4 *out0) {
  out0[0] = shuffle(in0[0], in1[0]);
}
