kernel void k(int *out) { // <- address-space-mismatch
  out[0] = 1;
}
