// The least and the greatest value that each block sees.
struct Range {
  int low;
  int high;
};

__device__ Range merge(Range a, Range b) {
  return Range{min(a.low, b.low), max(a.high, b.high)};
}

extern "C" __global__ void value_range(const int *values, int count, int2 *ranges) {
  __shared__ Range partial[8];
  int lane = threadIdx.x;
  Range own = {2147483647, -2147483647 - 1};
  for (int i = blockIdx.x * blockDim.x + lane; i < count; i += gridDim.x * blockDim.x) {
    Range single = {values[i], values[i]};
    own = merge(own, single);
  }
  Range *slot = partial + lane;
  *slot = own;
  __syncthreads();
  if (lane == 0) {
    for (int i = 1; i < 8; i++) {
      own = merge(own, partial[i]);
    }
    int2 both = make_int2(own.low, own.high);
    ranges[blockIdx.x] = both;
  }
}
