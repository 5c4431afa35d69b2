// y = A * x for a matrix in compressed rows.
struct Entry {
  int column;
  float value;
};

kernel void spmv(global const int *row_starts, global const struct Entry *entries, global const float *x,
                 global float *y) {
  int row = get_global_id(0);
  global const struct Entry *entry = entries + row_starts[row];
  global const struct Entry *end = entries + row_starts[row + 1];
  float sum = 0.0f;
  while (entry != end) {
    sum = fma(entry->value, x[entry->column], sum);
    ++entry;
  }
  y[row] = sum;
}
