kernel void k(global float *out) {
  out[0] = 1f; // <- malformed-literal
}
