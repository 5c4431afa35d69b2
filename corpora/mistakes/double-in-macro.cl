#define SIGMA 12.5
#define WEIGHT(d) exp(-(d) / SIGMA)
kernel void k(global float *out) {
  out[0] = WEIGHT(out[1]); // <- double-without-fp64
}
