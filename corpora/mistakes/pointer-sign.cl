kernel void k(global uint *src) {
  global int *p = src; // <- incompatible-pointer
  p[0] = 1;
}
