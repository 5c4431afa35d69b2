kernel void k(global int *out) {
  if (out[1]) {
    out[0] = 1;
} // <- unbalanced-delimiter
