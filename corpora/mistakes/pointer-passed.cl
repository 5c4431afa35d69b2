float first(global const float *p) { return p[0]; }
kernel void k(global uchar *src, global float *out) {
  out[0] = first(src); // <- incompatible-pointer
}
