kernel void k(global const float *in0, global const float *in1, global float *out0) {
  uint item = get_global_id(0);
  out0[item] = step(in0[item], in1[item]);
}
