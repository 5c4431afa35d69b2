kernel void k(global float *out) {
  out[0] *= STRENGTH; // <- double-without-fp64
}
