kernel void k(global long *out0) {
  out0[0] = mad_sat(1l, 1l, 0x7fffffffffffffffl);
}
