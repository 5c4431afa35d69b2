kernel void k(global int *out) {
  int a = out[1] // <- missing-semicolon
  out[0] = a;
}
