kernel void k(global float *out) {
  out[0] = 1.5h; // <- half-without-fp16
}
