kernel void k(global real_t *out) { // <- undeclared-identifier
  out[0] = 1;
}
