long ws1_part(long ws1_a0, long ws1_a1) {
  return 0;
}
kernel void k(global const long4 *restrict in0, global const long *restrict in1, global const ulong *restrict in2, global long *restrict out0, global long4 *restrict out1) {
  uint item = get_global_id(0);
  long v1 = (-8l) >> (ws1_part(in1[0], in1[0]));
  long v4 = mad_sat(v1, convert_long((uint)get_global_id(0)), convert_long((uint)get_global_id(0)));
  out0[item] = v4;
}
