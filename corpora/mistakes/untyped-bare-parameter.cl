kernel void k(global int *out, count) { // <- missing-type
  out[0] = 1;
}
