kernel void k(global int *out) {
  out[0] = (out[1] + (out[2] * 3); // <- unbalanced-delimiter
}
