// An exclusive prefix sum of 32 values by 16 threads: a sweep up the tree, and one down.
__device__ void swap_and_add(int *left, int *right) {
  int carried = *left;
  *left = *right;
  *right += carried;
}

extern "C" {
__global__ void scan(const int *in, int *out) {
  __shared__ int tree[32];
  const int lane = static_cast<int>(threadIdx.x);
  tree[lane] = in[lane];
  tree[lane + 16] = in[lane + 16];
  for (int span = 1; span < 32; span *= 2) {
    __syncthreads();
    int right = 2 * span * (lane + 1) - 1;
    if (right < 32) tree[right] += tree[right - span];
  }
  if (lane == 0) tree[31] = 0;
  for (int span = 16; span > 0; span /= 2) {
    __syncthreads();
    int right = 2 * span * (lane + 1) - 1;
    if (right < 32) swap_and_add(tree + right - span, tree + right);
  }
  __syncthreads();
  out[lane] = tree[lane];
  out[lane + 16] = tree[lane + 16];
}
}
