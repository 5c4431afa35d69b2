// Each block of 16 threads adds up twice as many values, by shuffles.
__device__ unsigned half_warp_sum(unsigned own) {
  for (int stride = 8; stride > 0; stride >>= 1) {
    own += __shfl_xor_sync(0xffffu, own, stride);
  }
  return own;
}

extern "C" __global__ void sum(const unsigned *values, unsigned *sums) {
  unsigned lane = threadIdx.x;
  const unsigned *chunk = values + 2 * blockDim.x * blockIdx.x;
  unsigned total = half_warp_sum(chunk[lane] + chunk[lane + blockDim.x]);
  if (lane == 0) {
    sums[blockIdx.x] = total;
  }
}
