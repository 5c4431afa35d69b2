kernel void k(global float *out) {
  const scale = 2; // <- missing-type
  out[0] *= scale;
}
