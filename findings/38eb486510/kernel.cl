kernel void k(global const uint *in0, global const uint *in1, global const uint *in2, global uint *out0) {
  uint item = get_global_id(0);
  out0[item] = mad_sat(in0[item], in1[item], in2[item]);
}
