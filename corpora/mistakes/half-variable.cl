kernel void k(global float *out) {
  half h = out[1]; // <- half-without-fp16
  out[0] = h;
}
