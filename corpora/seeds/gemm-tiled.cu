// A square GEMM through tiles in shared memory, configured as a tuner would: PRECISION and TILE.
#if PRECISION == 64
typedef double real;
#else
typedef float real;
#endif

#define AT(matrix, row, column) (matrix)[(row) * size + (column)]

extern "C" __global__ void __launch_bounds__(TILE * TILE)
gemm(const int size, const real *__restrict__ a, const real *__restrict__ b, real *__restrict__ c) {
  __shared__ real a_tile[TILE][TILE + 1];
  __shared__ real b_tile[TILE][TILE + 1];
  const int x = threadIdx.x, y = threadIdx.y;
  const int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
  real sum = real(0);
  for (int start = 0; start < size; start += TILE) {
    a_tile[y][x] = AT(a, row, start + x);
    b_tile[y][x] = AT(b, start + y, column);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < TILE; i++) {
      sum += a_tile[y][i] * b_tile[i][x];
    }
    __syncthreads();
  }
  AT(c, row, column) = sum;
}
