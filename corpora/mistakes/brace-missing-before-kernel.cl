int twice(int x) {
  return 2 * x;

kernel void k(global int *out) { // <- unbalanced-delimiter
  out[0] = twice(out[1]);
}
