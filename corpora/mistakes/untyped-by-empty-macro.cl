#define REAL
kernel void k(global REAL *out) { // <- missing-type
  out[0] = 1;
}
