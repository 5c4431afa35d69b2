kernel void k(global float *out) {
  double sum = out[1]; // <- double-without-fp64
  out[0] = sum;
}
