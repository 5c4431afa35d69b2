__kernel void saxpy(const int n, const float a,
                    const __global *restrict x, // <- missing-type
                    __global float *y) {
  int i = get_global_id(0);
  if (i < n) y[i] += a * x[i];
}
