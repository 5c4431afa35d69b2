// Dot products of float rows, accumulated in double.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void row_dots(global const float *a, global const float *b, global double *dots, int columns) {
  int row = get_global_id(0);
  double2 sum = (double2)(0.0, 0.0);
  for (int i = 0; i < columns / 2; i++) {
    float2 left = vload2(i, a + row * columns);
    float2 right = vload2(i, b + row * columns);
    sum += convert_double2(left) * convert_double2(right);
  }
  dots[row] = 0.25 * (sum.s0 + sum.s1);
}
