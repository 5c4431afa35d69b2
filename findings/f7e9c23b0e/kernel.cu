extern "C" __global__ void k(const long long *in0, const long long *in1, long long *out0) {
  out0[0] = (in0[0] > in1[0]) ? (in0[0] - in1[0]) : 0ll;
}
