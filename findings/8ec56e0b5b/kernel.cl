kernel void k(global int *out0) {
  out0[0] = any((int2)(0));
}
