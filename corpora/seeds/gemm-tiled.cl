// A square GEMM through tiles in local memory, configured as a tuner would: PRECISION and TILE.
#if PRECISION == 64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
#define ZERO 0.0
#else
typedef float real;
#define ZERO 0.0f
#endif

#define AT(matrix, row, column) (matrix)[(row) * size + (column)]

__kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void gemm(const int size, const __global real *restrict a, const __global real *restrict b,
          __global real *restrict c) {
  __local real a_tile[TILE][TILE + 1];
  __local real b_tile[TILE][TILE + 1];
  const int x = get_local_id(0), y = get_local_id(1);
  const int column = get_global_id(0), row = get_global_id(1);
  real sum = ZERO;
  for (int start = 0; start < size; start += TILE) {
    a_tile[y][x] = AT(a, row, start + x);
    b_tile[y][x] = AT(b, start + y, column);
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < TILE; i++) {
      sum += a_tile[y][i] * b_tile[i][x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  AT(c, row, column) = sum;
}
