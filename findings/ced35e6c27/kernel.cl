typedef struct { char4 m0; } S0;
kernel void k(global const char *in0, global S0 *out0) {
  volatile char v0 = (char)0;
  for (char i0 = (char)9; i0 > (char)0; i0 -= (char)1) {
    switch (in0[0]) {
      case (char)0: v0 = (char)0; break;
      case (char)1: break;
      case (char)2:
      case (char)3: v0 = (char)0;
      default: break;
    }
  }
  out0[0] = (S0){(char4)((char)0)};
}
