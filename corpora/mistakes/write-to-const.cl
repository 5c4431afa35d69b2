kernel void k(global const int *in) {
  in[0] = 1; // <- write-to-const
}
