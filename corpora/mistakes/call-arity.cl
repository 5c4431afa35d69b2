int add(int a, int b) { return a + b; }
kernel void k(global int *out) {
  out[0] = add(out[1]); // <- call-arity
}
