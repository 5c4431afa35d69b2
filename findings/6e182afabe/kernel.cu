inline __device__ int slct_int(int a, int b, int c) {
  int result;
  asm("slct.s32.s32 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c));
  return result;
}
extern "C" __global__ void k(const int *in0, const int *in1, int *out0) {
  out0[0] = slct_int(in0[0], in1[0], 0x7fffffff);
}
