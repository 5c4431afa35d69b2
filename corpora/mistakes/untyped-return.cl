twice(int x) { return 2 * x; } // <- missing-type
kernel void k(global int *out) { out[0] = twice(out[1]); }
