kernel void k(global ulong *out) {
  out[0] = 99999999999999999999999; // <- literal-out-of-range
}
