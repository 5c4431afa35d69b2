kernel void k(global const short8 *in0, global short8 *out0) {
  out0[0] = (short8)(in0[0].s43, (short)0, (short2)((short)0), (short2)((short)0), (short)0);
}
