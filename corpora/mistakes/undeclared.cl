kernel void k(global int *out) {
  out[0] = TILE; // <- undeclared-identifier
}
