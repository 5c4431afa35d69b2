__attribute__((acme_compute_units(2))) // <- unknown-attribute
kernel void k(global int *out) { out[0] = 1; }
