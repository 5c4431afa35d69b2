kernel void k(global float *out) {
  double2 sum = out[1]; // <- double-without-fp64
  out[0] = sum.x;
}
