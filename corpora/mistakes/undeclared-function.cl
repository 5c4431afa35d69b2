kernel void k(global float *out) {
  out[0] = sqrtf(out[1]); // <- undeclared-identifier
}
