extern "C" __global__ void k(const unsigned *in0, short *out0) {
  out0[0] = (short)__vneg2(in0[0]);
}
