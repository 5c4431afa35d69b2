kernel void k(global int *src) {
  local int *p = src; // <- address-space-mismatch
  p[0] = 1;
}
