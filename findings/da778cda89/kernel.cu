inline __device__ int mad_hi_sat_int(int a, int b, int c) {
  int result;
  asm("mad.hi.sat.s32 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c));
  return result;
}
inline __device__ long long mad_wide_int_longlong(int a, int b, long long c) {
  long long result;
  asm("mad.wide.s32 %0, %1, %2, %3;" : "=l"(result) : "r"(a), "r"(b), "l"(c));
  return result;
}
extern "C" __global__ void k(const int *__restrict__ in0, const int *__restrict__ in1, int *__restrict__ out0, long long *__restrict__ out1) {
  out0[0] = mad_hi_sat_int(in1[0], in0[0], (-2147483647 - 1));
  out1[0] = mad_wide_int_longlong(in1[0], in0[0], 0ll);
}
