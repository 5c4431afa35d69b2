kernel void k(global const short *in0, global const short *in1, global short *out0) {
  out0[0] = (short)((short)(-in0[0]) % in1[0]);
}
