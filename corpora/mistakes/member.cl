typedef struct { float re, im; } pair;
kernel void k(global pair *a) {
  a[0].real = 1; // <- unknown-member
}
