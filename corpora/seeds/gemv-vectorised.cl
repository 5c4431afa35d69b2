// y = A * x, reading four columns at a time.
float sum_lanes(float4 v) {
  float2 pairs = v.lo + v.hi;
  return pairs.x + pairs.y;
}

kernel void gemv(global const float4 *a, constant float4 *x, global float *y, uint vectors_per_row) {
  uint row = get_global_id(0);
  global const float4 *line = a + row * vectors_per_row;
  float4 sum = (float4)(0.0f, 0.0f, 0.0f, 0.0f);
  for (uint i = 0; i < vectors_per_row; ++i) {
    float4 product = line[i] * x[i];
    sum += product;
  }
  y[row] = sum_lanes(sum);
}
