extern "C" __global__ void k(const unsigned long long *in0, const unsigned long long *in1, unsigned long long *out0) {
  out0[0] = (in0[0] != in1[0]) ? (in0[0] >> in1[0]) : 0ull;
}
