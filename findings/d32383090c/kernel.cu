extern "C" __global__ void k(const float *in0, double *out0) {
  out0[0] = (in0[0] < 0.0f) ? (double)in0[0] : 0.0;
}
