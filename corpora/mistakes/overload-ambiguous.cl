kernel void k(global int *a) {
  a[0] = min(a[1], 4u); // <- ambiguous-overload
}
