// Counts bytes into eight bins: in shared memory first, and then once per block in global memory.
extern "C" __global__ void histogram(const uchar4 *__restrict__ pixels, unsigned *bins) {
  __shared__ unsigned counts[8];
  unsigned lane = threadIdx.x;
  counts[lane] = 0u;
  __syncthreads();
  uchar4 pixel = pixels[blockIdx.x * blockDim.x + lane];
  uint4 bin = make_uint4(pixel.x >> 5, pixel.y >> 5, pixel.z >> 5, pixel.w >> 5);
  atomicAdd(&counts[bin.x], 1u);
  atomicAdd(&counts[bin.y], 1u);
  atomicAdd(&counts[bin.z], 1u);
  atomicAdd(&counts[bin.w], 1u);
  __syncthreads();
  atomicAdd(bins + lane, counts[lane]);
}
