kernel void k(global uint2 *out0) {
  out0[0] = mad_sat((uint2)(1u), (uint2)(1u), (uint2)(0xab6a9c6au, 0xffffffffu));
}
