/* ptxas: z ? y : x on unsigned with lop3.0x96(x, y, z) on unsigned: SIGSEGV in libnvidia-ptxjitcompiler.so

       nvcc -arch=compute_90 -code=sm_90 repro.cu -c
 */

inline __device__ unsigned lop3_0x96_uint(unsigned a, unsigned b, unsigned c) {
  unsigned result;
  asm("lop3.b32 %0, %1, %2, %3, 0x96;" : "=r"(result) : "r"(a), "r"(b), "r"(c));
  return result;
}
extern "C" __global__ void k(const unsigned *in0, unsigned *out0) {
  out0[0] = lop3_0x96_uint(0u, 0u, 0u) ? in0[0] : 0u;
}

