kernel void k(constant int *src, global int *out) {
  out[0] = *(global int *)src; // <- address-space-mismatch
}
