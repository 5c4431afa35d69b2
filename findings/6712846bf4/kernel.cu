inline __device__ unsigned lop3_0xb4_uint(unsigned a, unsigned b, unsigned c) {
  unsigned result;
  asm("lop3.b32 %0, %1, %2, %3, 0xb4;" : "=r"(result) : "r"(a), "r"(b), "r"(c));
  return result;
}
extern "C" __global__ void k(const unsigned *in0, const unsigned *in1, unsigned *out0) {
  out0[0] = __vcmpne2(lop3_0xb4_uint(in0[0], in1[0], in1[0]), in0[0]);
}
