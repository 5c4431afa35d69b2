// C = alpha * A * B + beta * C, row-major, one work-item for each element of C.
kernel void gemm(int n, int k, float alpha, global const float *a, global const float *b, float beta,
                 global float *c) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  global const float *a_row = a + row * k;
  float sum = 0.0f;
  for (int i = 0; i < k; i++) {
    sum += a_row[i] * b[i * n + column];
  }
  c[row * n + column] = alpha * sum + beta * c[row * n + column];
}
