kernel void k(global int *out) {
  for (int i = 0; i < 4; i++) {
    out[i] = i;
  }}
  out[4] = 0; // <- unbalanced-delimiter
}
